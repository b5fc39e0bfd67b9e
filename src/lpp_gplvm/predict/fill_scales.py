"""The two scales on which gaps are filled: standard values, and normal scores."""

import numpy as np
from scipy.special import ndtr, ndtri

from lpp_gplvm.gp.arrays import Array, Indices, Mask
from lpp_gplvm.gp.compiled import compiled

_TAIL = 0.02  # This share of a column's values lies on either side of its bulk.
# A value is far if it lies over this many bulk widths from the middle. No count falls exactly here.
_FENCE = 2.5001
_BEND = 0.5  # Past the fence, the scale turns logarithmic within about this many widths.
# Normal scores are interpolated between the quantiles at these levels.
_LEVELS = np.r_[0.0, ndtr(np.linspace(-3, 3, 31)), 1.0]
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


def _quantiles(ordered: Array, levels: Array) -> Array:
    """Observed values at `levels` of each sorted column, rounding towards the median."""
    last = (~np.isnan(ordered)).sum(axis=0) - 1
    places = levels[:, None] * last
    inward = np.where(levels[:, None] < 0.5, np.ceil(places), np.floor(places))
    return np.take_along_axis(ordered, inward.astype(np.intp), axis=0)


def _bent(offsets: Array) -> Array:
    """The offsets as they are within the fence, and on a logarithmic scale beyond it."""
    inside = np.clip(offsets, -_FENCE, _FENCE)
    return np.asarray(inside + _BEND * np.arcsinh((offsets - inside) / _BEND))


class Standard:
    """Columns at mean 0 and variance 1, with far outliers on a logarithmic scale.

    A column's bulk spans the central 96% of its values and of its distinct values, so that a pile
    of zeros does not shrink it. A value is far if it lies twice that width beyond. The scale can be
    undone, so an outlier keeps its value.
    """

    def __init__(self, rows: Array) -> None:
        ordered, levels = np.sort(rows, axis=0), np.array([0, _TAIL, 1 - _TAIL, 1])
        least, low, high, most = _quantiles(ordered, levels)
        ordered[1:][ordered[1:] == ordered[:-1]] = np.nan
        distinct = _quantiles(np.sort(ordered, axis=0), levels)
        low, high = np.minimum(low, distinct[1]), np.maximum(high, distinct[2])
        self._middle, self._width = (low + high) / 2, np.where(high > low, high - low, most - least)
        inside = np.clip((rows - self._middle) / self._width, -_FENCE, _FENCE)
        self._mean, self._spread = np.nanmean(inside, axis=0), np.nanstd(inside, axis=0)
        # Past every value seen, the scale is straight again, lest an error grow exponentially.
        ends = (np.array([least, most]) - self._middle) / self._width
        self._ends = np.minimum(ends[0], -_FENCE), np.maximum(ends[1], _FENCE)

    def strays(self, rows: Array) -> Mask:
        """The far values that no other far value in their row bears out."""
        far = np.abs(rows - self._middle) > _FENCE * self._width
        return np.asarray(far & (far.sum(axis=1, keepdims=True) == 1))

    def of(self, rows: Array) -> Array:
        """The standard values, rounded so that the columns' units cannot decide a tie."""
        bent = _bent((rows - self._middle) / self._width)
        return np.asarray(np.rint((bent - self._mean) / self._spread * 2**20) / 2**20)

    def undo(self, values: Array) -> Array:
        """Standard values back in the columns' own units."""
        bent = values * self._spread + self._mean
        inside, seen = np.clip(bent, -_FENCE, _FENCE), np.clip(bent, *map(_bent, self._ends))
        offsets = inside + _BEND * np.sinh((seen - inside) / _BEND) + bent - seen
        return np.asarray(offsets * self._width + self._middle)


@compiled
def _interpolate(x: float, xs: Array, ys: Array) -> float:
    """`np.interp` for a few ascending `xs`, in a form that numba compiles quickly."""
    above = 0
    for j in range(len(xs)):
        above += xs[j] < x
    if above == 0 or above == len(xs):
        return float(ys[min(above, len(xs) - 1)])
    share = (x - xs[above - 1]) / (xs[above] - xs[above - 1])
    return float(ys[above - 1] + share * (ys[above] - ys[above - 1]))


@compiled
def _score(rows: Array, values: Array, scores: Array) -> None:
    for row in rows:
        for d in range(len(row)):
            if not np.isnan(row[d]):
                row[d] = _interpolate(row[d], values[d], scores[d])


@compiled
def _moments(normals: Array, columns: Indices, values: Array, scores: Array) -> None:
    """Turn each score's mean and deviation into its value's, by Gauss–Hermite quadrature."""
    for i in range(len(columns)):
        d, first, second = columns[i], 0.0, 0.0
        for q in range(len(_NODES)):
            value = _interpolate(normals[0, i] + normals[1, i] * _NODES[q], scores[d], values[d])
            first += _WEIGHTS[q] / np.sqrt(2 * np.pi) * value
            second += _WEIGHTS[q] / np.sqrt(2 * np.pi) * value * value
        normals[0, i], normals[1, i] = first, np.sqrt(max(second - first * first, 0.0))


class Scores:
    """Each value as the normal quantile of its mid-rank, at unit variance in each column."""

    def __init__(self, rows: Array) -> None:
        ordered = np.sort(rows, axis=0)
        # In a column of very few values, the quantiles on either side of the median can cross.
        self._values = np.ascontiguousarray(np.sort(_quantiles(ordered, _LEVELS), axis=0).T)
        self._scores = np.empty(self._values.shape)
        for d, (column, knots) in enumerate(zip(ordered.T, self._values, strict=True)):
            ranks = np.searchsorted(column, knots) + np.searchsorted(column, knots, side="right")
            self._scores[d] = ndtri(ranks / (2 * np.searchsorted(column, np.inf)))
        spread = np.nanstd(self.of(rows), axis=0)
        self._scores /= np.where(spread > 1e-9, spread, 1.0)[:, None]

    def of(self, rows: Array) -> Array:
        _score(scored := rows.copy(), self._values, self._scores)
        return scored

    def moments(self, normals: Array, wanted: Mask) -> Array:
        """The `wanted` values' means and deviations, from those of their scores."""
        found, columns = normals[:, wanted].copy(order="C"), np.nonzero(wanted)[1].copy()
        _moments(found, columns, self._values, self._scores)
        return found
