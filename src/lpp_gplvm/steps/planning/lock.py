"""One run at a time in an output folder."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path


def lock_folder(folder: str) -> None:
    """Hold the folder until this process ends.

    Snakemake's own lock outlives a killed run and blocks the next; this one dies with it.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    descriptor = os.open(Path(folder, ".lock"), os.O_RDWR | os.O_CREAT, 0o666)
    # Some cluster file systems are mounted without locks, which is no reason not to run.
    with suppress(OSError):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"Another run is writing to {folder}: wait, or set `output`") from None
