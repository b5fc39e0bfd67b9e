"""What the map leaves unexplained, as a Gaussian whose covariance changes across the map.

Noise that is independent between columns would ignore that a row's errors go together, which is
most of what its observed entries say about its missing ones.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, blocks
from lpp_gplvm.gp.linear import Conditional, condition, principal_axes
from lpp_gplvm.gp.threads import in_parallel
from lpp_gplvm.locality.neighbors import nearest_neighbors
from lpp_gplvm.models.atlas import Atlas
from lpp_gplvm.models.decoder import coverage_factor
from lpp_gplvm.models.placement import Placer

TUNE = dict(k=150, offset=5.0, rank=400)
_TRIAL_ROWS = 60
_TRIAL_HIDDEN = 0.4
_SHARES = (0.0, 0.3, 0.6, 0.8, 0.9, 0.97, 0.995)
_RIDGES = (1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0)


class Blend(NamedTuple):
    """The local covariance's share, and the ridge as a multiple of the residual variance."""

    share: float
    ridge: float


@dataclass(frozen=True, eq=False)
class ResidualModel:
    """y | x ~ N(μ(x), (1 − a) C + a C(x) + r·I).

    μ is the GP's mean, C the covariance of its leave-one-out residuals, and C(x) the scatter about
    μ(x) of the rows mapped near x, weighted by rank. Without the map, μ and a are 0 and C is the
    rows' own covariance.
    """

    atlas: Atlas
    placement: str
    use_map: bool = True

    @cached_property
    def _overall(self) -> tuple[Array, float, float]:
        """Factors of C, the variance per column that they leave, and C's mean variance."""
        residual = self.atlas.posterior.leave_one_out()[0] if self.use_map else self.atlas.rows
        axes, variances = principal_axes(residual, TUNE["rank"])
        total = float(np.einsum("ij,ij->", residual, residual)) / residual.size
        left = max(total - variances.sum() / residual.shape[1], 0.0)
        return axes * np.sqrt(variances)[:, None], left, max(total, 1e-9)

    def _surroundings(self, X: Array) -> tuple[Array, np.ndarray]:
        """The mean at each place, and the training rows near it."""
        if not self.use_map:
            return np.zeros((len(X), self.atlas.rows.shape[1])), np.zeros((len(X), 0), np.intp)
        near = nearest_neighbors(self.atlas.X, TUNE["k"], X).indices
        return self.atlas.posterior.predict(X)[0], near

    def _conditionals(
        self, Y: Array, mean: Array, near: np.ndarray, blend: Blend
    ) -> list[Conditional]:
        overall, left, total = self._overall
        overall = np.sqrt(1 - blend.share) * overall
        weights = 1 / (np.arange(near.shape[1]) + TUNE["offset"])
        roots = np.sqrt(blend.share * weights / weights.sum())[:, None]
        ridge = blend.ridge * total + (1 - blend.share) * left

        def one(i: int) -> Conditional:
            factors = np.vstack([overall, roots * (self.atlas.rows[near[i]] - mean[i])])
            given = condition(Y[i] - mean[i], ~np.isnan(Y[i]), factors, ridge)
            return given._replace(mean=given.mean + mean[i, np.isnan(Y[i])])

        parts = in_parallel(lambda b: [one(i) for i in range(b.start, b.stop)], blocks(len(Y), 16))
        return [given for part in parts for given in part]

    @cached_property
    def _tuned(self) -> tuple[Blend, float]:
        """The blend that best fills hidden entries of rows set aside, and its error bars' factor."""
        rest, rows, gaps = self.atlas.split(_TRIAL_ROWS)
        draws = np.where(gaps, np.inf, np.random.default_rng(0).random(rows.shape))
        hidden = (draws < _TRIAL_HIDDEN) & (draws > draws.min(axis=1, keepdims=True))
        Y, scored = np.where(gaps | hidden, np.nan, rows), hidden[gaps | hidden]
        trial = ResidualModel(rest, self.placement, self.use_map)
        surroundings = trial._surroundings(Placer(rest, Y, self.placement).positions())
        tried: dict[Blend, tuple[float, float]] = {}

        def error(blend: Blend) -> float:
            if blend not in tried:
                means, variances, _ = zip(
                    *trial._conditionals(Y, *surroundings, blend), strict=True
                )
                errors = rows[hidden] - np.concatenate(means)[scored]
                scaled = errors / np.sqrt(np.concatenate(variances)[scored])
                tried[blend] = float(np.abs(errors).sum()), coverage_factor(scaled)
            return tried[blend][0]

        shares = _SHARES if self.use_map else _SHARES[:1]
        best = Blend(shares[len(shares) // 2], _RIDGES[len(_RIDGES) // 2])
        while True:  # Walk downhill on the grid.
            a, r = shares.index(best.share), _RIDGES.index(best.ridge)
            steps = [Blend(share, best.ridge) for share in shares[max(a - 1, 0) : a + 2]]
            steps += [Blend(best.share, ridge) for ridge in _RIDGES[max(r - 1, 0) : r + 2]]
            if error(step := min(steps, key=error)) >= error(best):
                return best, tried[best][1]
            best = step

    def fill(self, Y: Array, X: Array) -> tuple[Array, Array]:
        """The mean and standard deviation of Y's NaN entries, in row order, for rows placed at X."""
        blend, factor = self._tuned
        means, variances, _ = zip(
            *self._conditionals(Y, *self._surroundings(X), blend), strict=True
        )
        return np.concatenate(means), factor * np.sqrt(np.concatenate(variances))

    def log_densities(self, Y: Array, X: Array) -> Array:
        """log p(y | x) of each row's observed entries."""
        found = self._conditionals(Y, *self._surroundings(X), self._tuned[0])
        return np.array([given.log_density for given in found])
