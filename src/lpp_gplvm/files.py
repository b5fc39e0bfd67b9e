"""Writing files so that they are either whole or absent.

They are written in a hidden `.partial-*` folder and then moved into place. That folder holds a note
with the writer's host, which the writer keeps open and locked. The system releases the note however
the writer ends, so the next one there can tell what a killed process left, and remove it.
"""

import os
import shutil
import socket
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX, _NOTE = ".partial-", ".lpp-gplvm-writer"
# Another host's lock may not show here, and some file systems have none. Then only age can tell.
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the target's name, and move it onto the target on success."""
    try:
        with atomic_paths([Path(target)]) as (scratch,):
            yield scratch
    except OSError as error:
        if error.errno is not None and error.filename is None:  # A failed write names no file.
            error.filename = os.fspath(target)
        raise


@contextmanager
def atomic_paths(targets: Sequence[Path], make_folders: bool = False) -> Iterator[list[Path]]:
    """Yield a scratch path for each target, and move them all into place only on success.

    With `make_folders`, the targets' folders need not exist, and are made only on success too.
    """
    with ExitStack() as cleanup:
        folders: dict[Path, Path] = {}
        for target in targets:
            if target.parent not in folders:
                beside = target
                while make_folders and not beside.parent.exists() and beside != beside.parent:
                    beside = beside.parent
                try:
                    folders[target.parent] = cleanup.enter_context(_scratch_folder(beside.parent))
                except OSError as error:
                    culprit = beside.parent if make_folders else target
                    raise OSError(error.errno, error.strerror, str(culprit)) from error
        scratch = [folders[target.parent] / target.name for target in targets]
        try:
            yield scratch
            for path in scratch:
                with path.open("rb+") as written:
                    os.fsync(written.fileno())
            for path, target in zip(scratch, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
        except OSError as error:
            shown = dict(zip(map(str, scratch), map(str, targets), strict=True))
            if name := shown.get(str(error.filename)):
                raise OSError(error.errno, error.strerror, name) from error
            raise


def try_lock(descriptor: int) -> bool | None:
    """Lock an open file until it is closed: False if it is taken, None if there are no locks."""
    try:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except (ImportError, OSError):  # Windows has no flock, nor have some clusters' file systems.
        return None
    return True


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    for other in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # It is not ours, or not ours to remove, or already gone.
            _remove_if_abandoned(other)
    folder = parent / f"{_PREFIX}{uuid.uuid4().hex[:12]}"
    folder.mkdir()
    try:
        with (folder / _NOTE).open("wb", buffering=0) as note:
            # The host comes second, so that a note with a host and no lock is never a live one's.
            try_lock(note.fileno())
            note.write(socket.gethostname().encode())
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_if_abandoned(folder: Path) -> None:
    path = folder / _NOTE
    is_old = time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS
    with path.open("rb+") as note:
        if not is_old and note.read() != socket.gethostname().encode():
            return
        is_free = try_lock(note.fileno())
    if is_free is None:
        is_free = is_old or os.name == "nt"
    if is_free and not folder.is_symlink():
        path.unlink()  # Windows refuses this for as long as the writer has the note open.
        shutil.rmtree(folder)
