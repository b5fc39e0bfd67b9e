"""Symmetric edge weights W, scaled to a mean degree of 1."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.locality.neighbors import Neighbors

Graph: TypeAlias = sparse.csr_array

# A larger offset trades recall of the nearest few neighbours for recall of the nearest 30.
_RANK_OFFSET = 0.1


def directed(indices: Indices, weights: Array, nodes: int | None = None) -> Graph:
    """The graph with an edge of the given weight from each row to each of its `indices`."""
    N, k = indices.shape
    values, small = (
        np.broadcast_to(weights, (N, k)).flatten(),
        np.int32 if N * k < 2**30 else np.intp,
    )
    ends = np.arange(0, N * k + 1, k, dtype=small)
    return sparse.csr_array((values, indices.astype(small).ravel(), ends), shape=(N, nodes or N))


def normalised(W: Graph) -> Graph:
    """W made symmetric, without loops, and summing to N."""
    W = sparse.csr_array(W + W.T)
    if (loops := W.diagonal()).any():
        W = sparse.csr_array(W - sparse.diags_array(loops))
    W.data *= W.shape[0] / W.data.sum()
    return W


def heat_weights(neighbors: Neighbors, width: float | None = None) -> Graph:
    """Wᵢⱼ ∝ exp(−‖yᵢ − yⱼ‖²/t) if either is a neighbour of the other; t defaults to their mean."""
    distances = neighbors.squared_distances
    width = float(distances.mean()) or 1.0 if width is None else width
    W = directed(neighbors.indices, np.exp(-(distances - distances.min()) / width))
    return normalised(W.maximum(W.T))


def rank_weights(ranked: Indices) -> Graph:
    """W ∝ R + Rᵀ, where row i of R gives its r-th neighbour 1/(r + 0.1).

    1/r gives each doubling of the neighbourhood the same weight, so every scale counts alike.
    """
    return normalised(directed(ranked, 1 / (np.arange(1, ranked.shape[1] + 1) + _RANK_OFFSET)))


def smoothed(Y: Array, W: Graph, share: float, steps: int = 1) -> Array:
    """Each row moved `share` of the way to the weighted mean of its neighbours, if it has any."""
    degrees = W.sum(axis=1)
    pull = sparse.diags_array(share / np.maximum(degrees, 1e-300)) @ W
    move = sparse.csr_array(pull + sparse.diags_array(1 - share * (degrees > 0)))
    for _ in range(steps):
        Y = move @ Y
    return Y
