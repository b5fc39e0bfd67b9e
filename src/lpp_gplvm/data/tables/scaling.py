"""Centring and scaling of a table's columns, fitted once and stored with the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.locality.far_values import far_limit

Floats = NDArray[np.float64]

_COMPONENT = re.compile(r"(?i)(.*[\W_])?(pca?|principal[\W_]?comp(onent)?|harmony)[\W_]*(\d+)")


def principal_components(values: Floats, names: Sequence[str]) -> list[int]:
    """The columns that plainly are principal component scores, and so should share one scale.

    Either they are called PC1, PC2, …, or they are centred, uncorrelated and in order of falling
    variance. Their means and correlations must be next to nothing beside the standard error,
    1/√rows. With eight or more columns the order is no chance, so those may then be as large as
    they would be in a sample of the rows.
    """
    named = {
        at: int(match[4]) for at, name in enumerate(names) if (match := _COMPONENT.fullmatch(name))
    }
    if len(named) > 1 and min(named.values()) <= 1 and (values[:, list(named)] < 0).any():
        return list(named)
    mean, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    error = 1 / np.sqrt(len(values))
    centred = np.flatnonzero(np.abs(mean) < 4 * error * spread)
    if len(centred) < 2 or spread[centred[0]] < 1.1 * spread[centred[-1]]:
        return []
    order = np.corrcoef(np.argsort(-spread[centred]), np.arange(len(centred)))[0, 1]
    first = centred[:100]
    scores = np.nan_to_num(values[:, first] / spread[first])
    products = (scores.T @ scores / len(values))[np.triu_indices(len(first), 1)]
    largest = np.sqrt(max(np.mean(products**2), np.mean(scores.mean(axis=0) ** 2)))
    return (
        centred.tolist()
        if order > 0.9 and largest < (2 if len(first) >= 8 else 0.05) * error
        else []
    )


def _without_far_values(values: NDArray[Any]) -> Floats:
    """The values, with NaN for those that lie far from their column's median.

    One mistyped cell would otherwise set its column's scale, and shrink the rest of it to nothing.
    """
    distances = np.abs(values - np.nanmedian(values, axis=0))
    return np.where(distances > far_limit(distances), np.nan, values)


def _moments(values: NDArray[Any], without_far: bool) -> tuple[Floats, Floats]:
    """Each column's mean and variance, ignoring gaps and, if asked, far values."""
    empty = np.isnan(values).all(axis=0)
    if empty.any():
        raise ValueError(f"feature {empty.argmax() + 1} has no value in any training row")
    if without_far:
        values = _without_far_values(values)
    variance = np.nanvar(values, axis=0, dtype=np.float64)
    # A constant column's variance is rounding error, which must not be blown up to 1.
    variance[np.nanmin(values, axis=0) == np.nanmax(values, axis=0)] = 0.0
    return np.asarray(np.nanmean(values, axis=0, dtype=np.float64)), variance


def _sparse_moments(values: Any) -> tuple[Floats, Floats]:
    from sklearn.utils.sparsefuncs import mean_variance_axis

    mean, variance = mean_variance_axis(values, axis=0)
    return mean, np.where(variance > (1e-12 * mean) ** 2, variance, 0.0)


@dataclass(frozen=True)
class ColumnScaling:
    """The map y ↦ (y − offset) / scale, column by column."""

    mode: str
    offset: Floats
    scale: Floats

    @classmethod
    def fit(cls, values: Any, mode: str, together: Sequence[int] = ()) -> Self:
        """Give every column unit variance ("columns"), or only their mean variance ("global").

        The columns in `together` share one scale in either mode.
        """
        if mode not in ("columns", "global"):
            raise ValueError(f"scale must be 'columns' or 'global', not {mode!r}")
        if not isinstance(values, np.ndarray):
            offset, variance = _sparse_moments(values)
        else:
            offset, variance = _moments(values, without_far=mode == "columns")
        if mode == "global":
            variance[:] = variance.mean()
        elif together:
            variance[list(together)] = variance[list(together)].mean()
        return cls(mode, offset, np.sqrt(np.where(variance > 0, variance, 1.0)))

    def apply(self, values: Any) -> Any:
        """Scale rows. Sparse ones are not centred, which would fill them and change no distance."""
        if not isinstance(values, np.ndarray):
            return values.multiply(1 / self.scale).tocsr()
        return np.asarray((values - self.offset) / self.scale)

    def invert(self, values: NDArray[Any]) -> Floats:
        """Bring scaled dense rows back to their own units."""
        return np.asarray(values * self.scale + self.offset)
