"""Linear-Gaussian building blocks: principal axes, and conditioning on part of a vector."""

import numpy as np
from scipy.linalg import eigh, lapack, qr, solve_triangular

from lpp_gplvm.gp import blas
from lpp_gplvm.gp.arrays import Array, Mask, row_dots

_DIRECT_UP_TO = 1500


def _gram(A: Array) -> Array:
    """The lower triangle of AAᵀ."""
    gram = np.zeros((len(A), len(A)), order="F")
    blas.syrk(1.0, A, gram)
    return gram


def principal_axes(Y: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` orthonormal rows along which Y varies most, and its mean square on each.

    Directions without variance are left out. Each axis has its largest entry positive.
    """
    N, D = Y.shape
    count = min(count, N, D)
    if min(N, D) > max(_DIRECT_UP_TO, 4 * count):
        # Subspace iteration, linear in both N and D.
        span = np.random.default_rng(0).normal(size=(D, count + 30))
        for _ in range(5):
            span = qr(blas.matmul(Y.T, blas.matmul(Y, span)), mode="economic")[0]
        axes, variances = principal_axes(blas.matmul(Y, span), count)
        axes = blas.matmul(axes, span.T)
    else:
        size = min(N, D)
        subset = (size - count, size - 1) if 4 * count < size else None
        values, vectors = eigh(_gram(Y if N < D else Y.T), subset_by_index=subset)
        keep = np.flatnonzero(values > 1e-13 * values[-1])[::-1][:count]
        axes, variances = np.ascontiguousarray(vectors[:, keep].T), values[keep] / N
        if N < D and len(keep):
            axes = blas.matmul(axes, Y) / np.sqrt(values[keep])[:, None]
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    return axes * np.sign(largest)[:, None], variances


def narrow_factor(Y: Array) -> Array:
    """A matrix F with FFᵀ = YYᵀ and no more columns than rows."""
    if Y.shape[1] <= len(Y):
        return Y
    values, vectors = eigh(_gram(Y))
    return np.ascontiguousarray(vectors * np.sqrt(np.maximum(values, 0.0)))


class Conditional:
    """N(0, S + FᵀF + ridge·I) given the observed entries of `residual`; S is optional.

    Without S, and with fewer factors than observed entries, Woodbury's identity solves the smaller
    system.

    Attributes
    ----------
    mean : of the hidden entries.
    """

    def __init__(
        self, residual: Array, observed: Mask, F: Array, ridge: float, S: Array | None = None
    ) -> None:
        seen, hidden, r = F.compress(observed, 1), F.compress(~observed, 1), residual[observed]
        self._seen, self._hidden, self._ridge = seen, hidden, ridge
        self._woodbury = S is None and len(F) < len(r)
        system = seen @ seen.T if self._woodbury else seen.T @ seen
        self._cross: Array = np.zeros((0, 0))
        self._own: Array = np.zeros(hidden.shape[1])
        if S is not None:
            rows = S.compress(observed, 0)
            system += rows.compress(observed, 1)
            self._cross, self._own = rows.compress(~observed, 1), S.diagonal()[~observed]
        system.flat[:: len(system) + 1] += ridge
        self._factor, status = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
        if status != 0:
            raise blas.NotPositiveDefiniteError
        solved = lapack.dpotrs(self._factor, seen @ r if self._woodbury else r, lower=True)[0]
        self.mean: Array = (solved if self._woodbury else seen @ solved) @ hidden
        if S is not None:
            self.mean += solved @ self._cross

    def variance(self) -> Array:
        """Of the hidden entries."""
        cross = self._hidden if self._woodbury else self._seen.T @ self._hidden
        if len(self._cross):
            cross += self._cross
        gain = solve_triangular(self._factor, cross, lower=True, check_finite=False).T
        if self._woodbury:
            return self._ridge * (1 + row_dots(gain, gain))
        prior = self._own + row_dots(self._hidden.T, self._hidden.T)
        return np.maximum(prior - row_dots(gain, gain), 0.0) + self._ridge
