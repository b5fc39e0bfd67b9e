"""A column that describes rows, and the one rule for whether it is classes or a measurement."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MOST_WHOLE_CLASSES = 30
_MOST_FRACTIONAL_CLASSES = 20
_FEWEST_MEASURED_VALUES = 6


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
        codes, distinct = pd.factorize(column.mask(column.isin([""])))
        numbers = _numbers(distinct)
        if numbers is not None and not _are_classes(numbers, int((codes >= 0).sum())):
            return cls(name, _by_code(numbers, codes))
        names = list(map(_text, distinct))
        keys: Any = list(map(_natural_order, names)) if numbers is None else numbers
        order = sorted(range(len(names)), key=keys.__getitem__)
        return cls(name, _by_code(np.argsort(order), codes), [names[at] for at in order])


def _by_code(values: Any, codes: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(np.append(values, np.nan)[codes], dtype=float)


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _numbers(distinct: Any) -> NDArray[np.float64] | None:
    """The cells as numbers, if all of them are; a comma is a decimal mark."""
    if distinct.dtype.kind in "iuf":
        return np.asarray(distinct, dtype=float)
    try:
        return np.asarray(distinct.astype(str).str.replace(",", "."), dtype=object).astype(float)
    except ValueError:
        return None


def _are_classes(numbers: NDArray[np.float64], n_rows: int) -> bool:
    """Numbers are classes if rows share them, and they are few or count up from −1, 0 or 1."""
    count = len(numbers)
    if count >= _FEWEST_MEASURED_VALUES and count > n_rows / 2:
        return False
    if (numbers != np.floor(numbers)).any():
        return count <= _MOST_FRACTIONAL_CLASSES
    count_up = bool(abs(numbers.min()) <= 1 and np.ptp(numbers) < count)
    return count <= _MOST_WHOLE_CLASSES or count_up


def _natural_order(name: str) -> list[tuple[int, str]]:
    """Sorts "class 2" before "class 10"."""
    return [
        (len(part) if part.isdigit() else 0, part.casefold()) for part in re.split(r"(\d+)", name)
    ]
