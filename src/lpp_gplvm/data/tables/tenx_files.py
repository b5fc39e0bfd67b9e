"""The three files of a 10x Genomics matrix. The workflow plans with this, so it imports little."""

import re
from pathlib import Path

_MATRIX = re.compile(r"(?!\.)(.*)matrix\.mtx(\.gz)?")


def is_tenx(path: Path) -> bool:
    return path.is_dir() or path.name.endswith((".mtx", ".mtx.gz"))


def tenx_files(path: Path) -> list[Path]:
    """The matrix, its genes and its barcodes, from their folder or from the matrix's own name.

    Archives such as GEO keep several samples in one folder, each with a prefix to these names.
    """
    found = [
        file
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if _MATRIX.fullmatch(file.name)
    ]
    if not found:
        kind = "a folder without" if path.is_dir() else "not named like"
        raise ValueError(f"it is {kind} 10x's matrix.mtx or matrix.mtx.gz")
    if len({file.name.removesuffix(".gz") for file in found}) > 1:
        raise ValueError(f"it holds several matrices; name one, such as {found[0]}")
    matrix = found[0]
    prefix = matrix.name.rpartition("matrix.mtx")[0]

    def beside(*kinds: str) -> Path:
        names = [f"{prefix}{kind}.tsv{packed}" for kind in kinds for packed in ("", ".gz")]
        for file in map(matrix.with_name, names):
            if file.is_file():
                return file
        raise ValueError(f"there is no {names[0]} or {names[1]} beside {matrix.name}")

    return [matrix, beside("features", "genes"), beside("barcodes")]
