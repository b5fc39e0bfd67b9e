"""Which column is the label, which the ID, and which are features."""

import difflib
import re
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import clean, is_number
from lpp_gplvm.data.tables.sheet import Sheet

# These match a name's words in lower case, joined by spaces. "Atomic number" must not match.
_ID_NAME = re.compile(
    r"(.* )?(id|idx|uid|code|zip|fips|(bar|zip|post)code)|.+ (no|nr|#)|index|#|row ?names?|"
    r"(id|row|sample|specimen|subj|subject|patient|participant|person|case|obs|observation|record|"
    r"serial|run|replicate|batch|plot|site|station|user|customer)"
    r"( code)? ?(id|no|nr|num|number|index|#)?"
)
_YEAR_NAME = re.compile(r".*(year|yr|jahr|jaar|ann[eéo]|a[ñn]o|vintage|season|cohort).*")
_DATE_NAME = re.compile(r".*(date|time ?stamp)")
_DATE = re.compile(r"\d+[-/. ]\w+[-/. ]\d+")
# With fewer rows or steps than this, a measurement can look like a counter by chance.
_ENOUGH_ROWS = 10


def _words(name: str) -> str:
    """A column's name as words in lower case: "sampleID_2" becomes "sample id 2"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


class ColumnFinder:
    """Finds a column by its name in any letter case, or else by its position from 1."""

    def __init__(self, sheet: Sheet) -> None:
        self.names = sheet.names
        self._by_folded_name: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(self.names):
            for spelling in {name.casefold(), sheet.name(position).casefold()}:
                self._by_folded_name[spelling].append(position)

    def __contains__(self, name: str) -> bool:
        return clean(name).casefold() in self._by_folded_name

    def find_all(self, name: str, role: str, by_position: bool = True) -> list[int]:
        """The positions that the name fits. `role` tells an error what it was wanted for."""
        name = clean(name)
        if alike := self._by_folded_name.get(name.casefold()):
            return [position for position in alike if self.names[position] == name] or alike
        if by_position and name.isdecimal() and 1 <= int(name) <= len(self.names):
            return [int(name) - 1]
        close = difflib.get_close_matches(name, self.names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"it has {abridge(self.names) or 'none'}"
        raise ValueError(f"it has no column {name!r} for the {role}; {hint}")

    def find(self, name: str, role: str, by_position: bool = True) -> int:
        """The one position that the name fits."""
        first, *others = found = self.find_all(name, role, by_position)
        if others:
            choices = " or ".join(repr(self.names[position]) for position in found)
            raise ValueError(f"the {role} {name!r} could be {choices}")
        return first


def abridge(names: list[str], most: int = 15) -> str:
    """The first names, quoted, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def is_text(sheet: Sheet, position: int, words: NDArray[np.intp], numbers: int) -> bool:
    """Whether a column with words is text, as opposed to numbers with stray words among them."""
    if position in sheet.annotations or len(words) > 10 * numbers:
        return True
    # Real text has many different words that start with a letter. Strays among numbers are either
    # repeated, like "lost", or start with a sign, like "<5" and "(2.5)".
    cells = sheet.columns[position].take(words).unique().to_pylist()
    return bool(sum(cell.strip()[:1].isalpha() for cell in cells) > numbers)


def why_not_a_measurement(sheet: Sheet, position: int, numbers: NDArray[np.float64]) -> str | None:
    """The reason why a column of numbers only identifies or dates its rows, or None."""
    if position in sheet.annotations:
        return "kept apart from the data in the file"
    if sheet.image_shape or sheet.transposed or (np.floor(numbers) < numbers).any():
        return None
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return None
    name = _words(sheet.name(position))
    if position == 0 and sheet.is_unnamed(0):
        return "an unnamed index"
    # A column called "case" or "patient" that holds only 0 and 1 is a yes or no, and not an ID.
    if _ID_NAME.fullmatch(name) and (numbers.max() > 1 or name.endswith("id")):
        return "named like an ID"
    if _is_date(sheet, name, numbers):
        return "a year or date"
    return (
        "a row counter"
        if "age" not in name.split() and _is_row_counter(numbers, position)
        else None
    )


def _is_date(sheet: Sheet, name: str, numbers: NDArray[np.float64]) -> bool:
    if name in ("month", "day"):
        return numbers.max() <= 31 and "month" in map(_words, sheet.names)
    if _YEAR_NAME.fullmatch(name):
        return name in ("year", "yr") or bool(1700 <= np.median(numbers) <= numbers.max() <= 2100)
    if sheet.header is None and len(sheet.columns) <= 50 and len(numbers) >= _ENOUGH_ROWS:
        return bool(1900 <= numbers.min() <= numbers.max() <= 2050)
    return bool(_DATE_NAME.fullmatch(name) and np.median(numbers) > 1700)


def _is_row_counter(numbers: NDArray[np.float64], position: int) -> bool:
    """Whether whole numbers count rows: evenly, shuffled, with some left out, or in groups."""
    steps = np.diff(numbers)
    if len(numbers) < _ENOUGH_ROWS:
        return len(numbers) >= 3 and (steps == 1).all() and (position == 0 or numbers[0] <= 1)
    ones = steps == 1
    return bool(
        steps.min() == steps.max() > 0
        or (np.ptp(numbers) == len(steps) and len(np.unique(numbers)) == len(numbers))
        # A sorted measurement with this many steps of 1 would also have ties, and a counter has
        # none.
        or (steps.min() == 1 and ones.sum() >= min(_ENOUGH_ROWS, 0.8 * len(steps)))
        or (ones.mean() > 0.8 and (numbers[1:][~ones] <= 1).all())
    )


def holds_row_names(cells: list[str], first_name: str, quoted: bool) -> bool:
    """Whether the first column names the rows, when the header is one name short.

    R writes such files. Otherwise the header lacks the name of some later column.
    """
    cells = [cell for cell in cells if cell]
    if len(set(cells)) < len(cells):
        return False
    if quoted:
        return True
    name = _words(first_name)
    if _ID_NAME.fullmatch(name) or re.search("year|date|time", name):
        return False
    if all(map(is_number, cells)):
        return all(map(str.isdecimal, cells)) and cells == sorted(cells, key=int)
    return not re.search("name|gene", name)


def choose_id(sheet: Sheet, candidates: list[int]) -> int | None:
    """The first column that tells all rows apart, preferring a name like "ID" to dates."""

    def rank(position: int) -> tuple[bool, bool, bool]:
        is_date = _DATE.match(clean(sheet.columns[position][0].as_py()))
        is_id = re.fullmatch("(.* )?id|idx|index|row|#", _words(sheet.name(position)))
        return not is_id, bool(is_date), sheet.is_unnamed(position)

    for position in sorted(candidates, key=rank):
        if len(set(sheet.text(position)) - {""}) == len(sheet.row_numbers):
            return position
    return None
