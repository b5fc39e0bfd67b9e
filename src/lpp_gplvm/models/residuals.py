"""What the map leaves unexplained, as a Gaussian whose covariance adapts to each row.

Noise that is independent between columns would ignore that a row's errors go together, which is
most of what its observed entries say about its missing ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.conditional import conditioned
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.locality.neighbors import nearest_neighbors, reranked
from lpp_gplvm.models.atlas import Atlas
from lpp_gplvm.models.decoder import coverage_factor
from lpp_gplvm.models.gaps import scatter, with_shared
from lpp_gplvm.models.placement import Placer

_DENSE_UP_TO = 1000  # Columns; beyond, the overall covariance has low rank.
_LOW_RANK = 150
_TRIAL_ENTRIES = 40_000
_TRIAL_HIDDEN = 0.4
_PRIOR_TRIALS = 20


class Blend(NamedTuple):
    """The ridge per unit of residual variance, the local covariance's share, and its rows."""

    ridge: float
    share: float
    n_local: int


_GRID: tuple[tuple[Any, ...], ...] = (
    (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9),
    (12, 30, 100, 300),
)


def _downhill(error: Callable[[Blend], float], at: Blend) -> Blend:
    """Walk the grid along each setting until no neighbour is better."""
    before = None
    while at != before:
        before = at
        for name, values in zip(Blend._fields, _GRID, strict=True):
            while True:
                here = values.index(getattr(at, name))
                near = [at._replace(**{name: v}) for v in values[max(here - 1, 0) : here + 2]]
                if error(best := min(near, key=error)) >= error(at):
                    break
                at = best
    return at


class _Overall(NamedTuple):
    axes: Array
    trust: Array  # How much of the GP's mean to keep along each axis.
    factors: Array
    left: float  # The variance per column that the factors leave.
    total: float


@dataclass(frozen=True, eq=False)
class ResidualModel:
    """y | x ~ N(m(x), (1 − a) C + a C(y) + r·I).

    m is the GP's mean, shrunk along each principal axis by the slope of y on its leave-one-out
    prediction, since the map predicts some axes and only adds noise on others. C is the covariance
    of what that leaves, and C(y) the scatter about m(x) of the training rows most like y on its
    observed entries. Without the map, m is those rows' mean and C the covariance of all rows.
    """

    atlas: Atlas
    placement: str
    use_map: bool = True

    @cached_property
    def _overall(self) -> _Overall:
        rows = residual = self.atlas.rows
        D = rows.shape[1]
        rank = D if D <= _DENSE_UP_TO else _LOW_RANK
        axes: Array = np.zeros((1, D))
        trust = np.zeros(1)
        if self.use_map:
            axes = principal_axes(rows, rank)[0]
            predicted = matmul(rows - self.atlas.posterior.leave_one_out()[0], axes.T)
            slopes = row_dots(predicted.T, matmul(rows, axes.T).T)
            trust = np.clip(slopes / (row_dots(predicted.T, predicted.T) + 1e-300), 0.0, 1.0)
            residual = rows - matmul(predicted * trust, axes)
        directions, variances = principal_axes(residual, rank)
        total = float(row_dots(residual, residual).mean()) / D
        left = max(total - variances.sum() / D, 0.0)
        return _Overall(axes, trust, directions * np.sqrt(variances)[:, None], left, total + 1e-9)

    def _surroundings(self, Y: Array, X: Array) -> tuple[Array, Indices]:
        """m at each row's place X, and the training rows most like the row."""
        axes, trust = self._overall[:2]
        mean = matmul(matmul(self.atlas.posterior.predict(X)[0], axes.T) * trust, axes)
        near = nearest_neighbors(self.atlas.rows, max(_GRID[2]), self.atlas.filler.fill(Y)).indices
        return mean, reranked(self.atlas.rows, Y, near)

    @cached_property
    def _covariance(self) -> Array | None:
        factors = self._overall.factors
        return matmul(factors.T, factors) if factors.shape[1] <= _DENSE_UP_TO else None

    def _conditioned(
        self, Y: Array, surroundings: tuple[Array, Indices], blend: Blend, with_variance: bool
    ) -> tuple[Array, Array]:
        """Y filled from each row's Gaussian, and the variances if asked for."""
        mean, near = surroundings[0], surroundings[1][:, : blend.n_local]
        overall, rest = self._overall, 1 - blend.share
        S = None if self._covariance is None else rest * self._covariance
        shared = np.sqrt(rest) * overall.factors
        weights = 1 / (np.arange(near.shape[1]) + 3 + blend.n_local / 40)
        weights /= weights.sum()
        ridge = blend.ridge * overall.total + rest * overall.left

        def gaussians(rows: Indices) -> tuple[Array, Array, float]:
            centres = mean[rows] if self.use_map else None
            centres, local = scatter(self.atlas.rows[near[rows]], weights, centres)
            local *= np.sqrt(blend.share)
            return centres, with_shared(local, shared) if S is None else local, ridge

        return conditioned(Y, gaussians, S, with_variance)

    @cached_property
    def _tuned(self) -> tuple[Blend, Array]:
        """The blend that best fills hidden entries of rows set aside, and each column's factor on
        the error bars."""
        count = int(np.clip(_TRIAL_ENTRIES // self.atlas.rows.shape[1], 20, 400))
        rest, rows, gaps = self.atlas.split(count)
        repeated = np.tile(np.arange(len(rows)), min(count // len(rows), 8))
        rows, gaps = rows[repeated], gaps[repeated]
        draws = np.where(gaps, np.inf, np.random.default_rng(0).random(rows.shape))
        hidden = (draws < _TRIAL_HIDDEN) & (draws > draws.min(axis=1, keepdims=True))
        Y = np.where(gaps | hidden, np.nan, rows)
        trial = ResidualModel(rest, self.placement, self.use_map)
        surroundings = trial._surroundings(Y, Placer(rest, Y, self.placement).positions())

        @cache
        def errors(blend: Blend) -> Array:
            return np.asarray((rows - trial._conditioned(Y, surroundings, blend, False)[0])[hidden])

        best = _downhill(lambda blend: float(np.abs(errors(blend)).sum()), Blend(0.1, 0.35, 100))
        variances = trial._conditioned(Y, surroundings, best, True)[1]
        scaled, columns = np.abs(errors(best)) / np.sqrt(variances[hidden]), np.nonzero(hidden)[1]
        # Columns with few trials lean on the average of all.
        typical = (scaled.sum() + 1) / (len(scaled) + 1)
        sizes = np.bincount(columns, scaled, Y.shape[1]) + _PRIOR_TRIALS * typical
        sizes /= hidden.sum(axis=0) + _PRIOR_TRIALS
        return best, sizes * coverage_factor(scaled / sizes[columns], repeated[-1] + 1)

    def fill(self, Y: Array, X: Array, with_deviations: bool) -> tuple[Array, Array]:
        """The mean and deviation of Y's NaN entries, in row order, for rows placed at X."""
        (blend, factors), gaps = self._tuned, np.isnan(Y)
        filled, variances = self._conditioned(Y, self._surroundings(Y, X), blend, with_deviations)
        deviations = factors * np.sqrt(variances) if with_deviations else np.zeros(Y.shape)
        return filled[gaps], deviations[gaps]
