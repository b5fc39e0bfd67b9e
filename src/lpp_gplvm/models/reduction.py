"""Wide sparse rows as their leading principal components, without ever making them dense."""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class Reduction:
    """y/units = mean + scores·axes + a residual, whose variance in each column is `left`."""

    units: Array
    mean: Array
    axes: Array
    variances: Array
    left: Array

    @classmethod
    def of(cls, Y: Any, units: Array, count: int) -> "Reduction":
        """By subspace iteration, with the centring applied to the products and not to Y."""
        Y, (N, D) = Y @ sparse.diags_array(1 / units), Y.shape
        mean, parts = Y.sum(axis=0) / N, [Y[rows] for rows in shares(N, 1000)]
        span = np.random.default_rng(0).normal(size=(D, min(count + _SPARE_AXES, N, D)))
        for _ in range(_ITERATIONS):
            span, shift = np.ascontiguousarray(span), mean @ span
            products = in_parallel(lambda part, V=span, s=shift: part.T @ (part @ V - s), parts)  # type: ignore[misc]
            span = qr(np.sum(products, axis=0), mode="economic")[0]
        rotation, variances = principal_axes(Y @ span - mean @ span, count)
        axes = matmul(rotation, span.T)
        total = np.bincount(Y.indices, Y.data**2, D) / N - mean**2
        left = np.maximum(total - row_dots(axes.T * variances, axes.T), 0.0)
        return cls(units, mean, axes, variances, left)

    def scores(self, Y: Any) -> Array:
        """A sparse product gives a row exactly the same scores in any batch of rows."""
        weights = np.ascontiguousarray((self.axes / self.units).T)
        return np.asarray(sparse.csr_array(Y) @ weights - self.axes @ self.mean)

    def rows(self, scores: Array) -> Array:
        return np.asarray((matmul(scores, self.axes) + self.mean) * self.units)

    def deviations(self, of_scores: Array) -> Array:
        return np.asarray(np.sqrt(matmul(of_scores**2, self.axes**2) + self.left) * self.units)

    def filled(self, Y: Array) -> Array:
        """Dense rows with their gaps at the means of probabilistic PCA."""
        factors, ridge = self.axes * np.sqrt(self.variances)[:, None], self.left.mean() + 1e-12
        return np.asarray(conditioned(Y / self.units, self.mean, factors, ridge) * self.units)
