"""A column that describes rows, and the one rule for whether it is classes or a measurement."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import PLAIN_NUMBER

_MOST_NUMERIC_CLASSES = 20
_FEWEST_MEASURED_VALUES = 6
_LEAST_SHARE_OF_NUMBERING = 0.8
# A code such as 007 is no number, and 1,200 could be either of two.
_CODE, _THOUSANDS = r"0[0-9]+", r"[+-]?[1-9][0-9]{0,2},[0-9]{3}"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9].*)?"


@dataclass(frozen=True, eq=False)
class Annotation:
    """Each row's measurement, or its position among `classes`; NaN for a row with neither."""

    name: str
    values: NDArray[np.float64]
    classes: list[str] | None = None

    @classmethod
    def of(cls, name: str, cells: Any) -> "Annotation":
        """Read one cell for each row. A pandas Categorical is always classes, in its own order."""
        column = pd.Series(cells)
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.remove_unused_categories()
            codes, distinct = column.cat.codes.to_numpy(), column.cat.categories
            return cls(name, _by_code(np.arange(len(distinct)), codes), list(map(_text, distinct)))
        codes, distinct = pd.factorize(column.mask(column.eq("").fillna(False)))
        numbers, unit = _numbers(distinct)
        if numbers is not None and not _are_classes(numbers, int((codes >= 0).sum())):
            return cls(name + unit, _by_code(numbers, codes))
        names = list(map(_text, distinct))
        keys: Any = list(map(_natural_order, names)) if numbers is None else numbers
        order = sorted(range(len(names)), key=keys.__getitem__)
        return cls(name, _by_code(np.argsort(order), codes), [names[at] for at in order])

    @property
    def codes(self) -> NDArray[np.intp]:
        """Each row's position among the classes. A row with none gets the one after the last."""
        assert self.classes is not None
        return np.nan_to_num(self.values, nan=len(self.classes)).astype(np.intp)


def _by_code(values: Any, codes: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(np.append(values, np.nan)[codes], dtype=float)


def _text(cell: object) -> str:
    if isinstance(cell, pd.Timestamp):
        return str(cell).removesuffix(" 00:00:00")
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _numbers(distinct: pd.Index) -> tuple[NDArray[np.float64] | None, str]:
    """The cells as numbers, if all are numbers, dates or durations, and any unit that this adds."""
    if distinct.dtype.kind in "iuf" or not len(distinct):
        return np.asarray(distinct, dtype=float), ""
    if distinct.dtype.kind == "m":
        return np.asarray(distinct / pd.Timedelta(days=1)), " (days)"
    texts = distinct.astype(str).str.strip()
    if texts.str.fullmatch(_DATE).all():
        dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
        days = dates.day_of_year - 1 + (dates - dates.normalize()) / pd.Timedelta(days=1)
        years = np.asarray(dates.year + days / (365 + dates.is_leap_year))
        return (None, "") if dates.hasnans else (years, " (year)")
    plain, commas = texts.str.replace(",", "."), texts[texts.str.contains(",")]
    is_ambiguous = len(commas) > 0 and commas.str.fullmatch(_THOUSANDS).all()
    if (
        is_ambiguous
        or texts.str.fullmatch(_CODE).any()
        or not plain.str.fullmatch(PLAIN_NUMBER).all()
    ):
        return None, ""
    return np.asarray(plain.str.replace("−", "-"), dtype=object).astype(float), ""


def _are_classes(numbers: NDArray[np.float64], n_rows: int) -> bool:
    """Numbers are classes if rows share them, and they are few or count up from −1, 0 or 1."""
    count = len(numbers)
    if count >= _FEWEST_MEASURED_VALUES and count > n_rows / 2:
        return False
    if count <= _MOST_NUMERIC_CLASSES:
        return True
    are_whole = (numbers == np.floor(numbers)).all()
    have_few_gaps = count >= _LEAST_SHARE_OF_NUMBERING * (np.ptp(numbers) + 1)
    return bool(are_whole and abs(numbers.min()) <= 1 and have_few_gaps)


def _natural_order(name: str) -> list[float | str]:
    """Sorts "class 2" before "class 10", and "0.25" before "0.3"."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name)
    return [float(part) if at % 2 else part.casefold() for at, part in enumerate(parts)]
