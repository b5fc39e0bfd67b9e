"""Getting a file with a known checksum from a mirror folder or its address."""

import gzip
import hashlib
import itertools
import logging
import shutil
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import NamedTuple

from lpp_gplvm.files import atomic_path

_log = logging.getLogger(__name__)
_LONGEST_WAIT_SECONDS = 600


class _Failure(NamedTuple):
    """Why an attempt failed, and for how many seconds the server asked to be left alone."""

    cause: str
    retry_after: float = 0.0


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
        for attempt in itertools.count(1):
            failure = _download(address, scratch, sha256, timeout)
            if failure is None:
                return
            _log.warning("attempt %d of %d: %s", attempt, attempts, failure.cause)
            if attempt >= attempts or failure.retry_after > _LONGEST_WAIT_SECONDS:
                raise ValueError(
                    f"cannot get {target.name} from {address} ({failure.cause}).{other_content} "
                    "Put it in a folder named by LPP_GPLVM_MIRROR or by `mirrors:` in config.yaml, "
                    "or try `./run demo`, which needs no download."
                )
            time.sleep(max(attempt, failure.retry_after))


def content_hash(path: Path) -> str | None:
    """The SHA-256 of a file, or of what a .gz holds; None if that cannot be unpacked."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None


def _download(address: str, path: Path, sha256: str, timeout: float) -> _Failure | None:
    """Make one attempt; None means that it succeeded."""
    # These are imported late, because copying from a mirror needs neither.
    import pooch
    import requests

    try:
        pooch.HTTPDownloader(timeout=timeout, chunk_size=1 << 16)(address, path, None)
    except requests.HTTPError as error:
        cause = f"the server answered {error.response.status_code}"
        wait = _seconds_to_wait(error.response.headers.get("Retry-After", ""))
        return _Failure(f"{cause} and asked for a wait of {wait:,.0f} s" if wait else cause, wait)
    except requests.Timeout:
        return _Failure(f"no answer in {timeout:g} s")
    except requests.RequestException as error:
        _log.info("%s", error)
        return _Failure("the connection failed or was cut")
    return None if content_hash(path) == sha256 else _Failure("what arrived has the wrong checksum")


def _seconds_to_wait(retry_after: str) -> float:
    """The header Retry-After holds a number of seconds or a date. Anything else means no wait."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0
