"""Compiled loops for kernels that depend on distance alone. Inputs are in lengthscales."""

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.compiled import compiled, decay


@compiled
def _profile(x: Array, Zt: Array, nu: float, value: Array, slope: Array) -> None:
    """k(r) and k′(r)/r from x to each column of Zt; ν = ∞ is the RBF kernel."""
    m = len(value)
    for j in range(m):
        value[j] = 0.0
    for d in range(len(x)):
        here, z = x[d], Zt[d]
        for j in range(m):
            value[j] += (here - z[j]) * (here - z[j])
    if nu == np.inf:
        for j in range(m):
            value[j] = decay(0.5 * value[j])
        for j in range(m):
            slope[j] = -value[j]
        return
    for j in range(m):
        a = np.sqrt(2.0 * nu * value[j])
        e = decay(a)
        if nu == 0.5:
            value[j], slope[j] = e, -e / a if a > 0.0 else 0.0
        elif nu == 1.5:
            value[j], slope[j] = (1.0 + a) * e, -3.0 * e
        else:
            value[j], slope[j] = (1.0 + a + a * a / 3.0) * e, -5.0 / 3.0 * (1.0 + a) * e


@compiled
def fill(X: Array, Zt: Array, nu: float, variance: float, K: Array, slope: Array) -> None:
    """K ← variance · k(X, Z); `slope` is scratch space for one row."""
    for i in range(len(X)):
        row = K[i]
        _profile(X[i], Zt, nu, row, slope)
        for j in range(len(row)):
            row[j] *= variance


@compiled
def add_gradients(
    X: Array, Zt: Array, nu: float, G: Array, dX: Array, dZt: Array, dlength: Array, work: Array
) -> float:
    """Return Σ G∘k(X, Z), and add its gradients in X, Z and each log lengthscale."""
    value, slope = work[0], work[1]
    total = 0.0
    for i in range(len(X)):
        _profile(X[i], Zt, nu, value, slope)
        weights = G[i]
        for j in range(len(value)):
            total += weights[j] * value[j]
            slope[j] *= weights[j]
        for d in range(X.shape[1]):
            here, z, dz = X[i, d], Zt[d], dZt[d]
            first, second = 0.0, 0.0
            for j in range(len(value)):
                gap = here - z[j]
                force = slope[j] * gap
                first += force
                second += force * gap
                dz[j] -= force
            dX[i, d] += first
            dlength[d] -= second
    return total
