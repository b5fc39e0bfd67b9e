"""What happens around every rule's script: its log, checks of its inputs, provenance and errors."""

import gc
import logging
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lpp_gplvm.steps import provenance

# Snakemake's own object, with the rule's `input`, `output`, `params`, `wildcards` and `threads`.
Job = Any


def run(main: Callable[[Job], None], job: Job) -> None:
    """Call `main` with its output in the job's log. A failure is also one line on the terminal."""
    # Collecting garbage while libraries load, and again at exit, doubles a short job's start-up.
    gc.set_threshold(200_000)
    # Snakemake passes the granted threads in the variables of BLAS, but not in numba's.
    os.environ["NUMBA_NUM_THREADS"] = str(job.threads)
    terminal = os.fdopen(os.dup(2), "w")
    try:
        with Path(job.log[0]).open("w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        logging.basicConfig(format="%(asctime)s %(message)s", force=True)
        logging.getLogger("lpp_gplvm").setLevel(logging.INFO)
        inputs = provenance.verified_hashes(job.input)
        main(job)
        provenance.record(job.output, job.rule, dict(job.params.items()), inputs, job.threads)
    except Exception as error:
        is_expected = isinstance(error, ValueError | OSError | MemoryError)
        cause = " ".join((str(error) if is_expected else repr(error)).split())
        message = f"Error in {job.rule}: {cause}"
        print(f"\n{message}\n", file=terminal, flush=True)
        with suppress(OSError):  # The disk may be full.
            traceback.print_exc()
            print(message, file=sys.stderr, flush=True)
        sys.exit(1)
    gc.freeze()
