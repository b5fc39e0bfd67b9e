"""Wide sparse rows as their leading principal components, without ever making them dense."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import qr

from lpp_gplvm.gp.arrays import Array, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.conditional import conditioned
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.gp.threads import in_parallel, shares

_SPARE_AXES = 20
_ITERATIONS = 6


def _times_covariance(span: Array, mean_scores: Array, part: Any) -> Array:
    """This part of the rows' share of Yᵀ(Y − mean)·span."""
    return np.asarray(part.T @ (part @ span - mean_scores))


@dataclass(frozen=True, eq=False)
class Reduction:
    """The model y/units = mean + scores·axes + residual.

    `variances` holds the variance of each score, and `left` that of each column's residual.
    """

    units: Array
    mean: Array
    axes: Array
    variances: Array
    left: Array

    @classmethod
    def of(cls, Y: Any, units: Array, count: int) -> "Reduction":
        """Find up to `count` axes by subspace iteration.

        Centring would make Y dense, so the mean is subtracted from its products instead.
        scikit-learn's `randomized_svd` can neither do that nor share the products among threads.
        """
        Y, (N, D) = Y @ sparse.diags_array(1 / units), Y.shape
        mean, parts = Y.sum(axis=0) / N, [Y[rows] for rows in shares(N, 1000)]
        span = np.random.default_rng(0).normal(size=(D, min(count + _SPARE_AXES, N, D)))
        for _ in range(_ITERATIONS):
            step = partial(_times_covariance, np.ascontiguousarray(span), mean @ span)
            span = qr(np.sum(in_parallel(step, parts), axis=0), mode="economic")[0]
        rotation, variances = principal_axes(Y @ span - mean @ span, count)
        axes = matmul(rotation, span.T)
        total = np.bincount(Y.indices, Y.data**2, D) / N - mean**2
        left = np.maximum(total - row_dots(axes.T * variances, axes.T), 0.0)
        return cls(units, mean, axes, variances, left)

    def scores(self, Y: Any) -> Array:
        """The rows' scores. The product is sparse, so a row's do not depend on its batch."""
        weights = np.ascontiguousarray((self.axes / self.units).T)
        return np.asarray(sparse.csr_array(Y) @ weights - self.axes @ self.mean)

    def rows(self, scores: Array) -> Array:
        """The rows that these scores stand for."""
        return np.asarray((matmul(scores, self.axes) + self.mean) * self.units)

    def deviations(self, of_scores: Array) -> Array:
        """The columns' standard deviations, from those of the scores and from the residual."""
        return np.asarray(np.sqrt(matmul(of_scores**2, self.axes**2) + self.left) * self.units)

    def filled(self, Y: Array) -> Array:
        """Dense rows, with each gap filled by its conditional mean under probabilistic PCA."""
        factors, ridge = self.axes * np.sqrt(self.variances)[:, None], self.left.mean() + 1e-12
        return np.asarray(conditioned(Y / self.units, self.mean, factors, ridge) * self.units)
