"""The collapsed bound for inputs that are Gaussian, not known (Titsias and Lawrence, 2010)."""

from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import NotPositiveDefiniteError, matmul
from lpp_gplvm.gp.expectations import Expectations
from lpp_gplvm.gp.solvers.base import LOG_2PI
from lpp_gplvm.gp.solvers.inducing import inverse_factor

# Noise on the inducing values, so the bound stays a bound. K⁻¹ magnifies Ψ₂'s rounding by 1/this.
JITTER = 1e-6


class Misfit(NamedTuple):
    """An upper bound on −E log p(Y | X), the noise that makes it least, and its gradients."""

    value: float
    noise: float
    dmeans: Array
    dvariances: Array
    dZ: Array
    dlog_ratio: float
    dY: Array


def expected_misfit(
    means: Array, variances: Array, Z: Array, ratio: float, Y: Array, D: float, n_gaps: int = 0
) -> Misfit:
    """(n/2) log 2πσ² + R/2σ² + (D/2) log|I + rK⁻¹Ψ₂| + (rD/2) (N − tr K⁻¹Ψ₂), at σ² = R/n.

    Here R = ‖Y‖² − r tr(YᵀΨ₁(K + rΨ₂)⁻¹Ψ₁ᵀY), r is the `ratio` of the RBF kernel's variance to the
    noise σ², and n = ND − `n_gaps`. Inputs are in lengthscales, and Y stands for D columns. A gap
    has the posterior N(its entry of Y, σ²), whose entropy is what takes it out of n.
    """
    N, n, identity = len(Y), len(Y) * D - n_gaps, np.eye(len(Z))
    expected = Expectations(means, variances, Z)
    whiten = inverse_factor(expected.K + JITTER * identity)
    gram = matmul(whiten, matmul(expected.psi2, whiten.T))
    factor = inverse_factor(identity + ratio * gram)
    half = matmul(factor, whiten)
    projected = matmul(half, matmul(expected.psi1.T, Y))
    explained = ratio * float(np.sum(projected**2))
    noise = (float(np.einsum("id,id->", Y, Y)) - explained) / n
    if not noise > 0:
        raise NotPositiveDefiniteError
    value = n / 2 * (LOG_2PI + np.log(noise) + 1) - D * np.log(np.diag(factor)).sum()
    value += ratio * D / 2 * (N - np.trace(gram))

    def unwhitened(A: Array) -> Array:
        return matmul(whiten.T, matmul(A, whiten))

    U = matmul(factor.T, projected)
    shared = (D * (matmul(factor.T, factor) - identity) + ratio / noise * matmul(U, U.T)) / 2
    weights = -ratio / noise * matmul(whiten.T, U)
    dmeans, dvariances, dZ = expected.gradients(
        matmul(Y, weights.T), unwhitened(ratio * shared), unwhitened(shared + ratio * D / 2 * gram)
    )
    dlog_ratio = ratio * (np.sum(shared * gram) + D * N / 2) - explained / (2 * noise)
    dY = Y / noise + matmul(expected.psi1, weights)
    return Misfit(float(value), noise, dmeans, dvariances, dZ, float(dlog_ratio), dY)
