"""What one cell holds: a number, a mark for a missing value, or text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# This matches a spreadsheet's errors, such as #DIV/0!, in any language.
ERROR = r"#[^\s,;|]+[!?]|#N/[AD]|#NV|Err:[0-9]+"
_MISSING = re.compile(rf"(?i)(?:|na|n/a|<na>|nan|null|none|[?.–—-]|{ERROR})")
FORMULA_START = "[=+@-]"
_SPACES = " \u00a0\u202f'’"


def _number_pattern(decimal: str, thousands: str = "") -> str:
    whole = "[0-9]+"
    if thousands:
        whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+)"
    return f"[+−-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+−-]?[0-9]+)?"


PLAIN_NUMBER = _number_pattern(".")
# The thousands marks that go with each decimal mark. While that is unknown, only spaces count.
_THOUSANDS = {".": "," + _SPACES, ",": "." + _SPACES, None: _SPACES}
_NUMBER = {
    mark: re.compile(_number_pattern(mark or ".", thousands))
    for mark, thousands in _THOUSANDS.items()
}
_ESCAPE = re.compile(f"^'(?={FORMULA_START})")
_USUAL_GAPS = pa.array(["NA", "N/A", "?", "."])
# With a decimal comma, a point marks thousands. It becomes "!" so that the quick conversion fails.
_COMMA_AS_POINT = bytes.maketrans(b",.", b".!")
_CELLS_AT_ONCE = 30_000
_NO_WORDS = np.empty(0, np.intp)

Parsed = tuple[NDArray[np.float64], NDArray[np.intp]]


def clean(cell: object) -> str:
    """The cell as trimmed text with composed accents, and without the apostrophe of `write_csv`."""
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return f"{cell:.0f}"
    text = unicodedata.normalize("NFC", str(cell)).strip().strip("\0")
    return _ESCAPE.sub("", text) if text[:1] == "'" else text


def is_number(cell: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return bool(_NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def is_word(cell: str) -> bool:
    """Whether the text is neither a number nor a mark for a missing value."""
    return not _MISSING.fullmatch(cell) and not is_number(cell)


def find_decimal_mark(cells: Iterable[str], comma_is_likely: bool) -> str | None:
    """The decimal mark that most cells need in order to be numbers, or None if no cell settles it.

    It raises ValueError if a cell such as "1,234" could then be either of two numbers.
    """
    votes = {".": 0, ",": 0}
    undecided, shows_both = None, False
    for cell in cells:
        fits = [mark for mark in votes if _NUMBER[mark].fullmatch(cell)]
        if len(fits) == 1:
            votes[fits[0]] += 1
            shows_both |= "," in cell and "." in cell
        elif fits and ("," in cell or ("." in cell and comma_is_likely)):
            undecided = cell
    mark = max(votes, key=votes.__getitem__) if any(votes.values()) else None
    # Between semicolons, codes such as 1.1 are no proof that 1,324 is in the thousands.
    doubted = mark == "." and comma_is_likely and not shows_both and "," in (undecided or "")
    if undecided and (mark is None or doubted):
        raise ValueError(
            f"the mark in {undecided!r} could stand for decimals or for thousands; "
            "set the decimal option to '.' or ','"
        )
    return mark


def plain_digits(text: pa.ChunkedArray, decimal: str | None) -> pa.ChunkedArray:
    """The cells that are numbers, with a decimal point and no thousands marks; null for others."""
    digits = pc.if_else(pc.match_substring_regex(text, f"^{_NUMBER[decimal].pattern}$"), text, None)
    digits = pc.replace_substring_regex(digits, f"[{_THOUSANDS[decimal]}]", "")
    return pc.replace_substring(pc.replace_substring(digits, "−", "-"), ",", ".")


def _plain_numbers(cells: pa.Array, decimal: str | None) -> NDArray[np.float64] | None:
    """Arrow's own quick conversion, or None if a cell is no plain number or usual gap."""
    if pa.types.is_string(cells.type):
        if pc.any(is_gap := pc.is_in(cells, _USUAL_GAPS)).as_py():
            cells = pc.if_else(is_gap, None, cells)
        if decimal == ",":
            nulls, offsets, text = cells.buffers()
            buffers = [nulls, offsets, pa.py_buffer(bytes(text).translate(_COMMA_AS_POINT))]
            cells = pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)
    try:
        return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def parse_columns(
    columns: Sequence[pa.ChunkedArray], decimal: str | None, missing: Sequence[str] = ()
) -> Iterator[Parsed]:
    """`parse_numbers` for each of these columns, which are equally long.

    Short columns are converted many at once, since a call into Arrow costs more than their cells.
    """
    for _, alike in groupby(columns, key=lambda column: column.type):
        run = list(alike)
        size = _CELLS_AT_ONCE // (len(run[0]) + 1) + 1
        for batch in (run[start : start + size] for start in range(0, len(run), size)):
            numbers = None
            if len(batch) > 1:
                chunks = [chunk for column in batch for chunk in column.chunks]
                cells = pa.chunked_array(chunks, batch[0].type).combine_chunks()
                numbers = _plain_numbers(cells, decimal)
            if numbers is None:
                yield from (parse_numbers(column, decimal, missing) for column in batch)
            else:
                yield from ((row, _NO_WORDS) for row in numbers.reshape(len(batch), -1))


def parse_numbers(
    column: pa.ChunkedArray, decimal: str | None, missing: Sequence[str] = ()
) -> Parsed:
    """The column's numbers, with NaN elsewhere, and the positions of the cells that hold words.

    Marks for a missing value, which include those in `missing`, do not count as words.
    """
    if (plain := _plain_numbers(column.combine_chunks(), decimal)) is not None:
        return plain, _NO_WORDS

    text = pc.utf8_trim_whitespace(column.fill_null(""))
    numbers = plain_digits(text, decimal).cast(pa.float64()).to_numpy()
    others = np.flatnonzero(np.isnan(numbers))
    gap = "|".join([_MISSING.pattern, *map(re.escape, missing)])
    return numbers, others[~pc.match_substring_regex(text.take(others), f"^(?:{gap})$").to_numpy()]
