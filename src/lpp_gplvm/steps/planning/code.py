"""Hashes of the code that a job runs, so that editing a module reruns just the jobs that use it."""

import hashlib
import re
from functools import cache
from pathlib import Path

import lpp_gplvm

PACKAGE = Path(lpp_gplvm.__file__).parent
_IMPORT = re.compile(
    rb"^\s*(?:from (lpp_gplvm[\w.]*) import (\([^)]*\)|.*)|import (lpp_gplvm[\w.]*))", re.M
)


@cache
def code_hash(*names: str) -> str:
    """A hash of the named modules and of all that they import from this package."""
    digest = hashlib.sha256()
    for path in sorted(source_files(*names)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def source_files(*names: str) -> set[Path]:
    found: set[Path] = set()
    waiting = {path for name in names for path in _files_of(name)}
    while waiting:
        found |= waiting
        waiting = {path for importer in waiting for path in _imported_by(importer)} - found
    return found


@cache
def _imported_by(path: Path) -> set[Path]:
    names = []
    for module, members, plain in _IMPORT.findall(path.read_bytes()):
        names += [module or plain, *(module + b"." + it for it in re.findall(rb"\w+", members))]
    return {file for name in names for file in _files_of(name.decode())}


@cache
def _files_of(name: str) -> list[Path]:
    """The file of a module or of a public class, and the page's script and template beside it."""
    package, *parts = name.split(".")
    if package != "lpp_gplvm" or not parts:
        return []
    if parts[0] in lpp_gplvm._MODULE_OF:
        parts = ["models", lpp_gplvm._MODULE_OF[parts[0]]]
    path = PACKAGE.joinpath(*parts).with_suffix(".py")
    if not path.is_file():
        return []
    return [path, *path.parent.glob("*.js"), *path.parent.glob("*.html")]
