"""Placing new rows on a fitted map, each row on its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask, blocks, row_dots
from lpp_gplvm.gp.curvature import gauss_newton
from lpp_gplvm.gp.optimize import descend_rows
from lpp_gplvm.gp.solvers.base import Prediction
from lpp_gplvm.gp.threads import in_parallel
from lpp_gplvm.locality.outliers import pulled_in
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.projected import aligned_projection

PLACEMENTS = ("neighbors", "lpp-prior", "likelihood", "projection")
_NEIGHBORS = 10
_CANDIDATES = 6  # A row starts from the best point of this many neighbours.
_STEPS = 10
# An edge pulls hardest at this length, in typical spacings of the map. A longer one gives a little
# more recall, but lets a row leave its nearest neighbour, which costs accuracy.
_SLACK = 0.7

# A prior takes row numbers and positions, and gives each row's cost, gradient and curvature.
RowPrior = Callable[[Indices, Array], tuple[Array, Array, Array]]


def _flat_prior(rows: Indices, X: Array) -> tuple[Array, Array, Array]:
    return np.zeros(len(X)), np.zeros(X.shape), np.zeros(len(X))


def _gaussian_prior(centres: Array, variance: float) -> RowPrior:
    """‖x − centre‖²/2τ²."""

    def prior(rows: Indices, X: Array) -> tuple[Array, Array, Array]:
        offset = X - centres[rows]
        precision = np.full(len(X), 1 / variance)
        return row_dots(offset, offset) / (2 * variance), offset / variance, precision

    return prior


def _edge_prior(anchors: Array, weights: Array, slack: float) -> RowPrior:
    """Σᵣ wᵣ log(1 + ‖x − xᵣ‖²/s²) over the row's neighbours among the training rows."""

    def prior(rows: Indices, X: Array) -> tuple[Array, Array, Array]:
        offsets = X[:, None, :] - anchors[rows]
        stretch = 1 + np.einsum("ira,ira->ir", offsets, offsets) / slack**2
        springs = 2 * weights[rows] / (slack**2 * stretch)
        gradient = np.einsum("ir,ira->ia", springs, offsets)
        return row_dots(weights[rows], np.log(stretch)), gradient, springs.sum(axis=1)

    return prior


@dataclass
class Placer:
    """Minimises −log p(y | x) + prior(x) for each row y, or asks an encoder.

    Y is scaled and filled. The likelihood counts only the entries marked `observed`, if given.
    It is a Euclidean measure, so it gives way to the neighbours that another metric has chosen.
    """

    atlas: Atlas
    Y: Array
    rule: str | Encoder
    observed: Mask | None = None

    def __post_init__(self) -> None:
        atlas, (n, D) = self.atlas, self.Y.shape
        searched, self.Y = atlas.searched(self.Y), pulled_in(self.Y, atlas.radius)
        self.n_observed = np.full(n, D) if self.observed is None else self.observed.sum(axis=1)
        self.neighbors, self.distances = atlas.index.query(searched, _NEIGHBORS)
        self.prior: RowPrior = _flat_prior
        if self.rule in ("lpp-prior", "projection"):
            projected = atlas.cached(aligned_projection, lambda: aligned_projection(atlas))
            self.centres, self.prior_variance = projected(searched), projected.variance
            self.prior = _gaussian_prior(self.centres, self.prior_variance)
        elif self.rule == "neighbors":
            ranks = np.arange(1, self.distances.shape[1] + 1)
            closeness = (self.distances[:, :1] + 1e-300) / (self.distances + 1e-300)
            weights = closeness / ranks
            weights *= (self.n_observed / weights.sum(axis=1))[:, None]
            self.prior = _edge_prior(atlas.X[self.neighbors], weights, _SLACK * atlas.spacing)

    def _misfit(self, rows: Indices, mean: Array, variance: Array) -> tuple[Array, Array, Array]:
        """(n/2) log s² + ‖y − mean‖²/2s² over n observed entries, and its gradients."""
        if self.rule == "neighbors" and self.atlas.metric.name != "euclidean":
            return np.zeros(len(rows)), np.zeros(mean.shape), np.zeros(len(rows))
        residual, spread = self.Y[rows] - mean, variance + self.atlas.noise
        if self.observed is not None:
            residual *= self.observed[rows]
        error, counts = row_dots(residual, residual) / spread, self.n_observed[rows]
        residual /= -spread[:, None]
        return (counts * np.log(spread) + error) / 2, residual, (counts - error) / (2 * spread)

    def objective(
        self, rows: Indices, X: Array, known: Prediction | None = None
    ) -> tuple[Array, Array]:
        """Each row's cost at X and its gradient; `known` saves predicting there again."""
        mean, variance, pullback = known or self.atlas.posterior.at(X)
        value, dmean, dvariance = self._misfit(rows, mean, variance)
        cost, gradient, _ = self.prior(rows, X)
        return value + cost, pullback(dmean, dvariance) + gradient

    def covariance(self, rows: Indices, X: Array, known: Prediction | None = None) -> Array:
        """Laplace's approximation (JᵀJ/s² + prior's curvature)⁻¹, no wider than the map."""
        posterior, identity = self.atlas.posterior, np.eye(X.shape[1])
        if self.rule == "projection":
            return np.tile(self.prior_variance * identity, (len(X), 1, 1))
        mean, variance, _ = known or posterior.at(X)
        observed = None if self.observed is None else self.observed[rows]
        hessian = gauss_newton(posterior, X, mean, observed)
        hessian /= (variance + self.atlas.noise)[:, None, None]
        curvature = self.prior(rows, X)[2] + 1 / self.atlas.X.var(axis=0).max()
        return np.asarray(np.linalg.inv(hessian + curvature[:, None, None] * identity))

    def _starts(self) -> Array:
        """For each row, the best of its nearest neighbours' points."""
        candidates = self.neighbors[:, :_CANDIDATES]
        used, slots = np.unique(candidates, return_inverse=True)
        slots = slots.reshape(candidates.shape)
        mean, variance = self.atlas.posterior.fitted(used)
        # Starts lie a little off, since a place exactly on a point decodes as that point's row.
        points = self.atlas.X[candidates] + 1e-3 * self.atlas.spacing
        costs = np.empty(candidates.shape)

        def score(block: slice) -> None:
            rows = np.arange(block.start, block.stop)
            for c, slot in enumerate(slots[block].T):
                costs[block, c] = self._misfit(rows, mean[slot], variance[slot])[0]
                costs[block, c] += self.prior(rows, points[block, c])[0]

        in_parallel(score, blocks(len(points), 128))
        return np.asarray(points[np.arange(len(points)), costs.argmin(axis=1)])

    def positions(self) -> Array:
        """Each row's place on the map."""
        if isinstance(self.rule, Encoder):
            return self.rule(self.Y)
        if self.rule == "projection":
            return self.centres
        X = self._starts()

        def refine(rows: Indices) -> None:
            first = self.atlas.posterior.at(X[rows])
            X[rows] = descend_rows(
                lambda active, points: self.objective(rows[active], points),
                X[rows],
                self.objective(rows, X[rows], first),
                self.covariance(rows, X[rows], first),
                _STEPS,
            )[0]

        in_parallel(refine, self.atlas.posterior.batches(X))
        return X

    def variances(self, X: Array) -> Array:
        """Laplace's variance of each row's position X along each axis."""
        variances = np.empty(X.shape)
        for rows in self.atlas.posterior.batches(X):
            variances[rows] = np.einsum("iaa->ia", self.covariance(rows, X[rows]))
        return variances

    def novelty_variances(self) -> Array:
        """(1 − isolation/d²)² of the map's variance, for a row d from the nearest known one.

        It is 0 for a row that is no further from the training rows than they are from each other.
        """
        novelty = 1 - self.atlas.isolation / np.maximum(self.distances[:, :1], self.atlas.isolation)
        return np.asarray(novelty**2 * self.atlas.X.var(axis=0))
