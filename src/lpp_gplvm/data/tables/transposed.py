"""Tables with a sample in each column, such as genes by samples."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lpp_gplvm.data.tables.cells import parse_numbers
from lpp_gplvm.data.tables.roles import abridge, is_text, why_not_a_measurement
from lpp_gplvm.data.tables.sheet import Sheet, check_shape


def transpose_sheet(
    sheet: Sheet, dropped: set[int], missing: Sequence[str], expected: frozenset[str]
) -> Sheet:
    """A sheet whose rows are this one's columns of numbers, with the old header as their IDs.

    Of the other columns, the first that has the most `expected` names becomes the new header.
    """
    samples, titles = [], []
    for at in sorted(set(range(len(sheet.columns))) - dropped):
        numbers, words = parse_numbers(sheet.columns[at], sheet.decimal, missing)
        count, steps = np.count_nonzero(~np.isnan(numbers)), np.diff(numbers)
        # A first column that runs one way, as wavelengths do, names the features.
        is_axis = at == 0 and len(steps) > 5 and ((steps > 0).all() or (steps < 0).all())
        if (
            is_axis
            or is_text(sheet, at, words, int(count))
            or why_not_a_measurement(sheet, at, numbers)
        ):
            titles.append(at)
        elif count or (sheet.header and sheet.header[at]):
            samples.append(at)
    if not samples:
        raise ValueError("it has no column of numbers to map")
    height, width = len(samples), len(sheet.row_numbers)
    check_shape(height, width)

    parts = [sheet.columns[at] for at in samples]
    if len({part.type for part in parts}) > 1:
        parts = [_as_text(part, sheet.decimal) for part in parts]
    cells = pa.chunked_array([chunk for part in parts for chunk in part.chunks])
    within, starts = np.arange(width, dtype=np.int32), width * np.arange(height, dtype=np.int32)
    cells = cells.take(np.add.outer(within, starts).ravel())
    columns = [cells.slice(row * height, height) for row in range(width)]
    titles.sort(
        key=lambda at: -len(expected & {*map(str.casefold, [sheet.name(at), *sheet.text(at)])})
    )
    header = sheet.text(titles[0]) if titles else [""] * width
    if sheet.header:
        columns.append(pa.chunked_array([[sheet.names[at] for at in samples]]))
        header = [*header, "sample"]
    notes = [*sheet.notes, "transposed: each column of the file is a row of the map"]
    if unused := [sheet.names[at] for at in sorted({*titles[1:], *dropped})]:
        notes.append(f"not taken for samples: {abridge(unused)}")
    numbers = np.array(samples) + 1
    return Sheet(header, columns, numbers, sheet.decimal, notes, None, frozenset({width}), True)


def _as_text(column: pa.ChunkedArray, decimal: str | None) -> pa.ChunkedArray:
    if pa.types.is_string(column.type):
        return column
    return pc.replace_substring(column.cast(pa.string()), ".", decimal or ".")
