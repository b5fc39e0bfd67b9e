"""Cells and rows that cannot be data, each refused with its place in the file."""

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import clean
from lpp_gplvm.data.tables.sheet import Sheet

# Squares of larger numbers, summed over a table, overflow.
LARGEST_VALUE = 1e100
_TOTALS = {"total", "grand total", "sum"}


def check_cells(
    sheet: Sheet,
    position: int,
    numbers: NDArray[np.float64],
    words: NDArray[np.intp],
    fix: str = "correct the cell, list it in the missing option, or drop the column",
) -> None:
    """Refuse a column of numbers that holds a word, or a number too large to work with."""
    faults = words if len(words) else (np.abs(numbers) > LARGEST_VALUE).nonzero()[0]
    if not len(faults):
        return
    row = int(faults[0])
    cell = str(sheet.columns[position][row].as_py()).strip()[:40]
    problem = "is not a number" if len(words) else "is infinite or too large"
    if len(faults) > 1:
        problem += f" ({len(faults):,} such cells)"
    if len(words) and row == 0 and sheet.header:
        fix += "; if the row holds units or a second header, set the header-rows option"
    elif cell.replace(",", "").replace(".", "").lstrip("-").isdecimal():
        fix += ", or set the decimal option"
    across, down = ("column", "row") if sheet.transposed else ("row", "column")
    place = f"{across} {sheet.row_numbers[row]}, {down} {sheet.names[position]!r}"
    raise ValueError(f"{place}: {cell!r} {problem}; {fix}")


def check_totals(sheet: Sheet, values: NDArray[np.float64]) -> None:
    """Refuse a last row that holds the sums of the rows above it."""
    sums = np.sum(values[:-1], axis=0, where=~np.isnan(values[:-1]))
    is_sum = np.isclose(values[-1], sums, rtol=1e-4, atol=0) & (sums != 0)
    last = (clean(column[-1].as_py()).casefold() for column in sheet.columns)
    if len(values) > 5 and is_sum.any() and (is_sum.mean() > 0.9 or _TOTALS.intersection(last)):
        across = "column" if sheet.transposed else "row"
        raise ValueError(
            f"{across} {sheet.row_numbers[-1]} holds the totals of the others; delete it"
        )
