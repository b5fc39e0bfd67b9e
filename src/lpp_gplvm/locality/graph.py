"""Symmetric edge weights W, scaled to a mean degree of 1."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.locality.neighbors import Neighbors

Graph: TypeAlias = sparse.csr_array


def _directed(indices: Indices, weights: Array) -> Graph:
    N, k = indices.shape
    values = np.broadcast_to(weights, (N, k)).flatten()
    return sparse.csr_array((values, indices.flatten(), np.arange(N + 1) * k), shape=(N, N))


def normalised(W: Graph) -> Graph:
    """W made symmetric, without loops, and summing to N."""
    W = sparse.csr_array(W + W.T)
    W = sparse.csr_array(W - sparse.diags_array(W.diagonal()))
    W.eliminate_zeros()
    return W * (W.shape[0] / W.sum())


def heat_weights(neighbors: Neighbors, width: float | None = None) -> Graph:
    """Wᵢⱼ ∝ exp(−‖yᵢ − yⱼ‖²/t) if either is a neighbour of the other; t defaults to their mean."""
    distances = neighbors.squared_distances
    width = float(distances.mean()) or 1.0 if width is None else width
    W = _directed(neighbors.indices, np.exp(-(distances - distances.min()) / width))
    return normalised(W.maximum(W.T))


def rank_weights(ranked: Indices, sharpness: float) -> Graph:
    """W ∝ P + Pᵀ, where row i of P gives its r-th neighbour the weight r^−sharpness."""
    return normalised(_directed(ranked, np.arange(1.0, ranked.shape[1] + 1) ** -sharpness))


def smoothed(Y: Array, W: Graph, share: float, steps: int = 1) -> Array:
    """Each row moved `share` of the way to the weighted mean of its neighbours, if it has any."""
    degrees = W.sum(axis=1)
    pull = sparse.diags_array(share / np.maximum(degrees, 1e-300)) @ W
    move = sparse.csr_array(pull + sparse.diags_array(1 - share * (degrees > 0)))
    for _ in range(steps):
        Y = move @ Y
    return Y
