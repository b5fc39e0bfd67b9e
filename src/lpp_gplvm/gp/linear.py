"""Linear-Gaussian building blocks: principal axes, and conditioning on part of a vector."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, lapack, qr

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


class Conditional(NamedTuple):
    """The hidden entries' mean and variance, and the log density of the observed ones."""

    mean: Array
    variance: Array
    log_density: float


def _whitener(covariance: Array, ridge: float) -> tuple[Array, float]:
    """L⁻¹ and log|LLᵀ| for LLᵀ = covariance + ridge·I."""
    covariance.flat[:: len(covariance) + 1] += ridge
    factor, status = lapack.dpotrf(covariance, lower=True, overwrite_a=True)
    if status != 0:
        raise blas.NotPositiveDefiniteError
    log_determinant = 2 * float(np.log(factor.diagonal()).sum())
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0], log_determinant


def condition(residual: Array, observed: Mask, factors: Array, ridge: float) -> Conditional:
    """Condition N(0, FᵀF + ridge·I) on the observed entries of `residual`.

    The system solved is the smaller of the observed entries' and, by Woodbury, the factors'.
    """
    seen, hidden, r = factors[:, observed], factors[:, ~observed], residual[observed]
    if len(r) <= len(factors):
        whiten, log_determinant = _whitener(seen.T @ seen, ridge)
        white, gain = whiten @ r, (hidden.T @ seen) @ whiten.T
        variance = np.maximum(row_dots(hidden.T, hidden.T) - row_dots(gain, gain), 0.0)
        distance = white @ white
    else:
        whiten, log_determinant = _whitener(seen @ seen.T, ridge)
        white, gain = whiten @ (seen @ r), hidden.T @ whiten.T
        variance = ridge * row_dots(gain, gain)
        distance = (r @ r - white @ white) / ridge
        log_determinant += (len(r) - len(factors)) * np.log(ridge)
    log_density = -(distance + log_determinant + len(r) * np.log(2 * np.pi)) / 2
    return Conditional(gain @ white, variance + ridge, float(log_density))
