"""Output that appears whole, and never in place of something that the user wants to keep."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import clean, plain_digits
from lpp_gplvm.data.tables.table import UNWANTED, Table
from lpp_gplvm.files import atomic_paths


def staged(targets: Sequence[Path], overwrite: bool) -> AbstractContextManager[list[Path]]:
    """A context that gives a scratch path for each target, and moves them into place on success.

    It fails at once if a target cannot be written, which is better learnt before a long fit.
    """
    if len({target.resolve() for target in targets}) < len(targets):
        raise ValueError("two outputs cannot go to one file")
    for target in targets:
        if target.is_dir():
            raise ValueError(f"{target} is a folder, but a file is to be written there")
        if target.exists() and not overwrite:
            raise ValueError(f"{target} exists; choose another name or add --overwrite")
        if target.exists():
            # This changes nothing, but fails on Windows if a spreadsheet has the file open.
            target.replace(target)
    return atomic_paths(targets, make_folders=True)


def places_frame(
    table: Table, places: NDArray[Any], std: NDArray[Any] | None = None
) -> pd.DataFrame:
    """Each row's ID, label and map coordinates, in the table's order; no measurement, no place."""
    names = [f"map_{axis + 1}" for axis in range(places.shape[1])]
    rows = np.flatnonzero(table.measured)
    parts = [pd.DataFrame(table.row_names), pd.DataFrame(places, rows, names)]
    if std is not None:
        parts.append(pd.DataFrame(std, rows, [f"{name}_std" for name in names]))
    return pd.concat(parts, axis=1)


def whole_table(table: Table, values: NDArray[Any], where: NDArray[np.bool_]) -> pd.DataFrame:
    """The file's cells, with `values` in the features' cells that `where` marks.

    Other numbers keep their digits, but get the decimal point that the new ones have.
    """
    assert table.block is not None
    source, (rows, columns) = table.source, table.block
    if table.transposed:
        values, where = values.T, where.T
    places = {at: place for place, at in enumerate(columns.tolist())}
    shown = set(source.names if table.transposed else table.columns)
    parts = []
    for at, name in enumerate(source.names):
        if name not in shown:
            continue
        if at in places or table.set_aside.get(name) == UNWANTED:
            cells = _spelled_numbers(source.columns[at], source.decimal)
        else:
            cells = np.array(source.text(at), dtype=object)
        if at in places:
            marked = where[:, places[at]]
            cells[rows[marked]] = values[marked, places[at]]
        parts.append(pd.Series(cells, name=source.name(at), dtype=object))
    return pd.concat(parts, axis=1)


def _spelled_numbers(column: pa.ChunkedArray, decimal: str | None) -> NDArray[np.object_]:
    if pa.types.is_float64(column.type):
        # Arrow would write long whole numbers with an exponent.
        return np.array(list(map(clean, column.to_pylist())), dtype=object)
    mark = decimal if pa.types.is_string(column.type) else "."
    text = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
    return np.asarray(pc.coalesce(plain_digits(text, mark), text).to_numpy())
