"""The one reader of users' tables, for the command line and the workflow alike."""

import csv
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lpp_gplvm.data.tables.binary import read_numpy, read_parquet, read_workbook
from lpp_gplvm.data.tables.cells import clean, parse_numbers
from lpp_gplvm.data.tables.delimited import read_delimited
from lpp_gplvm.data.tables.roles import ColumnFinder, abridge, choose_id, names_rows
from lpp_gplvm.data.tables.sheet import Options, Sheet, check_bytes

_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".npy", ".npz"), read_numpy),
}
# "None" and "-" are left out: they name classes, such as no treatment.
_NO_LABEL = frozenset({"NA", "N/A", "#N/A", "NaN", "nan"})
# Squares of larger numbers, summed over a table, overflow.
_LARGEST_VALUE = 1e100


@dataclass(frozen=True)
class Table:
    """A file's numbers, with NaN for missing cells, and everything else that was found in it."""

    values: NDArray[np.float64]
    features: list[str]
    ids: list[str]
    id_name: str
    labels: list[str] | None
    label_name: str | None
    set_aside: dict[str, str]
    image_shape: tuple[int, int] | None
    # Every column in the file's order: its place in `values`, or else its text.
    columns: dict[str, int | list[str]]
    has_header: bool
    notes: list[str]

    @property
    def default_scale(self) -> str:
        return "global" if self.image_shape else "columns"

    def describe(self) -> list[str]:
        """What was understood, a line for each fact."""
        missing = np.isnan(self.values)
        rows, width = missing.shape
        features = abridge(self.features)
        if self.image_shape:
            features = "images of {} × {}".format(*self.image_shape)
        has_ids = self.id_name in self.columns
        lines = [
            *(f"note: {note}" for note in self.notes),
            f"rows: {rows:,}",
            f"features: {width:,} ({features})",
            f"ID: {self.id_name!r}" if has_ids else "ID: none, so rows are numbered from 1",
        ]
        if self.labels is not None:
            unlabelled = self.labels.count("")
            lines.append(
                f"label: {self.label_name!r}, {len(set(self.labels) - {''}):,} classes"
                + (f", {unlabelled:,} rows without one" if unlabelled else "")
            )
        for reason in dict.fromkeys(self.set_aside.values()):
            names = [name for name, its_reason in self.set_aside.items() if its_reason == reason]
            lines.append(f"set aside: {abridge(names)} ({reason})")
        gaps = f"{missing.sum():,} in {missing.any(axis=1).sum():,} rows"
        return [*lines, f"missing cells: {gaps if missing.any() else 'none'}"]


def read_table(
    path: str | os.PathLike[str],
    *,
    label: str | None = None,
    id_column: str | None = None,
    drop: Sequence[str] = (),
    features: Sequence[str] | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    annotations_optional: bool = False,
) -> Table:
    """Read a CSV, TSV, Excel, Parquet or NumPy file; a ValueError names what is wrong with it.

    Without `features`, they are all columns of numbers but the label, the ID, those in `drop` and
    row counters. With `annotations_optional`, the file may lack the label and ID columns.
    """
    path = Path(path)
    expected = frozenset(
        clean(name).casefold() for name in (label, id_column, *drop, *(features or ())) if name
    )
    try:
        found = _read_sheet(path, Options(sheet, header, decimal, encoding, expected))
        finder = ColumnFinder(found)
        label_at, id_at = (
            finder.find(name, role)
            if name is not None and (name in finder or not annotations_optional)
            else None
            for name, role in ((label, "label"), (id_column, "ID"))
        )
        dropped = {finder.find(name, "drop option") for name in drop}
        wanted = features and [
            finder.find(name, "features", by_position=False) for name in features
        ]
        return _build_table(found, label_at, id_at, dropped, wanted or None)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {' '.join(str(error).split())}") from error


def _read_sheet(path: Path, options: Options) -> Sheet:
    if not path.is_file():
        raise ValueError("it is a folder" if path.is_dir() else "there is no such file")
    if path.suffix.lower() not in _READERS:
        raise ValueError(f"its name must end in one of {' '.join(_READERS)}")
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
    if not blank.any():
        return sheet
    kept = pa.array(~blank)
    columns = [column.filter(kept) for column in sheet.columns]
    return replace(sheet, columns=columns, row_numbers=sheet.row_numbers[~blank])


def _build_table(
    sheet: Sheet,
    label_at: int | None,
    id_at: int | None,
    dropped: set[int],
    wanted: list[int] | None,
) -> Table:
    numbers: dict[int, NDArray[np.float64]] = {}
    reasons: dict[int, str] = dict.fromkeys(dropped, "dropped as asked")
    id_candidates = []
    asked = set(wanted or ())
    if asked & {label_at, id_at, *dropped}:
        raise ValueError("a feature cannot also be the label, the ID or dropped")
    for position, column in enumerate(sheet.columns):
        if position in (label_at, id_at) or position in dropped:
            continue
        parsed, words = parse_numbers(column, sheet.decimal)
        count = np.count_nonzero(~np.isnan(parsed))
        if position in asked:
            reason = None
        elif not count and not len(words):
            reasons[position] = "empty"
            continue
        elif len(words) > 10 * count or (len(words) and (wanted or position in sheet.annotations)):
            reason = "text"
        else:
            reason = names_rows(sheet, position, parsed)
        if reason:
            reasons[position] = reason
            id_candidates.append(position)
        elif wanted and position not in asked:
            reasons[position] = "not among the features"
        else:
            _check_cells(sheet, position, parsed, words)
            numbers[position] = parsed

    if id_at is None and (id_at := choose_id(sheet, id_candidates)) is not None:
        note = f"took {sheet.name(id_at)!r} for the ID, not a feature: it is {reasons.pop(id_at)}"
        sheet.notes.append(note)
    if not numbers:
        why = ", ".join(f"{sheet.name(at)[:40]!r} is {reasons[at]}" for at in list(reasons)[:3])
        raise ValueError(f"it has no column of numbers to map{why and ': '}{why}")
    order = {position: place for place, position in enumerate(wanted or numbers)}
    values = np.array([numbers[position] for position in order]).T.copy()
    # A separator at the end of each row makes a column that the user never saw.
    unseen = {
        at
        for at, reason in reasons.items()
        if reason == "empty" and (sheet.header is None or sheet.is_unnamed(at))
    }
    text = {
        at: sheet.text(at)
        for at in range(len(sheet.columns))
        if at not in order and at not in unseen
    }
    _check_rows(sheet, values, list(text.values()))

    columns: dict[str, int | list[str]] = {
        sheet.name(at): order[at] if at in order else text[at] for at in sorted(order | text)
    }
    counter_name = "row"
    while counter_name in columns:
        counter_name += "_"
    labels = None
    if label_at is not None:
        labels = ["" if cell in _NO_LABEL else cell for cell in text[label_at]]
    whole_images = sheet.image_shape and len(order) == np.prod(sheet.image_shape)
    return Table(
        values=values,
        features=[sheet.name(position) for position in order],
        ids=[str(row + 1) for row in range(len(values))] if id_at is None else text[id_at],
        id_name=counter_name if id_at is None else sheet.name(id_at),
        labels=labels,
        label_name=None if label_at is None else sheet.name(label_at),
        set_aside={sheet.name(at): reasons[at] for at in sorted(reasons) if at not in unseen},
        image_shape=sheet.image_shape if whole_images else None,
        columns=columns,
        has_header=sheet.header is not None,
        notes=sheet.notes,
    )


def _check_cells(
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


def _check_rows(sheet: Sheet, values: NDArray[np.float64], text: list[list[str]]) -> None:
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
