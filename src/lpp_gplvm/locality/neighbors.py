"""Nearest neighbours, without an N × N array: one index serves the graph and new rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.gp.threads import in_parallel, thread_count

EXACT_UP_TO = 12_000
_TREE_UP_TO = 4  # Rows of up to this many columns go in a k-d tree.
_PROBES = 20  # A query looks in this many cells.
# Products of rows round their distances, so a few spare neighbours are fetched and ranked again.
_SPARE = 4
# Products are taken in tiles of this many queries and rows, which stay in the cache.
_TILE_QUERIES, _TILE_ROWS = 256, 512


class Neighbors(NamedTuple):
    """For each query, its neighbours' row numbers and squared distances, nearest first."""

    indices: Indices
    squared_distances: Array


@dataclass(frozen=True, eq=False)
class Cells:
    """A k-means partition of the rows."""

    centres: Array
    of_row: Indices

    @classmethod
    def of(cls, rows: Array, count: int) -> "Cells":
        """Up to `count` cells, from a few of Lloyd's steps on a sample of the rows."""
        sample = rows[np.random.default_rng(0).permutation(len(rows))[: 30 * count]]
        centres = sample[:count].copy()
        for _ in range(4):
            members = groups(NeighborIndex(centres).nearest(sample), count)
            centres = np.stack([sample[cell].mean(axis=0) for cell in members if len(cell)])
        return cls(centres, NeighborIndex(centres).nearest(rows))


@compiled
def _manhattan(queries: Array, Z: Array, out: Array) -> None:
    for i in range(len(queries)):
        for j in range(len(Z)):
            total = 0.0
            for d in range(Z.shape[1]):
                total += abs(queries[i, d] - Z[j, d])
            out[i, j] = total


@compiled
def _measure(
    reference: Array, queries: Array, indices: Indices, manhattan: bool, out: Array
) -> None:
    for i in range(len(queries)):
        for n in range(indices.shape[1]):
            query, other, total = queries[i], reference[indices[i, n]], 0.0
            for d in range(len(query)):
                gap = abs(query[d] - other[d])
                total += gap if manhattan else gap * gap
            out[i, n] = total * total if manhattan else total


@compiled
def _offer(scores: Array, names: Indices, asking: Indices, best: Array, kept: Indices) -> None:
    """Offer row i of `scores` to query `asking[i]`, which keeps the lowest in its max-heap `best`.

    `names` numbers the rows that were scored, and `kept` receives the numbers of those in the heap.
    """
    size = best.shape[1]
    for i in range(len(asking)):
        row, heap, labels = scores[i], best[asking[i]], kept[asking[i]]
        worst = heap[0]
        for j in range(len(row)):
            if row[j] < worst:
                parent, child = 0, 1
                while child < size:
                    child += child + 1 < size and heap[child + 1] > heap[child]
                    if heap[child] <= row[j]:
                        break
                    heap[parent], labels[parent] = heap[child], labels[child]
                    parent, child = child, 2 * child + 1
                heap[parent], labels[parent] = row[j], names[j]
                worst = heap[0]


def distances_to(rows: Array, queries: Array, indices: Indices, manhattan: bool = False) -> Array:
    """The squared distance from each query to each of the rows that its `indices` list."""
    _measure(rows, queries, indices, manhattan, squares := np.empty(indices.shape))
    return squares


def groups(labels: Indices, count: int) -> list[Indices]:
    """The positions of each label from 0 to count − 1."""
    return np.split(np.argsort(labels), np.cumsum(np.bincount(labels, minlength=count))[:-1])


class NeighborIndex:
    """Neighbours among `rows`, by Euclidean or `manhattan` distance.

    Without `cells` the search is exact. With them, a query looks in the 20 cells whose centres are
    nearest to it. Either way, its answer does not depend on the other queries.
    """

    def __init__(
        self, rows: ArrayLike, cells: Cells | None = None, manhattan: bool = False
    ) -> None:
        self.manhattan = manhattan
        self.rows, self.cells = np.require(rows, float, ["C", "W"]), cells

    @classmethod
    def build(cls, rows: Array, manhattan: bool = False) -> "NeighborIndex":
        """Exact up to `EXACT_UP_TO` rows; beyond, 2√N cells balance a search's two halves."""
        N, D = rows.shape
        if N <= EXACT_UP_TO or D <= _TREE_UP_TO:
            return cls(rows, None, manhattan)
        return cls(rows, Cells.of(rows, int(2 * np.sqrt(N))), manhattan)

    @property
    def order(self) -> Indices:
        """An order of the rows in which neighbours tend to be close, which suits the cache."""
        if self.cells is not None:
            return np.argsort(self.cells.of_row, kind="stable")
        return np.arange(len(self.rows)) if self._tree is None else self._tree.indices

    def query(self, queries: ArrayLike, k: int) -> Neighbors:
        """Each query's k nearest rows, or all if there are fewer. Ties go to the earlier row."""
        return self._search(np.require(queries, float, ["C", "W"]), min(k, len(self.rows)), False)

    def nearest(self, queries: Array) -> Indices:
        """Each query's nearest row. It is quicker than `query`, and rounding may decide a tie."""
        return self._candidates(queries, 1)[:, 0]

    def neighbors(self, k: int) -> Neighbors:
        """Each row's k nearest others."""
        return self._search(self.rows, min(k, len(self.rows) - 1), True)

    @cached_property
    def _tree(self) -> KDTree | None:
        return KDTree(self.rows) if self.rows.shape[1] <= _TREE_UP_TO else None

    @cached_property
    def _origin(self) -> Array:
        return np.asarray(np.median(self.rows[:: len(self.rows) // 64 + 1], axis=0))

    @cached_property
    def _tiles(self) -> list[list[tuple[Indices, Array]]]:
        """For each cell, its row numbers in tiles, with [z, −‖z‖²/2] or z for each row z."""
        if self.cells is None:
            members = [np.arange(len(self.rows))]
        else:
            members = groups(self.cells.of_row, len(self.cells.centres))

        def tile(names: Indices) -> tuple[Indices, Array]:
            Z = self.rows[names]
            Z -= self._origin
            return names, Z if self.manhattan else np.column_stack([Z, -row_dots(Z, Z) / 2])

        return [[tile(names[part]) for part in blocks(len(names), _TILE_ROWS)] for names in members]

    @cached_property
    def _of_centres(self) -> "NeighborIndex | None":
        return None if self.cells is None else NeighborIndex(self.cells.centres)

    def _asked(self, queries: Array) -> Array:
        """For each query y, −[y, 1] or y, to match the tiles."""
        if self.manhattan:
            return queries - self._origin
        return np.column_stack([self._origin - queries, np.full(len(queries), -1.0)])

    def _scores(self, asked: Array, Z: Array) -> Array:
        """Numbers that rank a tile's rows as their distances do, for queries given by `_asked`."""
        if not self.manhattan:
            return asked @ Z.T
        _manhattan(asked, Z, scores := np.empty((len(asked), len(Z))))
        return scores

    def _candidates(self, queries: Array, k: int) -> Indices:
        """About the k nearest rows of each query, in no order."""
        if self._tree is not None:
            found = self._tree.query(queries, k, p=2 - self.manhattan, workers=thread_count())[1]
            return np.asarray(found).reshape(len(queries), k)
        tiles, centres, n = self._tiles, self._of_centres, len(queries)
        probes = np.zeros((n, 1), np.intp)
        if centres is not None:
            probes = centres._candidates(queries, min(_PROBES, len(tiles)))
        found = np.empty((n, k), np.intp)

        def search(batch: Indices) -> None:
            asked = self._asked(queries[batch])
            best, kept = np.full((len(batch), k), np.inf), np.full((len(batch), k), -1)
            visitors = groups(probes[batch].ravel(), len(tiles))
            for cell, visits in zip(tiles, visitors, strict=True):
                for part in blocks(len(visits), _TILE_QUERIES):
                    asking = visits[part] // probes.shape[1]
                    for names, Z in cell:
                        _offer(self._scores(asked[asking], Z), names, asking, best, kept)
            found[batch] = kept

        # Queries that visit the same cells go together, so that the products are large.
        order = np.argsort(probes.min(axis=1), kind="stable")
        size = _TILE_QUERIES if centres is None else min(n // thread_count() + 1, 50_000)
        in_parallel(search, [order[block] for block in blocks(n, size)])
        if centres is not None and (short := (found < 0).any(axis=1)).any():
            found[short] = NeighborIndex(self.rows, None, self.manhattan)._candidates(
                queries[short], k
            )
        return found

    def _search(self, queries: Array, k: int, skip_own: bool) -> Neighbors:
        candidates = self._candidates(queries, min(k + skip_own + _SPARE, len(self.rows)))
        found = Neighbors(np.empty((len(queries), k), np.intp), np.empty((len(queries), k)))

        def rank(batch: Indices) -> None:
            names = np.sort(candidates[batch], axis=1)
            distances = distances_to(self.rows, queries[batch], names, self.manhattan)
            if skip_own:
                distances[names == batch[:, None]] = np.inf
            # Dropping the last 20 bits lets distances that differ by rounding keep the rows' order.
            best = np.argsort(distances.view(np.int64) + (1 << 19) >> 20, kind="stable")[:, :k]
            found.indices[batch] = np.take_along_axis(names, best, 1)
            found.squared_distances[batch] = np.take_along_axis(distances, best, 1)

        order = self.order if skip_own else np.arange(len(queries))
        in_parallel(rank, [order[block] for block in blocks(len(order), 512)])
        return found


def nearest_neighbors(reference: ArrayLike, k: int, queries: ArrayLike | None = None) -> Neighbors:
    """The exact k nearest rows of `reference`; without queries, a row is not its own neighbour."""
    index = NeighborIndex(reference)
    return index.neighbors(k) if queries is None else index.query(queries, k)
