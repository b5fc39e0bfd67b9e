"""The one reader of users' tables, for the command line and the workflow alike."""

import csv
import os
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lpp_gplvm.data.tables.binary import read_numpy, read_parquet, read_workbook
from lpp_gplvm.data.tables.cells import clean, parse_numbers
from lpp_gplvm.data.tables.checks import check_cells, check_rows
from lpp_gplvm.data.tables.delimited import read_delimited
from lpp_gplvm.data.tables.roles import ColumnFinder, choose_id, is_text, names_rows
from lpp_gplvm.data.tables.sheet import Options, Sheet, check_bytes
from lpp_gplvm.data.tables.table import Table

__all__ = ["Table", "read_table"]

_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".npy", ".npz"), read_numpy),
}
# "None" and "-" are left out: they name classes, such as no treatment.
_NO_LABEL = frozenset({"NA", "N/A", "#N/A", "NaN", "nan"})
_UNWANTED = "not among the features"
_TO_DECIMAL_POINT = str.maketrans(",", ".", ".")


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
    optional: Container[str | None] = (),
) -> Table:
    """Read a CSV, TSV, Excel, Parquet or NumPy file; a ValueError names what is wrong with it.

    Without `features`, they are all columns of numbers but the label, the ID, those in `drop` and
    row counters. The file may lack a label or ID column whose name is in `optional`.
    """
    path = Path(path)
    others = _folded([label, id_column, *drop])
    expected = others | _folded(features or ())
    try:
        found = _read_sheet(path, Options(sheet, header, decimal, encoding, expected, others))
        finder = ColumnFinder(found)
        label_at, id_at = (
            finder.find(name, role)
            if name is not None and (name in finder or name not in optional)
            else None
            for name, role in ((label, "label"), (id_column, "ID"))
        )
        dropped = {finder.find(name, "drop option") for name in drop}
        wanted = [finder.find(name, "features", by_position=False) for name in features or ()]
        return _build_table(found, label_at, id_at, dropped, wanted)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {' '.join(str(error).split())}") from error


def _folded(names: Sequence[str | None]) -> frozenset[str]:
    return frozenset(clean(name).casefold() for name in names if name)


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
    if len(inner := sheet.row_numbers[blank & (np.cumsum(~blank) < np.sum(~blank))]):
        sheet.notes.append(f"skipped {len(inner):,} empty row(s), the first being row {inner[0]}")
    kept = pa.array(~blank)
    columns = [column.filter(kept) for column in sheet.columns]
    return replace(sheet, columns=columns, row_numbers=sheet.row_numbers[~blank])


def _build_table(
    sheet: Sheet,
    label_at: int | None,
    id_at: int | None,
    dropped: set[int],
    wanted: list[int],
) -> Table:
    numbers: dict[int, NDArray[np.float64]] = {}
    reasons: dict[int, str] = dict.fromkeys(dropped, "dropped as asked")
    id_candidates = []
    asked = set(wanted)
    if asked & {label_at, id_at, *dropped}:
        raise ValueError("a feature cannot also be the label, the ID or dropped")
    for position, column in enumerate(sheet.columns):
        if position in (label_at, id_at) or position in dropped:
            continue
        parsed, words = parse_numbers(column, sheet.decimal)
        count = int(np.count_nonzero(~np.isnan(parsed)))
        if position in asked:
            reason = None
        elif not count and not len(words):
            reasons[position] = "empty"
            continue
        elif len(words) and (wanted or is_text(sheet, position, words, count)):
            # What starts like a number may be one with a unit, and the user should see why not.
            example = clean(column[int(words[0])].as_py())[:20]
            reason = "text" if example[:1].isalpha() else f"text, such as {example!r}"
        else:
            reason = names_rows(sheet, position, parsed)
        if reason:
            reasons[position] = reason
            id_candidates.append(position)
        elif wanted and position not in asked:
            reasons[position] = _UNWANTED
        else:
            check_cells(sheet, position, parsed, words)
            numbers[position] = parsed

    if id_at is None and (id_at := choose_id(sheet, id_candidates)) is not None:
        note = f"took {sheet.name(id_at)!r} for the ID ({reasons.pop(id_at)}, distinct in each row)"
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
    for at, reason in reasons.items():
        # These numbers are written out again beside the features, which get decimal points.
        if reason == _UNWANTED and sheet.decimal == ",":
            text[at] = [cell.translate(_TO_DECIMAL_POINT) for cell in text[at]]
    check_rows(sheet, values, list(text.values()))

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
