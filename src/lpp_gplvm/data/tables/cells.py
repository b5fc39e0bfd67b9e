"""What one cell holds: a number, a mark for a missing value, or text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# A spreadsheet's errors, such as #DIV/0!, in whichever language.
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
# By decimal mark. While that is unknown, "1,234" could be either of two numbers, so it is neither.
_THOUSANDS = {".": "," + _SPACES, ",": "." + _SPACES, None: _SPACES}
_NUMBER = {
    mark: re.compile(_number_pattern(mark or ".", thousands))
    for mark, thousands in _THOUSANDS.items()
}
_ESCAPE = re.compile(f"^'(?={FORMULA_START})")


def clean(cell: object) -> str:
    """The cell as text: trimmed, accents composed, and without the writer's apostrophe."""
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
    return not _MISSING.fullmatch(cell) and not is_number(cell)


def find_decimal_mark(cells: Iterable[str], comma_is_likely: bool) -> str | None:
    """The mark that most cells demand, or None if none does."""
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
    """Numbers with all their digits, a decimal point and no thousands marks; null elsewhere."""
    digits = pc.if_else(pc.match_substring_regex(text, f"^{_NUMBER[decimal].pattern}$"), text, None)
    digits = pc.replace_substring_regex(digits, f"[{_THOUSANDS[decimal]}]", "")
    return pc.replace_substring(pc.replace_substring(digits, "−", "-"), ",", ".")


def parse_numbers(
    column: pa.ChunkedArray, decimal: str | None, missing: Sequence[str] = ()
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The column's numbers, with NaN elsewhere, and the positions of its words but `missing`."""
    plain = column
    if pa.types.is_string(column.type):
        # The usual marks must not cost the quick conversion.
        plain = pc.if_else(pc.is_in(column, pa.array(["NA", "N/A", "?", "."])), None, column)
        if decimal == ",":
            # Here a point marks thousands, so it must make the quick conversion fail.
            plain = pc.replace_substring(pc.replace_substring(plain, ".", "!"), ",", ".")
    with suppress(pa.ArrowInvalid):
        return plain.cast(pa.float64(), safe=False).to_numpy(), np.empty(0, np.intp)

    text = pc.utf8_trim_whitespace(column.fill_null(""))
    numbers = plain_digits(text, decimal).cast(pa.float64()).to_numpy()
    others = np.flatnonzero(np.isnan(numbers))
    gap = "|".join([_MISSING.pattern, *map(re.escape, missing)])
    return numbers, others[~pc.match_substring_regex(text.take(others), f"^(?:{gap})$").to_numpy()]
