"""Expected values for missing entries before there is a map, from a Gaussian around each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, row_dots
from lpp_gplvm.gp.conditional import conditioned
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.locality.neighbors import graph_neighbors, nearest_neighbors, reranked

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

    def from_overall(self, Y: Array) -> Array:
        factors, left = self._overall
        return conditioned(Y, lambda rows: (0.0, factors, left + 0.01))[0]

    def from_neighbors(self, Y: Array, candidates: Indices) -> Array:
        (overall, left), near = self._overall, reranked(self.rows, Y, candidates)[:, :_NEIGHBORS]
        weights = 1 / (np.arange(near.shape[1]) + 3.0)
        weights /= weights.sum()

        def gaussians(rows: Indices) -> tuple[Array, Array, Array]:
            centres, local = scatter(self.rows[near[rows]], weights)
            ridges = _RIDGE * np.einsum("ikd,ikd->i", local, local) / Y.shape[1] + left + 1e-4
            return centres, with_shared(local, np.sqrt(_OVERALL_SHARE) * overall), ridges

        return conditioned(Y, gaussians)[0]

    def fill(self, Y: Array) -> Array:
        """New rows with their NaN filled, each row on its own."""
        incomplete = np.isnan(Y).any(axis=1)
        if not incomplete.any():
            return Y
        rows, filled = Y[incomplete], Y.copy()
        candidates = nearest_neighbors(self.rows, _CANDIDATES, self.from_overall(rows)).indices
        filled[incomplete] = self.from_neighbors(rows, candidates)
        return filled


def scatter(groups: Array, weights: Array, centres: Array | None = None) -> tuple[Array, Array]:
    """Each group's centre, by default its weighted mean, and factors of its scatter about that.

    `groups` (n × k × D) is overwritten.
    """
    centres = np.einsum("k,ikd->id", weights, groups) if centres is None else centres
    groups -= centres[:, None, :]
    groups *= np.sqrt(weights)[:, None]
    return centres, groups


def with_shared(local: Array, shared: Array) -> Array:
    """Each row's own factors, followed by those that all rows share."""
    return np.concatenate([local, np.broadcast_to(shared, (len(local), *shared.shape))], axis=1)


def fill_training_rows(Y: Array) -> Array:
    """Centred rows with their NaN filled from one another."""
    filled = np.nan_to_num(Y)
    for _ in range(_ROUNDS):
        filled = Filler(filled).from_overall(Y)
    candidates = graph_neighbors(filled, _CANDIDATES).indices
    for _ in range(_ROUNDS):
        filled = Filler(filled).from_neighbors(Y, candidates)
    return filled
