"""Nearest neighbours, without an N × N array."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.gp.threads import in_parallel, thread_count

EXACT_UP_TO = 5000
_CANDIDATES = 4000
_CELL_SIZE = 100
# The fast searches round their distances, so a few spare neighbours are fetched and re-ranked.
_SPARE = 4


class Neighbors(NamedTuple):
    """For each query, its neighbours' row numbers and squared distances, nearest first."""

    indices: Indices
    squared_distances: Array


@compiled
def _measure(reference: Array, queries: Array, indices: Indices, out: Array) -> None:
    for i in range(len(queries)):
        for n in range(indices.shape[1]):
            query, other, total = queries[i], reference[indices[i, n]], 0.0
            for d in range(len(query)):
                square = (query[d] - other[d]) ** 2
                total += 0.0 if np.isnan(square) else square
            out[i, n] = total


def _ranking(distances: Array) -> Indices:
    """Each row's positions from nearest to farthest; those equal but for rounding keep order."""
    coarse = np.ascontiguousarray(distances).view(np.int64) + (1 << 19) >> 20
    return np.argsort(coarse, axis=-1, kind="stable")


def _ranked(reference: Array, queries: Array, indices: Indices, k: int) -> Neighbors:
    """The k best by exact distance, with ties going to the earlier row."""
    shape = indices[:, :k].shape
    found = Neighbors(np.empty(shape, np.intp), np.empty(shape))

    def rank(block: slice) -> None:
        names = np.sort(indices[block], axis=1)
        _measure(reference, queries[block], names, distances := np.empty(names.shape))
        best = _ranking(distances)[:, :k]
        found.indices[block] = np.take_along_axis(names, best, 1)
        found.squared_distances[block] = np.take_along_axis(distances, best, 1)

    in_parallel(rank, blocks(len(queries), 256))
    return found


def reranked(reference: Array, queries: Array, candidates: Indices) -> Indices:
    """Each query's candidates, nearest first on the entries that it has observed."""
    rows, asked = (np.require(A, float, ["C", "W"]) for A in (reference, queries))
    return _ranked(rows, asked, candidates, candidates.shape[1]).indices


def nearest_neighbors(reference: ArrayLike, k: int, queries: ArrayLike | None = None) -> Neighbors:
    """The exact k nearest rows of `reference`; without queries, a row is not its own neighbour."""
    rows = np.require(reference, float, ["C", "W"])
    asked = rows if queries is None else np.require(queries, float, ["C", "W"])
    available, centre = len(rows) - (queries is None), np.median(rows[:256], axis=0)
    search = NearestNeighbors(
        n_neighbors=min(k + _SPARE, available),
        algorithm="kd_tree" if rows.shape[1] <= 4 else "brute",
        n_jobs=thread_count(),
    ).fit(rows - centre)
    found = search.kneighbors(None if queries is None else asked - centre, return_distance=False)
    return _ranked(rows, asked, found, k)


@compiled
def _keep_best(products: Array, halves: Array, names: Indices, own: Indices, out: Indices) -> None:
    """For each row, the names with the least ‖z‖²/2 − xᵀz, other than the row's own."""
    last = out.shape[1] - 1
    for i in range(len(products)):
        row, kept, scores = products[i], out[i], np.full(last + 1, np.inf)
        for j in range(len(row)):
            score = halves[j] - row[j]
            if score < scores[last] and names[j] != own[i]:
                place = last
                while place > 0 and scores[place - 1] > score:
                    scores[place], kept[place] = scores[place - 1], kept[place - 1]
                    place -= 1
                scores[place], kept[place] = score, names[j]


def graph_neighbors(Y: Array, k: int) -> Neighbors:
    """Each row's k nearest others: exact up to `EXACT_UP_TO` rows, then approximate.

    The rows are split into k-means cells, and a cell's rows search the cells nearest to it until
    those hold a fixed number of candidates, so the time is close to linear in N.
    """
    N = len(Y)
    if N <= EXACT_UP_TO or Y.shape[1] <= 4 or 10 * k > _CANDIDATES:
        return nearest_neighbors(Y, k)
    sample = Y[np.random.default_rng(0).permutation(N)[: N // 5]]
    centres = KMeans(N // _CELL_SIZE, init=sample[: N // _CELL_SIZE], max_iter=5, n_init=1)
    cell_of = centres.fit(sample).predict(Y)
    means, sizes = centres.cluster_centers_, np.bincount(cell_of, minlength=N // _CELL_SIZE)
    members = np.split(np.argsort(cell_of, kind="stable"), np.cumsum(sizes)[:-1])
    found = np.empty((N, k + _SPARE), dtype=np.intp)

    def search(cell: int) -> None:
        offsets = means - means[cell]
        nearest = np.argsort(row_dots(offsets, offsets), kind="stable")
        count = int(np.searchsorted(np.cumsum(sizes[nearest]), _CANDIDATES)) + 1
        names = np.concatenate([members[other] for other in nearest[:count]])
        # Centring on the cell keeps single precision accurate for the pairs that matter.
        candidates = (Y[names] - means[cell]).astype(np.float32)
        halves = row_dots(candidates, candidates) / 2
        for block in blocks(sizes[cell], 256):
            own = members[cell][block]
            best = np.empty((len(own), k + _SPARE), dtype=np.intp)
            products = (Y[own] - means[cell]).astype(np.float32) @ candidates.T
            _keep_best(products, halves, names, own, best)
            found[own] = best

    in_parallel(search, range(len(means)))
    return _ranked(Y, Y, found, k)
