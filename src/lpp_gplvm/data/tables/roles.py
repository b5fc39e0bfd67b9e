"""Which column is the label, which the ID, and which are features."""

import difflib
import re
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import clean
from lpp_gplvm.data.tables.sheet import Sheet

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|idx|index|row([ _.]?(no|nr|number))?|#)|.*[a-z]I[dD]")
_DATE = re.compile(r"\d+[-/. ]\w+[-/. ]\d+")
# Below this many rows, a measurement can look like a counter by chance.
_ROWS_TO_TRUST_ORDER = 10


class ColumnFinder:
    """Finds a column by its name in any letter case, or else by its position from 1."""

    def __init__(self, sheet: Sheet) -> None:
        self.names = [sheet.name(position) for position in range(len(sheet.columns))]
        self._by_folded_name: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(self.names):
            twins = self._by_folded_name[name.casefold()]
            for twin in twins:
                if self.names[twin] == name:
                    raise ValueError(
                        f"columns {twin + 1} and {position + 1} are both called {name!r}"
                    )
            twins.append(position)

    def __contains__(self, name: str) -> bool:
        return clean(name).casefold() in self._by_folded_name

    def find(self, name: str, role: str, by_position: bool = True) -> int:
        name = clean(name)
        alike = self._by_folded_name.get(name.casefold(), [])
        found = [position for position in alike if self.names[position] == name] or alike
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(repr(self.names[position]) for position in found)
            raise ValueError(f"the {role} {name!r} could be {choices}")
        if by_position and name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        close = difflib.get_close_matches(name, self.names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"it has {abridge(self.names)}"
        raise ValueError(f"it has no column {name!r} for the {role}; {hint}")


def abridge(names: list[str], most: int = 15) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def is_text(sheet: Sheet, position: int, words: NDArray[np.intp], numbers: int) -> bool:
    """Whether a column with words is text, as opposed to numbers with stray words among them."""
    if position in sheet.annotations or len(words) > 10 * numbers:
        return True
    # Names differ and start with a letter; "lost", "<5" and "(2.5)" fail one test or the other.
    cells = sheet.columns[position].take(words).unique().to_pylist()
    return bool(sum(cell.strip()[:1].isalpha() for cell in cells) > numbers)


def names_rows(sheet: Sheet, position: int, numbers: NDArray[np.float64]) -> str | None:
    """Why a column of numbers identifies its rows instead of measuring them, if it does."""
    if position in sheet.annotations:
        return "kept apart from the data in the file"
    numbers = numbers[~np.isnan(numbers)]
    if sheet.image_shape or not np.array_equal(numbers, np.round(numbers)):
        return None
    if position == 0 and sheet.is_unnamed(0):
        return "an unnamed index"
    if _ID_NAME.fullmatch(sheet.name(position)):
        return "named like an ID"
    steps = np.diff(numbers)
    if len(numbers) == len(sheet.row_numbers) >= 3 and (steps == 1).all():
        return "a row counter"
    if len(numbers) >= _ROWS_TO_TRUST_ORDER and (
        steps.min() == 1
        or steps.min() == steps.max() > 0
        or (np.ptp(numbers) == len(steps) and len(np.unique(numbers)) == len(numbers))
    ):
        return "a row counter, sorted or with gaps"
    return None


def choose_id(sheet: Sheet, candidates: list[int]) -> int | None:
    """The first column that tells all rows apart, preferring a name like "ID" to dates."""

    def rank(position: int) -> tuple[bool, bool, bool]:
        is_date = _DATE.match(clean(sheet.columns[position][0].as_py()))
        is_id = _ID_NAME.fullmatch(sheet.name(position))
        return not is_id, bool(is_date), sheet.is_unnamed(position)

    for position in sorted(candidates, key=rank):
        if len(set(sheet.text(position)) - {""}) == len(sheet.row_numbers):
            return position
    return None
