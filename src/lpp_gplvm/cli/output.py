"""Output that appears whole, and never in place of something that the user wants to keep."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from lpp_gplvm.data.tables.reader import Table


@contextmanager
def staged(targets: Sequence[Path], overwrite: bool) -> Iterator[list[Path]]:
    """Yield a scratch path for each target, and move them all into place only on success.

    Entering fails if a target cannot be written, which is better learnt before a long fit.
    """
    if len({target.resolve() for target in targets}) < len(targets):
        raise ValueError("two outputs cannot go to one file")
    for target in targets:
        if target.is_dir():
            raise ValueError(f"{target} is a folder, but a file is to be written there")
        if target.exists() and not overwrite:
            raise ValueError(f"{target} exists; choose another name or add --overwrite")
    folders: dict[Path, Path] = {}
    try:
        for parent in {target.parent for target in targets}:
            existing = next(path for path in (parent, *parent.parents) if path.exists())
            try:
                folders[parent] = Path(tempfile.mkdtemp(prefix=".partial-", dir=existing))
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(existing)) from error
        scratch = [folders[target.parent] / target.name for target in targets]
        try:
            yield scratch
        except OSError as error:
            shown = dict(zip(map(str, scratch), map(str, targets), strict=True))
            error.filename = shown.get(str(error.filename), error.filename)
            raise
        for written, target in zip(scratch, targets, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            written.replace(target)
    finally:
        for folder in folders.values():
            shutil.rmtree(folder, ignore_errors=True)


def places_frame(
    table: Table, places: NDArray[Any], std: NDArray[Any] | None = None
) -> pd.DataFrame:
    """Each row's ID, label and map coordinates, in the table's order."""
    names = [f"map_{axis + 1}" for axis in range(places.shape[1])]
    parts = [pd.Series(table.ids, name=table.id_name)]
    if table.labels is not None and table.label_name != table.id_name:
        parts.append(pd.Series(table.labels, name=table.label_name))
    parts.append(pd.DataFrame(places, columns=names))
    if std is not None:
        parts.append(pd.DataFrame(std, columns=[f"{name}_std" for name in names]))
    return pd.concat(parts, axis=1)
