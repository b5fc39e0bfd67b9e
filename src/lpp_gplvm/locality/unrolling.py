"""Laying out a curved sheet, such as a Swiss roll, by the distances along it."""

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.locality.graph import directed
from lpp_gplvm.locality.neighbors import Neighbors, nearest_neighbors

_SAMPLE = 3000
_LANDMARKS = 20
# One edge across a fold spoils every distance, and too few edges leave holes, so several are tried.
_DEGREES = (4, 5, 6, 10)
# Isomap's misfit must be this many times smaller than PCA's. Sheets and paths gain a factor of 10
# or more, and none of the development tables gained over 4.
_ADVANTAGE = 6.0


def _along_graph(neighbors: Neighbors, degree: int) -> Array | None:
    """Shortest paths to the first few rows, the landmarks; None if the graph falls apart."""
    indices, squares = neighbors.indices[:, :degree], neighbors.squared_distances[:, :degree]
    lengths = directed(indices, np.sqrt(squares) + 1e-12)
    if connected_components(lengths, directed=False)[0] > 1:
        return None
    return np.asarray(dijkstra(lengths, directed=False, indices=np.arange(_LANDMARKS)).T)


def _scaled(distances: Array, q: int) -> Array:
    """Classical scaling from the distances to landmarks (de Silva and Tenenbaum, 2003)."""
    squares = distances**2 - (distances[:_LANDMARKS] ** 2).mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(-squares[:_LANDMARKS] / 2)
    kept = np.flatnonzero(values > 1e-9 * values[-1])[::-1][:q]
    return matmul(squares, vectors[:, kept] / (-2 * np.sqrt(values[kept])))


def _misfit(X: Array, distances: Array) -> float:
    """1 − ρ², for Spearman's ρ between the distances to the landmarks and those within X."""
    ranks = rankdata(cdist(X, X[:_LANDMARKS])), rankdata(distances)
    return float(1 - np.corrcoef(*ranks)[0, 1] ** 2)


def unrolled(Y: Array, q: int, random: np.random.RandomState) -> Array | None:
    """Isomap's coordinates, if they fit their distances far better than PCA's fit straight ones."""
    if len(Y) < 3 * _LANDMARKS or Y.shape[1] <= q:
        return None
    sample = Y[random.permutation(len(Y))[:_SAMPLE]]
    neighbors = nearest_neighbors(sample, max(_DEGREES))
    linear = matmul(sample, principal_axes(sample, q)[0].T)
    best, least = None, _misfit(linear, cdist(sample, sample[:_LANDMARKS])) / _ADVANTAGE
    for degree in _DEGREES:
        distances = _along_graph(neighbors, degree)
        if (
            distances is not None
            and (misfit := _misfit(X := _scaled(distances, q), distances)) < least
        ):
            best, least = X, misfit
    if best is None:
        return None
    # Rows outside the sample lie between their nearest rows in it, so that no two coincide.
    indices, squares = nearest_neighbors(sample, q + 1, Y)
    weights = 1 / (squares + 1e-12)
    return np.asarray(np.einsum("ik,ika->ia", weights / weights.sum(1)[:, None], best[indices]))
