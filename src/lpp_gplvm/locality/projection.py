"""Locality preserving projections (He and Niyogi, 2003)."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components

from lpp_gplvm.gp.arrays import Array, require_memory
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.locality.graph import Graph


class Projection(NamedTuple):
    mean: Array
    components: Array
    eigenvalues: Array

    def __call__(self, Y: Array) -> Array:
        return matmul(Y - self.mean, self.components.T)


def locality_preserving_projection(Y: Array, W: Graph, n_components: int) -> Projection:
    """Minimise tr(TᵀYᵀLYT) subject to TᵀYᵀΔYT = I, for Y centred on its degree-weighted mean.

    T is sought in the span of the rows, which covers D > N and constant columns; it has fewer than
    `n_components` columns if that span is too small. When the span is wide enough to send each
    part of a disconnected graph to a single point, only its leading half is used.
    """
    N, degrees = len(Y), W.sum(axis=1)
    require_memory(5 * min(Y.shape) ** 2 + 4 * Y.size, "LPP", "use fewer rows or columns")
    mean = np.einsum("i,ij->j", degrees, Y) / degrees.sum()
    centred = Y - mean
    axes, variances = principal_axes(np.sqrt(degrees)[:, None] * centred, min(Y.shape))
    n_parts = connected_components(W, directed=False)[0]
    if n_parts > 1 and len(axes) > N - n_parts:
        keep = max(len(axes) // 2, n_components)
        axes, variances = axes[:keep], variances[:keep]
    if not len(axes):
        return Projection(mean, axes, variances)
    whiten = axes / np.sqrt(N * variances)[:, None]
    Z = matmul(centred, whiten.T)
    cost = matmul(Z.T, degrees[:, None] * Z - W @ Z)
    values, vectors = eigh(cost, subset_by_index=(0, min(n_components, len(axes)) - 1))
    components = matmul(vectors.T, whiten)
    largest = components[np.arange(len(components)), np.abs(components).argmax(axis=1)]
    return Projection(mean, components * np.sign(largest)[:, None], values)
