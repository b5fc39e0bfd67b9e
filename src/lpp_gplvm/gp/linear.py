"""What follows from the inner products of rows: distances, principal axes and narrow factors."""

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from lpp_gplvm.gp import blas
from lpp_gplvm.gp.arrays import Array, row_dots

# A table with more rows and more columns than this gets a randomised SVD, which is linear in both.
_DIRECT_UP_TO = 1500
_NEGLIGIBLE = 1e-13  # An axis with less than this share of the first one's variance has none.


def _gram(A: Array) -> Array:
    """The lower triangle of AAᵀ."""
    gram = np.zeros((len(A), len(A)), order="F")
    blas.syrk(1.0, A, gram)
    return gram


def squared_distances(A: Array, B: Array) -> Array:
    """‖a − b‖² between all rows, through one matrix product since the rows may be wide."""
    squares = row_dots(A, A)[:, None] + row_dots(B, B) - 2 * blas.matmul(A, B.T)
    return np.asarray(np.maximum(squares, 0.0))


def principal_axes(Y: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` orthonormal rows along which Y varies most, and its mean square on each.

    Directions without variance are left out. Each axis has its largest entry positive.
    """
    N, D = Y.shape
    count = min(count, N, D)
    if min(N, D) > max(_DIRECT_UP_TO, 4 * count):
        _, roots, axes = randomized_svd(Y, count, n_oversamples=30, n_iter=4, random_state=0)
        keep = roots**2 > _NEGLIGIBLE * roots[0] ** 2
        axes, variances = np.ascontiguousarray(axes[keep]), roots[keep] ** 2 / N
    else:
        size = min(N, D)
        subset = (size - count, size - 1) if 4 * count < size else None
        values, vectors = eigh(_gram(Y if N < D else Y.T), subset_by_index=subset)
        keep = np.flatnonzero(values > _NEGLIGIBLE * values[-1])[::-1][:count]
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


def sketched(Y: Array, width: int) -> Array:
    """At most `width` random combinations of the columns, with the same expected YYᵀ per column."""
    if (D := Y.shape[1]) <= width:
        return Y
    return blas.matmul(Y, np.random.default_rng(0).choice([-1.0, 1.0], (D, width)) / np.sqrt(D))
