"""The columns that describe rows without measuring them: IDs, labels, batches and colours."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import ERROR, clean, find_decimal_mark, parse_numbers, plain_digits
from lpp_gplvm.data.tables.checks import check_cells
from lpp_gplvm.data.tables.codes import code_values
from lpp_gplvm.data.tables.roles import ColumnFinder, is_text
from lpp_gplvm.data.tables.sheet import Sheet

# "None" and "-" do not mean missing here, because they can name a class such as no treatment.
_NO_CLASS = re.compile(f"NA|N/A|NaN|nan|{ERROR}")


@dataclass(frozen=True)
class Roles:
    """The columns that the user named for each role.

    The file may lack a label or ID whose name is in `optional`. `numeric_batches` says for each
    batch column whether it is a number; with None, that is read from its cells.
    """

    label: str | None
    id_column: str | None
    batch: Sequence[str]
    colors: Sequence[str]
    drop: Sequence[str]
    features: Sequence[str] | None
    optional: Container[str | None]
    numeric_batches: Sequence[bool] | None

    def find(self, finder: ColumnFinder) -> tuple[int | None, int | None, list[int]]:
        """The positions of the label, the ID and the batches."""
        label_at, id_at = (
            finder.find(name, role)
            if name is not None and (name in finder or name not in self.optional)
            else None
            for name, role in ((self.label, "label"), (self.id_column, "ID"))
        )
        batch_at = [finder.find(name, "batch") for name in self.batch]
        if len(set(batch_at)) < len(batch_at):
            raise ValueError("a batch column is named twice")
        return label_at, id_at, batch_at

    def find_colors(self, finder: ColumnFinder) -> list[int]:
        """The positions of the columns that are kept for colouring."""
        return [finder.find(name, "--color option") for name in self.colors]


def _classes(cells: list[str]) -> list[str]:
    """The cells as names of classes, with single spaces, and "" for those that mean missing."""
    tidy = {cell: "" if _NO_CLASS.fullmatch(cell) else " ".join(cell.split()) for cell in {*cells}}
    return [tidy[cell] for cell in cells]


def name_rows(
    sheet: Sheet, measured: NDArray[np.bool_], id_at: int | None, label_at: int | None
) -> tuple[list[str], list[str] | None, dict[str, list[str]]]:
    """The IDs and the labels of the measured rows, and a dictionary of those of all rows.

    The dictionary is keyed by the columns' names, and has the ID first. Without an ID column, rows
    are numbered from 1. Rows without a measurement get a note in the sheet.
    """
    if not measured.all():
        sheet.notes.append(
            f"{np.sum(~measured):,} row(s) have no measurement and get no place, "
            f"the first being row {sheet.row_numbers[~measured][0]}"
        )
    id_name = "row"
    while id_name in sheet.names:
        id_name += "_"
    ids = list(map(str, range(1, len(measured) + 1))) if id_at is None else sheet.text(id_at)
    row_names, labels = {id_name if id_at is None else sheet.names[id_at]: ids}, None
    if label_at is not None:
        labels = _classes(sheet.text(label_at))
        row_names.setdefault(sheet.names[label_at], labels)
    return list(compress(ids, measured)), labels and list(compress(labels, measured)), row_names


def read_batches(
    sheet: Sheet, positions: list[int], numeric: Sequence[bool] | None
) -> dict[str, NDArray[Any]]:
    """Each batch column, as floats for a number or as text for categories.

    `numeric` says which is which. Without it, a column is a number if it holds fractions.
    """
    batches = {}
    for place, at in enumerate(positions):
        numbers, words = parse_numbers(sheet.columns[at], sheet.decimal)
        count = int(np.count_nonzero(~np.isnan(numbers)))
        has_fractions = (np.floor(numbers) < numbers).any() and not is_text(sheet, at, words, count)
        if has_fractions if numeric is None else numeric[place]:
            check_cells(sheet, at, numbers, words, "correct the cell")
            column, absent = numbers, np.isnan(numbers)
        else:
            # Batch 2 is the same batch in a file that spells it 2.0 or 02.
            is_whole = (np.floor(numbers) == numbers) & (np.abs(numbers) < 2**53)
            column = np.array(_classes(sheet.text(at)), dtype=object)
            column[is_whole] = list(map(clean, numbers[is_whole].tolist()))
            absent = column == ""
        if absent.any():
            raise ValueError(
                f"the batch {sheet.names[at]!r} is missing {absent.sum():,} time(s), first in "
                f"{'column' if sheet.transposed else 'row'} {sheet.row_numbers[absent][0]}"
            )
        batches[sheet.names[at]] = column
    return batches


def read_colors(sheet: Sheet, positions: list[int], codes: Sequence[str]) -> dict[str, list[str]]:
    """Each colour column as text, with "" for a missing cell and a decimal point in numbers."""
    return {sheet.names[at]: _color_cells(sheet, at, codes) for at in positions}


def _color_cells(sheet: Sheet, position: int, codes: Sequence[str]) -> list[str]:
    column, text, decimal = sheet.columns[position], sheet.text(position), sheet.decimal
    if decimal is None:
        # The features showed no decimal mark, but this column may.
        with suppress(ValueError):
            decimal = find_decimal_mark(set(text), comma_is_likely=False)
    numbers, words = parse_numbers(column, decimal, codes)
    cells = np.array(_classes(text), dtype=object)
    is_number = np.isfinite(numbers)
    if pa.types.is_string(column.type):
        digits = plain_digits(pa.chunked_array([text], pa.string()), decimal).to_numpy()
        cells[is_number] = digits[is_number]
    cells[np.isin(cells, codes) | np.isin(numbers, code_values(codes))] = ""
    if not len(words):
        # Among numbers, "-" and "None" are gaps and not classes.
        cells[~is_number] = ""
    return list(cells)
