"""The one reader of users' tables, for the command line and the workflow alike."""

import csv
import os
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lpp_gplvm.data.tables.annotations import Roles
from lpp_gplvm.data.tables.assembly import build_table
from lpp_gplvm.data.tables.binary import read_numpy, read_parquet, read_workbook
from lpp_gplvm.data.tables.cells import clean, is_word
from lpp_gplvm.data.tables.delimited import read_delimited
from lpp_gplvm.data.tables.matrix_formats import MATRIX_ENDINGS, matrix_reader
from lpp_gplvm.data.tables.roles import ColumnFinder
from lpp_gplvm.data.tables.sheet import Options, Sheet, check_bytes
from lpp_gplvm.data.tables.table import Table
from lpp_gplvm.data.tables.transposed import transpose_sheet

__all__ = ["Table", "read_table"]

_TEXT, _PACKED = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), (".gz", ".bz2", ".xz")
_READERS = {
    **dict.fromkeys((*_TEXT, *_PACKED, ".zip"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".npy", ".npz"), read_numpy),
}


def read_table(
    path: str | os.PathLike[str],
    *,
    label: str | None = None,
    id_column: str | None = None,
    batch: Sequence[str] = (),
    colors: Sequence[str] = (),
    drop: Sequence[str] = (),
    features: Sequence[str] | None = None,
    missing: Sequence[str | float] | None = None,
    transpose: bool = False,
    layer: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    optional: Container[str | None] = (),
    numeric_batches: Sequence[bool] | None = None,
) -> Table:
    """Read a table or an annotated matrix; a ValueError names what is wrong with it.

    Without `features`, they are all columns of numbers but the label, the ID, those in `batch`,
    `colors` or `drop`, dates and row counters. A column in `colors` is kept for colouring, and may
    have any other role too. `missing` lists numbers and words that stand for a missing value; with
    "none" among them, no other number is suspected of that. With `transpose`, the file's columns
    are the rows. `layer` chooses among the matrices of an AnnData file.

    Two arguments are for reading new rows as an earlier table was read. The file may lack a label,
    ID or layer whose name is in `optional`, and `numeric_batches` says which batches were numbers.
    """
    path = Path(path)
    others = _in_lower_case([label, id_column, *batch, *drop])
    expected = others | _in_lower_case([*colors, *(features or ())])
    # Names that the user gave help to find the header, except in a transposed file, where they
    # stand in a column.
    names = (frozenset[str](), _in_lower_case(drop)) if transpose else (expected, others)
    codes = [clean(code) for code in missing or ()]
    roles = Roles(label, id_column, batch, colors, drop, features, optional, numeric_batches)
    try:
        if not path.exists():
            raise ValueError("there is no such file")
        if layer and layer not in optional and path.suffix.lower() not in (".h5ad", ".h5"):
            raise ValueError("the layer option is for .h5ad and .h5 files")
        if read_matrix := matrix_reader(path):
            if sheet:
                raise ValueError("it has no sheets; the layer option chooses an .h5ad's matrix")
            from lpp_gplvm.data.tables.matrix import matrix_table  # SciPy is slow to import.

            return matrix_table(read_matrix(path, layer), roles, codes, transpose)
        source = _read_sheet(path, Options(sheet, header, header_rows, decimal, encoding, *names))
        if not transpose:
            return build_table(source, source, roles, codes)
        finder = ColumnFinder(source)
        samples = {at for name in drop if name in finder for at in finder.find_all(name, "")}
        roles = replace(
            roles,
            drop=[name for name in drop if name not in finder],
            # If the ID is a column of the file, it names the features and not the samples.
            id_column=None if id_column and id_column in finder else id_column,
        )
        return build_table(source, transpose_sheet(source, samples, codes, expected), roles, codes)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {' '.join(str(error).split())}") from error


def _in_lower_case(names: Sequence[str | None]) -> frozenset[str]:
    return frozenset(clean(name).casefold() for name in names if name)


def _read_sheet(path: Path, options: Options) -> Sheet:
    """The file's columns, by the reader that its ending calls for, and without empty rows."""
    if path.suffix.lower() not in _READERS:
        raise ValueError(f"its name must end in one of {' '.join([*_READERS, *MATRIX_ENDINGS])}")
    if path.suffix.lower() in _PACKED and Path(path.stem).suffix.lower() not in (*_TEXT, ""):
        raise ValueError(f"a packed table must be text, ending in one of {' '.join(_TEXT)}")
    if not path.stat().st_size:
        raise ValueError("it is empty")
    check_bytes(path.stat().st_size)
    sheet = _READERS[path.suffix.lower()](path, options)

    blank = np.ones(len(sheet.row_numbers), dtype=bool)
    for column in sheet.columns:
        if not blank.any():
            break
        if pa.types.is_string(column.type):
            blank &= pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True).to_numpy()
        else:
            blank &= column.is_null().to_numpy()
    if blank.all():
        raise ValueError("it has no rows of data")
    inner = blank & (np.cumsum(~blank) < np.sum(~blank))
    if inner.any():
        # A row of bare numbers is known only by its position, so empty rows must keep their places.
        if not any(is_word(clean(column[int(blank.argmin())].as_py())) for column in sheet.columns):
            return sheet.without_rows(blank & ~inner)
        first = sheet.row_numbers[inner][0]
        sheet.notes.append(f"skipped {inner.sum():,} empty row(s), the first being row {first}")
    return sheet.without_rows(blank)
