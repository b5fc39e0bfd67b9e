"""What happens around every step: its log, checks of its inputs, provenance and errors."""

import json
import logging
import os
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from lpp_gplvm.steps import provenance
from lpp_gplvm.steps.job import Job


def launch(log_path: str, order_line: str, files_line: str) -> int:
    """Run a step with its output in the log. A failure is also one line on the terminal."""
    order, files = json.loads(order_line), json.loads(files_line)
    # Snakemake passes the granted threads in the variables of BLAS, but not in numba's.
    threads = int(os.environ.get("OMP_NUM_THREADS", "1"))
    os.environ["NUMBA_NUM_THREADS"] = str(threads)
    job = Job(order["settings"], files["inputs"], files["outputs"], threads, files["site"])
    terminal = os.fdopen(os.dup(2), "w")
    try:
        with Path(log_path).open("w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        logging.basicConfig(format="%(asctime)s %(message)s")
        logging.getLogger("lpp_gplvm").setLevel(logging.INFO)
        input_hashes = provenance.verify_inputs(job)
        import_module(f"lpp_gplvm.steps.{order['step']}").run(job)
        provenance.record(job, order, input_hashes)
    except Exception as error:
        is_expected = isinstance(error, ValueError | OSError | MemoryError)
        cause = " ".join((str(error) if is_expected else repr(error)).split())
        message = f"Error in {order['step']}: {cause}"
        print(f"\n{message}\n", file=terminal, flush=True)
        with suppress(OSError):  # The disk may be full.
            traceback.print_exc()
            print(message, file=sys.stderr, flush=True)
        return 1
    return 0
