"""Getting a file with a known checksum from a mirror folder or its address."""

import gzip
import hashlib
import logging
import shutil
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

from lpp_gplvm.files import atomic_path

_log = logging.getLogger(__name__)


def fetch(
    target: Path,
    address: str,
    sha256: str,
    mirrors: Sequence[str] = (),
    timeout: float = 30.0,
    attempts: int = 3,
) -> None:
    """Write `target`, whole and verified or not at all, from the first mirror that has it."""
    other_content = ""
    with atomic_path(target) as scratch:
        for copy in (Path(mirror).expanduser() / target.name for mirror in mirrors):
            if copy.is_file() and content_hash(copy) == sha256:
                _log.info("copying %s", copy)
                shutil.copyfile(copy, scratch)
                return
            if copy.is_file():
                other_content = f" The copy in {copy.parent} has another checksum."
        for attempt in range(attempts):
            time.sleep(attempt)
            failure = _download(address, scratch, sha256, timeout)
            if failure is None:
                return
            _log.warning("attempt %d of %d: %s", attempt + 1, attempts, failure)
        raise ValueError(
            f"cannot get {target.name} from {address} ({failure}).{other_content} Put it in a "
            "folder named by LPP_GPLVM_MIRROR or by `mirrors:` in config.yaml, or try "
            "`./run demo`, which needs no download."
        )


def content_hash(path: Path) -> str | None:
    """The SHA-256 of a file, or of what a .gz holds; None if that cannot be unpacked."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None


def _download(address: str, path: Path, sha256: str, timeout: float) -> str | None:
    """One attempt; returns why it failed."""
    # Imported late: a mirror is the common case, and needs neither.
    import pooch
    import requests

    try:
        pooch.HTTPDownloader(timeout=timeout, chunk_size=1 << 16)(address, path, None)
    except requests.HTTPError as error:
        return f"the server answered {error.response.status_code}"
    except requests.Timeout:
        return f"no answer in {timeout:g} s"
    except requests.RequestException as error:
        _log.info("%s", error)
        return "the connection failed or was cut"
    return None if content_hash(path) == sha256 else "what arrived has the wrong checksum"
