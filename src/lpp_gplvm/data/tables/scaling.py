"""Centring and scaling of a table's columns, fitted once and stored with the model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_FAR = 10.0


def _without_far_values(values: NDArray[Any]) -> Floats:
    """NaN for what is 10 times further from its column's median than the 99th percentile is.

    One mistyped cell would otherwise set its column's scale, and so silence the column. Values at
    the median do not count, or a column of mostly zeros would have no spread.
    """
    distances = np.abs(values - np.nanmedian(values, axis=0))
    zeros, others = np.sum(distances == 0, axis=0), np.sum(distances > 0, axis=0)
    ranks = zeros + 99 * (others - 1) // 100
    typical = np.take_along_axis(np.sort(distances, axis=0), ranks[None], axis=0)
    return np.where(distances > _FAR * typical, np.nan, values)


@dataclass(frozen=True)
class ColumnScaling:
    """The map y ↦ (y − offset) / scale, column by column."""

    mode: str
    offset: Floats
    scale: Floats

    @classmethod
    def fit(cls, values: NDArray[Any], mode: str) -> Self:
        """Give every column unit variance ("columns"), or only their mean variance ("global")."""
        if mode not in ("columns", "global"):
            raise ValueError(f"scale must be 'columns' or 'global', not {mode!r}")
        empty = np.isnan(values).all(axis=0)
        if empty.any():
            raise ValueError(f"feature {empty.argmax() + 1} has no value in any training row")
        if mode == "columns":
            values = _without_far_values(values)
        offset = np.asarray(np.nanmean(values, axis=0, dtype=np.float64))
        variance = np.nanvar(values, axis=0, dtype=np.float64)
        # A constant column's variance is rounding error, which must not be blown up to 1.
        variance[np.nanmin(values, axis=0) == np.nanmax(values, axis=0)] = 0.0
        if mode == "global":
            variance[:] = variance.mean()
        return cls(mode, offset, np.sqrt(np.where(variance > 0, variance, 1.0)))

    def apply(self, values: NDArray[Any]) -> Floats:
        return np.asarray((values - self.offset) / self.scale)

    def invert(self, values: NDArray[Any]) -> Floats:
        return np.asarray(values * self.scale + self.offset)
