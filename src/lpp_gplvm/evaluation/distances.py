"""Exact distances and neighbours for scoring.

The models' own search is approximate on large data, and should not judge its own work.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_BLOCK_CELLS = 4_000_000
# Fewer pairs than this are searched in less time than importing scikit-learn takes.
_FEW_PAIRS = 30_000_000


def directions(values: Array, centred: bool) -> Array:
    """The rows at unit length, after centring each if `centred`.

    Their Euclidean distances then rank as cosine distances do or, if centred, as correlations do.
    """
    values = values - values.mean(axis=1, keepdims=True) if centred else values
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    return np.asarray(values / np.where(lengths > 0, lengths, 1.0))


def distance_rows(
    points: Array, queries: Array, own: Array | None = None, manhattan: bool = False
) -> Iterator[Array]:
    """For each query, its squared Euclidean or its Manhattan distance to every point.

    The squared distances lack the query's own squared length, which changes no rank. `own` gives
    each query's index among the points, and that point is put infinitely far away.
    """
    centre = points.mean(axis=0, dtype=np.float64)
    points = points - centre
    norms = np.einsum("ij,ij->i", points, points)
    # Each block reads all points once, which would be the whole cost if it had few queries.
    size = max(16, _BLOCK_CELLS // len(points))
    for start in range(0, len(queries), size):
        block = queries[start : start + size] - centre
        if manhattan:
            from scipy.spatial.distance import cdist

            distances = cdist(block, points, "cityblock")
        else:
            distances = (-2 * block) @ points.T
            distances += norms
        if own is not None:
            distances[np.arange(len(distances)), own[start : start + size]] = np.inf
        yield from distances


def nearest(points: Array, k: int, queries: Array | None = None) -> Array:
    """The indices of each query's k nearest points, nearest first.

    Without queries, each point is a query, and is not its own neighbour.
    """
    asking = points if queries is None else queries
    if len(points) * len(asking) > _FEW_PAIRS:
        from sklearn.neighbors import NearestNeighbors

        return np.asarray(NearestNeighbors().fit(points).kneighbors(queries, k, False))
    found = []
    for row in distance_rows(points, asking, np.arange(len(points)) if queries is None else None):
        near = np.argpartition(row, k - 1)[:k]
        found.append(near[np.lexsort((near, row[near]))])
    return np.array(found)
