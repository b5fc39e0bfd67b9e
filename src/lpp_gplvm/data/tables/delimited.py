"""CSV, TSV and other delimited text, parsed by Arrow."""

import csv
import io
import re
from collections import Counter
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from pandas.io.common import get_handle

from lpp_gplvm.data.tables.cells import ERROR, clean, is_number
from lpp_gplvm.data.tables.layout import SAMPLE_ROWS, find_layout
from lpp_gplvm.data.tables.roles import holds_row_names
from lpp_gplvm.data.tables.sheet import MAX_BYTES, Options, Sheet, check_bytes, check_shape, parsing

# On a tie the earlier one wins: "1,5;2,5" holds two numbers whichever way it is split.
_SEPARATORS = ("\t", ";", ",", "|", " ")
_SAMPLE_CHARACTERS = 20_000
# A line that starts with "#12", "#N/A" or "#," is a row of the table, and not a comment.
_COMMENT = rf"(?!#\w*\d|#[,;|\t]|{ERROR})(?: +# |[#!]|%[% ]).*"


def _read_text(path: Path, encoding: str) -> str:
    with parsing("one table"), get_handle(path, "rb", compression="infer", is_text=False) as file:
        content = file.handle.read(MAX_BYTES + 1)
    check_bytes(len(content))
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    except UnicodeError as error:
        raise ValueError(
            f"it is not {encoding} text; save it as CSV UTF-8, "
            "or set the encoding option, for instance to cp1252 or utf-16"
        ) from error
    except LookupError as error:
        raise ValueError(f"there is no text encoding called {encoding!r}") from error


def read_delimited(path: Path, options: Options) -> Sheet:
    """Find the separator, header and decimal mark in the first lines, then parse the whole body."""
    text = _read_text(path, options.encoding)
    comments = re.findall(rf"\A(?:(?:{_COMMENT})?\n)*", text)[0]
    text, rows_above = text[len(comments) :], comments.count("\n")
    lines = _first_lines(text)
    separator = _choose_separator(lines, options.decimal)
    if separator == " ":
        text = _single_spaced(text)
        lines = _first_lines(text)

    records = csv.reader(lines, delimiter=separator)
    rows: list[list[str]] = [[]] * rows_above
    line_ends = [0] * (rows_above + 1)
    for record in records:
        rows.append([cell.strip() for cell in record])
        line_ends.append(records.line_num)
    widths = Counter(len(row) for row in reversed(rows) if any(row))
    width = max(widths, key=widths.__getitem__, default=0)
    check_shape(text.count("\n"), width)
    layout = find_layout(rows, width, options, _commented_names(comments, separator, width))
    decimal = layout.decimal_mark(rows, options, comma_is_likely=separator == ";")

    body = text[sum(map(len, lines[: line_ends[min(layout.body_start, len(rows))]])) :].encode()
    columns, skipped = _parse(body, separator, width, layout.body_start)
    numbers = layout.body_start + 1 + np.arange(len(columns[0]) + len(skipped))
    header = layout.header and [clean(name) for name in layout.header]
    sheet = Sheet(header, columns, np.setdiff1d(numbers, skipped), decimal, layout.notes)
    if b'"' in body and len(numbers) < body.count(b"\n") + (not body.endswith(b"\n")):
        _check_quotes(body.decode(), separator, layout.body_start)
    elif re.search(rb"\n[\n#]", body) or body[:1] in b"\n#":
        every = zip(numbers, body.decode().split("\n"), strict=False)
        ignored = [number for number, line in every if _is_blank_or_comment(line, separator)]
        sheet = sheet.without_rows(np.isin(sheet.row_numbers, ignored))

    if header and len(header) < width:
        is_settled = options.expected_names & {"1", "column 1"}
        if not is_settled and not holds_row_names(sheet.text(0), header[0], body[:1] == b'"'):
            raise ValueError(
                f"the header has {len(header)} names for {width} columns; add the missing one or, "
                "if the first column names the rows, set the ID option to 1"
            )
        header.insert(0, "")
        sheet.notes.append("the header is one name short, so the first column names the rows")
    return sheet


def _is_blank_or_comment(line: str, separator: str) -> bool:
    """Whether a line is empty, or a comment that happens to have a cell for each column."""
    return not line or (line[:2] == "# " and not _count_numbers([line], separator))


def _commented_names(comments: str, separator: str, width: int) -> list[str]:
    """The words of the last comment, if it has one for each column and so may be the header."""
    line = re.sub("^# +", "", comments.rstrip("\n").rpartition("\n")[2]).strip(" ")
    ways = next(csv.reader([line], delimiter=separator)), re.split(r"[,;\s]+", line)
    return next((names for names in ways if len(names) == width > 2 * names.count("")), [])


def _single_spaced(text: str) -> str:
    """The text with runs of spaces and tabs outside quotes as one space, and lines trimmed."""
    parts = re.split(r'("[^"\n]*")', text)
    parts[::2] = [re.sub("  +", " ", part.replace("\t", " ")) for part in parts[::2]]
    return "".join(parts).replace("\n ", "\n").replace(" \n", "\n").strip(" ")


def _check_quotes(body: str, separator: str, rows_above: int) -> None:
    """Refuse a quote that is never closed. Arrow would let it swallow the rows below."""
    row = rows_above + 1
    try:
        for _ in csv.reader(io.StringIO(body), delimiter=separator, strict=True):
            row += 1
    except csv.Error as error:
        raise ValueError(f'row {row} opens a quote (") that does not close its cell') from error


def _first_lines(text: str) -> list[str]:
    return [line[0] for line in islice(re.finditer(".*\n?", text), SAMPLE_ROWS)]


def _choose_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that splits the lines into the most numbers."""
    sample = [line.strip(" \n") for line in lines if line.strip() and not re.match(_COMMENT, line)]
    separator = max(_SEPARATORS, key=lambda candidate: _count_numbers(sample[-10:], candidate))
    if separator == "\t" and _tabs_are_spaces(sample):
        return " "
    below = filter(None, map(str.strip, lines[1:]))
    if separator == "," and "," not in lines[0] and all(map(is_number, below)):
        if decimal is None:
            raise ValueError(
                "it could be one column with decimal commas, or two columns; "
                "set the decimal option to ',' or '.'"
            )
        return ";" if decimal == "," else ","
    return separator


def _split(line: str, separator: str) -> list[str]:
    line = _single_spaced(line) if separator == " " else line
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _count_numbers(lines: list[str], separator: str) -> int:
    """How many numbers the lines hold under this separator, in rows of the usual width."""
    numbers: Counter[int] = Counter()
    for line in (line[:_SAMPLE_CHARACTERS] for line in lines):
        # A line with any other separator is not split at spaces, which then belong to its cells.
        if separator != " " or not re.search("[,;|\t]", re.sub('"[^"]*"', "", line)):
            row = _split(line, separator)
            numbers[len(row)] += sum(is_number(cell.strip()) for cell in row)
    return max(numbers.values(), default=0)


def _tabs_are_spaces(lines: list[str]) -> bool:
    """Whether the tabs only pad columns that are separated by any white space.

    That is so if white space gives rows of equal width, while tabs alone give unequal rows or leave
    several numbers in one cell.
    """
    if not any("\t" in line for line in lines):
        return False
    width = len(_split(lines[-1], " "))
    even = list(takewhile(lambda line: len(_split(line, " ")) == width, reversed(lines)))
    if any("\t" in line for line in lines[: -len(even)]):
        return False
    # A title may happen to have a word for each column.
    if len(even) > 1 and not any(map(is_number, even[-2].split())):
        even.pop()
    cells = (cell.strip() for line in even[:10] for cell in line.split("\t")[:100])
    joined = any(sum(map(is_number, cell.split())) > 1 and not is_number(cell) for cell in cells)
    return joined or len({line.count("\t") for line in even}) > 1


def _parse(
    body: bytes, separator: str, width: int, rows_above: int
) -> tuple[list[pa.ChunkedArray], list[int]]:
    """The body's columns as strings, and the numbers of the blank rows and comments left out."""
    if not body.strip():
        raise ValueError("it has no rows of data")
    blank_rows, ragged_rows = [], []

    def skip_or_refuse(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f" \t{separator}") and not re.match(_COMMENT, row.text):
            ragged_rows.append(row)
            return "error"
        blank_rows.append(rows_above + row.number)
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO(body),
            # Arrow can give the number of a bad row only when it reads without threads.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 26),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_or_refuse,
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
