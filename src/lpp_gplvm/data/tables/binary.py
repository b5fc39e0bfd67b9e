"""Workbooks, Parquet and NumPy files."""

import zipfile
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from lpp_gplvm.data.tables.cells import clean
from lpp_gplvm.data.tables.layout import SAMPLE_ROWS, find_layout
from lpp_gplvm.data.tables.sheet import Options, Sheet, check_bytes, check_shape, parsing


def check_unpacked_size(path: Path) -> None:
    """Refuse a ZIP archive, such as a workbook, that is too large once it is unpacked."""
    if zipfile.is_zipfile(path):
        with parsing("a ZIP archive"), zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        check_bytes(size)


def _choose(sizes: dict[str, int], wanted: str | None, kind: str) -> str:
    """The sheet or array that was asked for, or else the only one that holds a table."""
    if wanted is None:
        # A sheet of notes or a legend is much smaller than the data.
        largest = max(sizes.values(), default=0)
        found = [name for name, size in sizes.items() if size > largest / 5]
    else:
        found = [name for name in sizes if name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return found[0]
    if not sizes:
        raise ValueError("it holds no table of numbers")
    raise ValueError(f"set the sheet option to one of its {kind}: {', '.join(map(repr, sizes))}")


def read_workbook(path: Path, options: Options) -> Sheet:
    check_unpacked_size(path)
    with parsing("a workbook"), CalamineWorkbook.from_path(path) as workbook:
        sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
        shown = {s.name: s.visible == SheetVisibleEnum.Visible for s in workbook.sheets_metadata}
    sizes = {name: sheet.height * sheet.width * shown[name] for name, sheet in sheets.items()}
    name = _choose(sizes, options.sheet, "sheets")
    last_row, last_column = sheets[name].end or (0, 0)
    check_shape(last_row + 1, last_column + 1)
    first_column = (sheets[name].start or (0, 0))[1]
    rows = [row[first_column:] for row in sheets[name].to_python(skip_empty_area=False)]

    head = [[clean(cell) for cell in row] for row in rows[:SAMPLE_ROWS]]
    layout = find_layout(head, sheets[name].width, options)
    body = rows[layout.body_start :]
    decimal = layout.decimal_mark(rows, options, comma_is_likely=False)
    columns = [_workbook_column(cells, decimal or ".") for cells in zip(*body, strict=True)]
    notes = [f"read the sheet {name!r}"] if len(sheets) > 1 else []
    row_numbers = layout.body_start + 1 + np.arange(len(body))
    return Sheet(layout.header, columns, row_numbers, decimal, notes + layout.notes)


def _workbook_column(cells: tuple[Any, ...], decimal: str) -> pa.ChunkedArray:
    """A column of floats if all its cells are numbers or empty, and otherwise one of text."""
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.chunked_array([[None if cell == "" else float(cell) for cell in cells]], "double")
    text = [
        clean(cell).replace(".", decimal) if type(cell) is float else str(cell) for cell in cells
    ]
    return pa.chunked_array([text], pa.string())


def _numbers_or_strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of numbers as it is, and one of any other type as text."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column
    # Arrow would cast a duration to bare digits, which would then pass for a measurement.
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if not pa.types.is_duration(column.type):
            return column.cast(pa.string())
    cells = (f"0x{cell.hex()}" if type(cell) is bytes else cell for cell in column.to_pylist())
    return pa.chunked_array([list(map(clean, cells))], pa.string())


def _with_index(table: pa.Table) -> tuple[pa.Table, list[str]]:
    """The table, and the names of the columns that hold its pandas index.

    The file keeps an evenly spaced index only in its metadata, so that is added as a column.
    """
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    if not index or isinstance(index[0], str):
        return table, index
    name, numbers = index[0]["name"], range(*map(index[0].get, ("start", "stop", "step")))
    if len(numbers) != len(table) or (not name and numbers == range(len(table))):
        return table, []
    name = name or "__index_level_0__"
    return table.add_column(0, name, pa.array(numbers)), [name]


def read_parquet(path: Path, options: Options) -> Sheet:
    import pyarrow.parquet

    with parsing("a Parquet file"):
        file = pyarrow.parquet.ParquetFile(path)
    with file:
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        with parsing("a Parquet file"):
            table = file.read()
            table.validate(full=True)
            table, index = _with_index(table)
            columns = [_numbers_or_strings(column) for column in table.columns]
            names = table.column_names
    header = ["" if name.startswith("__index_level_") else clean(name) for name in names]
    annotations = frozenset(at for at, name in enumerate(names) if name in index)
    return Sheet(header, columns, 1 + np.arange(table.num_rows), annotations=annotations)


def read_numpy(path: Path, options: Options) -> Sheet:
    """Read an array of rows × columns, or of rows × height × width.

    A .npz file may also hold arrays with one entry for each row, such as labels and IDs.
    """
    check_unpacked_size(path)
    with parsing("a NumPy file without Python objects"):
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            arrays = {"": loaded}
        else:
            with loaded:
                arrays = {name: np.asarray(array) for name, array in loaded.items()}
    sizes = {name: array.size for name, array in arrays.items() if array.ndim > 1}
    data = arrays[_choose(sizes, options.sheet, "arrays")]
    if data.ndim > 3 or data.dtype.kind not in "biuf":
        raise ValueError(
            f"its array is {data.dtype} of shape {data.shape}, but it takes real numbers, "
            "as rows × columns or rows × height × width"
        )
    width = prod(data.shape[1:])
    check_shape(len(data), width)
    extras = {name: array for name, array in arrays.items() if array.shape == (len(data),)}
    exact = {"i": np.int64, "u": np.uint64}.get(data.dtype.kind, np.float64)
    by_column = np.ascontiguousarray(data.reshape(len(data), width).T, dtype=exact)
    return Sheet(
        [*(f"column {at + 1}" for at in range(width)), *extras] if extras else None,
        [*(pa.chunked_array([column]) for column in by_column), *map(as_strings, extras.values())],
        1 + np.arange(len(data)),
        image_shape=(data.shape[1], data.shape[2]) if data.ndim == 3 else None,
        annotations=frozenset(range(width, width + len(extras))),
    )


def as_strings(array: NDArray[Any]) -> pa.ChunkedArray:
    cells = array.astype(str) if array.dtype.kind == "S" else array
    return pa.chunked_array([[clean(cell) for cell in cells.tolist()]], pa.string())
