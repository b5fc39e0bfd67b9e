"""Expected values for missing entries before there is a map, from a Gaussian around each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask, row_dots
from lpp_gplvm.gp.linear import Conditional, principal_axes
from lpp_gplvm.gp.threads import serial_blas
from lpp_gplvm.locality.neighbors import graph_neighbors, nearest_neighbors, ranking

_CANDIDATES = 200
_NEIGHBORS = 30
_ROUNDS = 3
_RANK = 30
_OVERALL_SHARE = 0.01
_RIDGE = 0.1


@dataclass(frozen=True, eq=False)
class Filler:
    """Fills gaps from complete, centred `rows`.

    A row is modelled by the mean and covariance of its neighbours, plus a little of the covariance
    of all rows. Candidates are found from its current fill, and ranked on its observed entries
    alone, so that a wrong fill does not confirm itself.
    """

    rows: Array

    @cached_property
    def _overall(self) -> tuple[Array, float]:
        """Factors of the leading covariance, and the variance per column that they leave."""
        axes, variances = principal_axes(self.rows, _RANK)
        left = (row_dots(self.rows, self.rows).mean() - variances.sum()) / self.rows.shape[1]
        return axes * np.sqrt(variances)[:, None], max(float(left), 0.0)

    def from_overall(self, Y: Array, gaps: Mask) -> Array:
        filled, (factors, left) = Y.copy(), self._overall
        with serial_blas():
            for i in np.flatnonzero(gaps.any(axis=1)):
                filled[i, gaps[i]] = Conditional(Y[i], ~gaps[i], factors, left + 0.01).mean
        return filled

    def ranked(self, Y: Array, gaps: Mask, candidates: Indices) -> Indices:
        """Each row's candidates, nearest first on its observed entries."""
        distances = np.zeros(candidates.shape)
        for i in np.flatnonzero(gaps.any(axis=1)):
            seen = np.flatnonzero(~gaps[i])
            offsets = self.rows[candidates[i]].take(seen, axis=1) - Y[i, seen]
            distances[i] = row_dots(offsets, offsets)
        return np.take_along_axis(candidates, ranking(distances), axis=1)

    def from_neighbors(self, Y: Array, gaps: Mask, candidates: Indices) -> Array:
        filled, (overall, left) = Y.copy(), self._overall
        overall, ranked = np.sqrt(_OVERALL_SHARE) * overall, self.ranked(Y, gaps, candidates)
        weights = 1 / (np.arange(min(_NEIGHBORS, candidates.shape[1])) + 3.0)
        weights /= weights.sum()
        with serial_blas():
            for i in np.flatnonzero(gaps.any(axis=1)):
                near = self.rows[ranked[i, : len(weights)]] - Y[i]
                shift = weights @ near
                local = np.sqrt(weights)[:, None] * (near - shift)
                ridge = _RIDGE * np.sum(local**2) / len(shift) + left + 1e-4
                given = Conditional(-shift, ~gaps[i], np.vstack([local, overall]), ridge)
                filled[i, gaps[i]] += shift[gaps[i]] + given.mean
        return filled

    def fill(self, Y: Array) -> Array:
        """New rows with their NaN filled, each row on its own."""
        incomplete = np.isnan(Y).any(axis=1)
        if not incomplete.any():
            return Y
        gaps = np.isnan(Y[incomplete])
        rows = self.from_overall(Y[incomplete], gaps)
        candidates = nearest_neighbors(self.rows, _CANDIDATES, rows).indices
        filled = Y.copy()
        filled[incomplete] = self.from_neighbors(rows, gaps, candidates)
        return filled


def fill_training_rows(Y: Array) -> Array:
    """Centred rows with their NaN filled from one another."""
    gaps = np.isnan(Y)
    filled = np.where(gaps, 0.0, Y)
    for _ in range(_ROUNDS):
        filled = Filler(filled).from_overall(filled, gaps)
    candidates = graph_neighbors(filled, _CANDIDATES).indices
    for _ in range(_ROUNDS):
        filled = Filler(filled).from_neighbors(filled, gaps, candidates)
    return filled
