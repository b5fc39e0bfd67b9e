"""CSV, TSV and other delimited text, parsed by Arrow."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from lpp_gplvm.data.tables.cells import clean, is_number
from lpp_gplvm.data.tables.layout import SAMPLE_ROWS, find_layout
from lpp_gplvm.data.tables.sheet import Options, Sheet, check_shape

# On a tie the earlier one wins: "1,5;2,5" holds two numbers whichever way it is split.
_SEPARATORS = ("\t", ";", ",", "|", " ")
_SAMPLE_CHARACTERS = 20_000


def read_delimited(path: Path, options: Options) -> Sheet:
    try:
        text = path.read_text(options.encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise ValueError(
            f"it is not {options.encoding} text; save it as CSV UTF-8, "
            "or set the encoding option, for instance to cp1252 or utf-16"
        ) from error
    except LookupError as error:
        raise ValueError(f"there is no text encoding called {options.encoding!r}") from error

    lines = _first_lines(text)
    separator = _choose_separator(lines, options.decimal)
    if separator == " ":
        text = re.sub(" +", " ", re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text).replace("\t", " "))
        lines = _first_lines(text)

    records = csv.reader(lines, delimiter=separator)
    rows, line_ends = [], [0]
    for record in records:
        rows.append(record)
        line_ends.append(records.line_num)
    widths = Counter(len(row) for row in reversed(rows) if any(map(str.strip, row)))
    width = max(widths, key=widths.__getitem__, default=0)
    check_shape(text.count("\n"), width)
    rows = [[cell.strip() for cell in row] for row in rows]
    layout = find_layout(rows, width, options)
    decimal = layout.decimal_mark(rows, options, comma_is_likely=separator == ";")

    body = text[sum(map(len, lines[: line_ends[layout.body_start]])) :].encode()
    columns, blank_rows = _parse(body, separator, width, layout.body_start)
    count = len(columns[0]) + len(blank_rows)
    if b'"' in body and count < body.count(b"\n") + (not body.endswith(b"\n")):
        _check_quotes(body.decode(), separator, layout.body_start)
    row_numbers = np.setdiff1d(layout.body_start + 1 + np.arange(count), blank_rows)
    header = layout.header and [clean(name) for name in layout.header]
    return Sheet(header, columns, row_numbers, decimal, layout.notes)


def _check_quotes(body: str, separator: str, rows_above: int) -> None:
    """Arrow lets a quote that is never closed swallow the rows below it."""
    row = rows_above + 1
    try:
        for _ in csv.reader(io.StringIO(body), delimiter=separator, strict=True):
            row += 1
    except csv.Error as error:
        raise ValueError(f'row {row} opens a quote (") that does not close its cell') from error


def _first_lines(text: str) -> list[str]:
    return [line[0] for line in islice(re.finditer(".*\n?", text), SAMPLE_ROWS)]


def _choose_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that lays bare the most numbers."""
    separator = max(_SEPARATORS, key=lambda candidate: _count_numbers(lines, candidate))
    below = filter(None, map(str.strip, lines[1:]))
    if separator == "," and "," not in lines[0] and all(map(is_number, below)):
        if decimal is None:
            raise ValueError(
                "it could be one column with decimal commas, or two columns; "
                "set the decimal option to ',' or '.'"
            )
        return ";" if decimal == "," else ","
    return separator


def _count_numbers(lines: list[str], separator: str) -> int:
    """How many numbers the last lines hold under this separator, in rows of the usual width."""
    last = [line[:_SAMPLE_CHARACTERS].strip(" \n") for line in lines if line.strip()][-10:]
    if separator == " ":
        # Spaces also follow other separators, and stand in the text of tab-separated files.
        rivals = r"[^\d\s.eE+-]" if any("\t" in line for line in last) else "[,;|]"
        rows = [line.split() for line in last if not re.search(rivals, line)]
    else:
        rows = list(csv.reader(last, delimiter=separator, skipinitialspace=True))
    numbers: Counter[int] = Counter()
    for row in rows:
        numbers[len(row)] += sum(is_number(cell.strip()) for cell in row)
    return max(numbers.values(), default=0)


def _parse(
    body: bytes, separator: str, width: int, rows_above: int
) -> tuple[list[pa.ChunkedArray], list[int]]:
    """The body's columns as strings, and the numbers of the blank rows that were left out."""
    if not body.strip():
        raise ValueError("it has no rows of data")
    blank_rows, ragged_rows = [], []

    def sort_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f" \t{separator}"):
            ragged_rows.append(row)
            return "error"
        blank_rows.append(rows_above + row.number)
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO(body),
            # Only the serial reader knows row numbers.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 26),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=sort_ragged_row,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid as error:
        if not ragged_rows:
            raise
        row = ragged_rows[0]
        raise ValueError(
            f"row {rows_above + row.number} has {row.actual_columns} cells, "
            f"but the table has {width} columns: {row.text[:60]!r}"
        ) from error
    return table.columns, blank_rows
