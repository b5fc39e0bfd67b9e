"""Cells and rows that cannot be data, each refused with its place in the file."""

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.tables.sheet import Sheet

# Squares of larger numbers, summed over a table, overflow.
_LARGEST_VALUE = 1e100


def check_cells(
    sheet: Sheet, position: int, numbers: NDArray[np.float64], words: NDArray[np.intp]
) -> None:
    faults = words if len(words) else np.flatnonzero(np.abs(numbers) > _LARGEST_VALUE)
    if not len(faults):
        return
    row = int(faults[0])
    cell = str(sheet.columns[position][row].as_py()).strip()[:40]
    problem = "is not a number" if len(words) else "is infinite or too large"
    if len(faults) > 1:
        problem += f" ({len(faults):,} such cells)"
    fix = "correct or empty the cell, or drop the column"
    if len(words) and row == 0 and sheet.header:
        fix += "; if the row holds units or a second header, delete it"
    elif cell.replace(",", "").replace(".", "").lstrip("-").isdecimal():
        fix += ", or set the decimal option"
    raise ValueError(
        f"row {sheet.row_numbers[row]}, column {sheet.name(position)!r}: {cell!r} {problem}; {fix}"
    )


def check_rows(sheet: Sheet, values: NDArray[np.float64], text: list[list[str]]) -> None:
    empty = np.isnan(values).all(axis=1)
    if empty.any():
        raise ValueError(
            f"row {sheet.row_numbers[empty.argmax()]} has no number in any feature column; "
            "delete it, as any row of units or notes"
        )
    sums = np.nansum(values[:-1], axis=0)
    is_sum = np.isclose(values[-1], sums, rtol=1e-4, atol=0) & (sums != 0)
    is_named = any(column[-1].casefold() in ("total", "grand total", "sum") for column in text)
    if len(values) > 5 and is_sum.mean() > (0 if is_named else 0.9):
        raise ValueError(f"row {sheet.row_numbers[-1]} holds the totals of the others; delete it")
