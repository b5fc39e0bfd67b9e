"""The record of how each file was made, kept in a folder `provenance` beside it.

It holds the file's own hash too, so that a step can refuse a damaged input.
"""

import hashlib
import json
import os
import platform
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lpp_gplvm import __version__
from lpp_gplvm.files import atomic_path

_LIBRARIES = (
    *("numpy", "scipy", "numba", "sklearn", "pandas", "pyarrow"),
    *("matplotlib", "umap", "openTSNE", "pacmap"),
)


def write_text(path: str | Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def record_path(path: Path) -> Path:
    return path.parent / "provenance" / f"{path.name}.json"


def read_record(path: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(record_path(path).read_bytes())
    return record


def verified_hashes(paths: Iterable[str | Path]) -> dict[Path, str]:
    """Each file's hash, which must be the one recorded when the workflow wrote that file."""
    hashes = {path: file_hash(path) for path in dict.fromkeys(map(Path, paths))}
    for path, found in hashes.items():
        try:
            is_intact = not record_path(path).exists() or read_record(path)["sha256"] == found
        except (ValueError, KeyError):
            is_intact = False
        if not is_intact:
            raise ValueError(f"{path} is damaged or was edited: delete it and run again")
    return hashes


def record(
    outputs: Iterable[str],
    rule: str,
    params: Mapping[str, Any],
    inputs: Mapping[Path, str],
    threads: int,
) -> None:
    loaded = [name for name in _LIBRARIES if name in sys.modules]
    libraries = {name: sys.modules[name].__version__ for name in loaded}
    for output in map(Path, outputs):
        entry = {
            "sha256": file_hash(output),
            "rule": rule,
            "code": params.get("code"),
            "settings": {name: it for name, it in params.items() if name != "code"},
            "inputs": {os.path.relpath(path, output.parent): sha for path, sha in inputs.items()},
            "version": __version__,
            "libraries": {"python": platform.python_version(), **libraries},
            "threads": threads,
        }
        record_path(output).parent.mkdir(exist_ok=True)
        write_text(record_path(output), json.dumps(entry, indent=1) + "\n")
