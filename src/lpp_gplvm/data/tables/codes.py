"""Numbers such as −999, which stand for a missing value."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.tables.roles import abridge
from lpp_gplvm.data.tables.scaling import Floats

NO_OTHER_CODE = "none"
_CUSTOMARY = re.compile(r"-?(9+(\.9+)?|9+[678]|66+|77+|88+)")
# A survey may have codes for "refused", "does not know" and "not asked".
_MOST_CODES = 3
_ROWS_TO_KNOW_RANGE = 20
_CELLS_AT_ONCE = 100_000


def code_values(codes: Sequence[str]) -> list[float]:
    """The codes that are numbers, each also rounded as a file in single precision would hold it."""
    values = []
    for code in codes:
        with suppress(ValueError), np.errstate(over="ignore"):
            value = float(code.replace("−", "-").replace(",", "."))
            values += [value, float(np.float32(value))]
    return values


def _far_values(column: Floats) -> Iterator[float]:
    """The values at either end of a column that a wide gap separates from the rest.

    A negative whole number below positive values, or a customary code such as 99, needs less of a
    gap than other values do.
    """
    levels = np.unique(column[~np.isnan(column)])
    for inwards in (levels, levels[::-1]):
        for count in range(1, min(_MOST_CODES + 1, (len(levels) + 1) // 2)):
            value, rest = float(inwards[count - 1]), inwards[count:]
            gap, span = abs(rest[0] - value), abs(rest[-1] - rest[0])
            if value < 0 <= rest[0] and value.is_integer():
                is_far = gap > 5 * np.median(np.diff(rest))
            elif _CUSTOMARY.fullmatch(f"{value:g}") and len(column) >= _ROWS_TO_KNOW_RANGE:
                is_far = gap >= span
            else:
                is_far = gap > 10 * span and len(rest) > 2
            if is_far:
                yield from inwards[:count].tolist()


def _may_have_far_values(columns: Floats) -> NDArray[np.bool_]:
    """A quick test of many columns, which rules out most of them for `_far_values`.

    A far value is a negative whole number with nothing between it and 0, or else its gap is at
    least as wide as the rest. Then the range is at most _MOST_CODES + 1 times the widest gap.
    """
    ordered = np.sort(columns, axis=1)
    widest_gap = np.fmax.reduce(np.diff(ordered, axis=1), axis=1, initial=0.0)
    whole_range = np.fmax.reduce(ordered, axis=1) - ordered[:, 0]
    last_negative = ordered[np.arange(len(ordered)), np.sum(ordered < 0, axis=1) - 1]
    has_negative_code = (last_negative < 0) & (last_negative == np.floor(last_negative))
    # One more than needed, which leaves room for rounding.
    return np.asarray(has_negative_code | (whole_range <= (_MOST_CODES + 2) * widest_gap))


def check_codes(columns: Floats, names: list[str]) -> None:
    """Refuse a table in which some number seems to stand for a missing value.

    Such a number is repeated, lies far outside the columns that hold it, and is not an ordinary
    value of other columns. `columns` has a row for each of the table's columns.
    """
    suspects = defaultdict(list)
    size = _CELLS_AT_ONCE // columns.shape[1] + 1
    for start in range(0, len(columns), size):
        for at in start + np.flatnonzero(_may_have_far_values(columns[start : start + size])):
            for value in set(_far_values(columns[at])):
                suspects[value].append(at)
    found = {}
    for value, places in sorted(suspects.items()):
        far = np.count_nonzero(columns[places] == value)
        is_nines = f"{abs(value):g}".startswith("99")
        if far < (2 if is_nines else 3):
            continue
        holders = columns[(columns == value).any(axis=1)]
        if is_nines or value < -1 or value > 1e9:
            # A pixel's 255 is a natural end of a scale, but these values are not. So they count as
            # ordinary only in a column that has values on both sides of them.
            holders = holders[(holders < value).any(axis=1) & (holders > value).any(axis=1)]
        if far >= np.count_nonzero(holders == value) / 2:
            code = repr(value).removesuffix(".0")
            found[code] = f"{code} ({far:,} cells of {abridge([names[at] for at in places], 3)})"
    if found:
        raise ValueError(
            f"far from the other values, {' and '.join(list(found.values())[:5])} could stand for "
            f"missing; if so, set the missing option: --missing {' '.join(list(found)[:5])}. "
            f"Add --missing {NO_OTHER_CODE} to say that all other numbers are data"
        )
