"""One run at a time in an output folder."""

import atexit
import os
import socket
from pathlib import Path

import psutil

from lpp_gplvm.files import try_lock


def lock_folder(folder: str) -> None:
    """Hold the folder until this process ends.

    Snakemake's own lock outlives a killed run and blocks the next; this one dies with it.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    descriptor = os.open(Path(folder, ".lock"), os.O_RDWR | os.O_CREAT, 0o666)
    is_ours = try_lock(descriptor)
    if is_ours is None:
        _claim_by_link(Path(folder, ".owner"))
    elif not is_ours:
        raise ValueError(f"Another run is writing to {folder}: wait, or set `output`")


def _claim_by_link(link: Path) -> None:
    """Make a link that names this process, which is atomic even where there are no locks."""
    here = socket.gethostname()
    if link.is_symlink():
        host, _, process = str(link.readlink()).rpartition(":")
        if host == here and not psutil.pid_exists(int(process)):
            link.unlink(missing_ok=True)
    try:
        link.symlink_to(f"{here}:{os.getpid()}")
    except FileExistsError:
        raise ValueError(
            f"Another run ({link.readlink()}) is writing to {link.parent}: wait, or set `output`. "
            f"If it was killed, delete {link}"
        ) from None
    atexit.register(link.unlink, missing_ok=True)
