"""The training rows nearest to a row, on the entries that it has observed."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.compiled import compiled

_CANDIDATES = 4000
_CELL_SIZE = 500


@compiled
def _distances(columns: Array, start: int, row: Array, out: Array) -> None:
    """Squared distances to the rows from `start` on, which `columns` holds transposed."""
    out[:] = 0
    for d in range(len(row)):
        if not np.isnan(row[d]):
            value, column = np.float32(row[d]), columns[d, start : start + len(out)]
            for j in range(len(out)):
                out[j] += (column[j] - value) * (column[j] - value)


@compiled
def _search(
    Y: Array,
    own: Indices,
    centres: Array,
    starts: Indices,
    columns: Array,
    names: Indices,
    out: Indices,
) -> None:
    last = out.shape[1] - 1
    to_cells, to_rows = np.empty(len(starts) - 1, np.float32), np.empty(len(names), np.float32)
    for i in range(len(Y)):
        kept, best, seen = out[i], np.full(last + 1, np.inf, np.float32), 0
        _distances(centres, 0, Y[i], to_cells)
        while seen < min(_CANDIDATES, len(names)) or best[last] == np.inf:
            cell = np.argmin(to_cells)
            start, size = starts[cell], starts[cell + 1] - starts[cell]
            to_cells[cell], seen = np.inf, seen + size
            _distances(columns, start, Y[i], to_rows[:size])
            for j in range(size):
                if to_rows[j] < best[last] and names[start + j] != own[i]:
                    place = last
                    while place > 0 and best[place - 1] > to_rows[j]:
                        best[place], kept[place] = best[place - 1], kept[place - 1]
                        place -= 1
                    best[place], kept[place] = to_rows[j], start + j


def _cells(rows: Array, cells: Indices) -> tuple[Indices, Indices, Array]:
    """The rows' order by cell, where each cell starts in it, and the cells' centres."""
    order, sizes = np.argsort(cells, kind="stable"), np.unique(cells, return_counts=True)[1]
    starts = np.r_[0, np.cumsum(sizes)]
    centres = np.add.reduceat(rows[order], starts[:-1]) / sizes[:, None]
    return order, starts, centres.astype(np.float32)


class Search:
    """Exact among a few thousand shuffled, complete rows; beyond, within the nearest cells."""

    def __init__(self, rows: Array, names: Indices) -> None:
        single, cells = rows.astype(np.float32), np.zeros(len(rows), np.intp)
        if len(rows) > _CANDIDATES:
            count = len(rows) // _CELL_SIZE
            sample, centres = single[: 50 * count], single[:count]
            for _ in range(2):
                centres = _cells(sample, pairwise_distances_argmin(sample, centres))[-1]
            cells = pairwise_distances_argmin(single, centres)
        self._order, self._starts, centres = _cells(single, cells)
        self._columns, self._centres = single[self._order].T.copy(), centres.T.copy()
        self._names = names[self._order]
        self._available = len(rows) - np.bincount(names).max()

    def nearest(self, Y: Array, own: Indices, k: int) -> Indices:
        """Up to k rows for each of Y, nearest first, other than those whose name is its `own`."""
        found = np.empty((len(Y), min(k, self._available)), np.intp)
        if found.size:
            _search(Y, own, self._centres, self._starts, self._columns, self._names, found)
        return self._order[found]
