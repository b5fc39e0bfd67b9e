"""Expected values for missing entries before there is a map, from a Gaussian around each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lpp_gplvm.gp.arrays import Array, Mask
from lpp_gplvm.gp.linear import condition, principal_axes
from lpp_gplvm.gp.threads import serial_blas
from lpp_gplvm.locality.neighbors import graph_neighbors, nearest_neighbors

TUNE = dict(k=20, share=0.03, ridge=0.03, rounds=4, power=1.0, start=4)
_RANK = 40


@dataclass(frozen=True, eq=False)
class Filler:
    """Fills gaps from complete, centred `rows`.

    A row is modelled by the mean and covariance of its neighbours, plus a little of the covariance
    of all rows. Its neighbours are found from its current fill, so the two steps alternate.
    """

    rows: Array

    @cached_property
    def _overall(self) -> tuple[Array, float]:
        """Factors of the leading covariance, and the variance per column that they leave."""
        axes, variances = principal_axes(self.rows, _RANK)
        left = float(np.mean(self.rows**2)) - variances.sum() / self.rows.shape[1]
        return axes * np.sqrt(variances)[:, None], max(left, 0.0) + 0.01

    def from_overall(self, Y: Array, gaps: Mask) -> Array:
        filled = Y.copy()
        with serial_blas():
            for i in np.flatnonzero(gaps.any(axis=1)):
                filled[i, gaps[i]] = condition(Y[i], ~gaps[i], *self._overall).mean
        return filled

    def from_neighbors(self, Y: Array, gaps: Mask, neighbors: np.ndarray) -> Array:
        filled, (overall, left) = Y.copy(), self._overall
        overall = np.sqrt(TUNE["share"]) * overall
        weights = 1 / (np.arange(neighbors.shape[1]) + 3.0) ** TUNE["power"]
        weights /= weights.sum()
        with serial_blas():
            for i in np.flatnonzero(gaps.any(axis=1)):
                near = self.rows[neighbors[i]]
                mean = weights @ near
                local = np.sqrt(weights)[:, None] * (near - mean)
                ridge = TUNE["ridge"] * np.sum(local**2) / len(mean) + left - 0.01 + 1e-4
                given = condition(Y[i] - mean, ~gaps[i], np.vstack([local, overall]), ridge)
                filled[i, gaps[i]] = mean[gaps[i]] + given.mean
        return filled

    def fill(self, Y: Array) -> Array:
        """New rows with their NaN filled, each row on its own."""
        incomplete = np.isnan(Y).any(axis=1)
        if not incomplete.any():
            return Y
        gaps = np.isnan(Y[incomplete])
        rows = self.from_overall(Y[incomplete], gaps)
        for _ in range(TUNE["rounds"]):
            neighbors = nearest_neighbors(self.rows, TUNE["k"], rows).indices
            rows = self.from_neighbors(rows, gaps, neighbors)
        filled = Y.copy()
        filled[incomplete] = rows
        return filled


def fill_training_rows(Y: Array) -> Array:
    """Centred rows with their NaN filled from one another."""
    gaps = np.isnan(Y)
    filled = np.where(gaps, 0.0, Y)
    for _ in range(TUNE["start"]):
        filled = Filler(filled).from_overall(filled, gaps)
    for _ in range(TUNE["rounds"]):
        neighbors = graph_neighbors(filled, TUNE["k"]).indices
        filled = Filler(filled).from_neighbors(filled, gaps, neighbors)
    return filled
