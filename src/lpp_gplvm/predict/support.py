"""The values that a column can plainly take."""

from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array

_PILE_SHARE = 0.02
_PILE_ROWS = 3
_SIGN_ROWS = 10


class Support(NamedTuple):
    """Each column's bounds, infinite where it shows none.

    A column ends at an extreme on which its values pile up (at least 3 of them, and 2%), as those
    of binary columns, ratings and saturated pixels do. Otherwise, ten or more values that are all
    on one side of zero end at zero.
    """

    low: Array
    high: Array

    @classmethod
    def of(cls, rows: Array) -> "Support":
        """The bounds of rows in their own units, with NaN for gaps."""
        return cls(_floor(rows), -_floor(-rows))

    @classmethod
    def from_floor(cls, floor: float, width: int) -> "Support":
        """The same lower bound for all columns, and no upper one."""
        return cls(np.full(width, floor), np.full(width, np.inf))

    def clip(self, values: Array) -> Array:
        """Rows with each value moved to within its column's bounds."""
        return np.asarray(np.clip(values, self.low, self.high))


def _floor(rows: Array) -> Array:
    least, observed = np.fmin.reduce(rows, axis=0), (~np.isnan(rows)).sum(axis=0)
    piled = (rows == least).sum(axis=0) >= np.maximum(_PILE_ROWS, _PILE_SHARE * observed)
    return np.where(piled, least, np.where((least >= 0) & (observed >= _SIGN_ROWS), 0.0, -np.inf))
