"""Progress of a fit: a bar on a terminal, log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

logger = logging.getLogger("lpp_gplvm")

_QUIET_SECONDS = 2.0
_LOG_SECONDS = 10.0


@contextmanager
def progress(name: str, total: int, verbose: bool | str) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the objective after each step.

    With verbose="auto", a short fit stays silent. Lines go to the `lpp_gplvm` logger at level
    INFO, or to standard error if the program has not set up logging.
    """
    on_terminal = bool(getattr(sys.stderr, "isatty", bool)())
    delay = _QUIET_SECONDS if verbose == "auto" else 0.0
    shown = bool(verbose) and on_terminal
    due = time.monotonic() + (_LOG_SECONDS if verbose == "auto" else 0.0)
    done = 0

    def step(objective: float) -> None:
        nonlocal done, due
        done += 1
        if shown:
            bar.set_postfix_str(f"objective {objective:.6g}", refresh=False)
            bar.update()
        elif verbose and time.monotonic() >= due:
            due = time.monotonic() + _LOG_SECONDS
            line = f"{name}: step {done} of {total}, objective {objective:.6g}"
            if logger.hasHandlers():
                logger.info(line)
            else:
                print(line, file=sys.stderr, flush=True)

    with tqdm(
        total=total, desc=name, unit="step", delay=delay, leave=False, disable=not shown
    ) as bar:
        yield step
