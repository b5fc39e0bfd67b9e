"""Symmetric edge weights W, scaled to a mean degree of 1."""

import numpy as np
from scipy import sparse

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.locality.neighbors import Neighbors

Graph = sparse.csr_array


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


def rank_profile(k: int, sharpness: float) -> Array:
    """Weights ∝ r^−sharpness for the r-th neighbour, summing to 1."""
    weights: Array = np.arange(1.0, k + 1) ** -sharpness
    return weights / weights.sum()


def rank_weights(neighbors: Neighbors, sharpness: float) -> Graph:
    """W = (P + Pᵀ)/2, where row i of P is the rank profile over i's neighbours."""
    indices = neighbors.indices
    return normalised(_directed(indices, rank_profile(indices.shape[1], sharpness)))
