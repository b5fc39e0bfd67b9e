"""Writing a file so that it is either whole or absent."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the target's suffix, and move it onto the target on success."""
    target = Path(target)
    scratch = target.with_name(f".partial-{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.errno is not None and error.filename in (None, str(scratch), scratch):
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)
