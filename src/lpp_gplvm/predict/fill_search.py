"""The training rows nearest to a row, on the entries that it has observed."""

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.locality.neighbors import Cells

_CANDIDATES = 4000  # A search visits cells until it has seen this many rows.
_CELL_SIZE = 500


@compiled
def _distances(columns: Array, start: int, row: Array, out: Array) -> None:
    """Squared distances to the rows from `start` on, which `columns` holds transposed."""
    for j in range(len(out)):
        out[j] = 0
    for d in range(len(row)):
        if not np.isnan(row[d]):
            value, column = np.float32(row[d]), columns[d, start : start + len(out)]
            for j in range(len(out)):
                out[j] += (column[j] - value) * (column[j] - value)


@compiled
def _search(
    Y: Array,
    own: Indices,
    cell_orders: Indices,
    starts: Indices,
    columns: Array,
    names: Indices,
    scratch: Array,
    out: Indices,
) -> None:
    """Fill `out` with each row's nearest, visiting the cells in the row's own order."""
    last, best, distances = out.shape[1] - 1, scratch[0], scratch[1]
    for i in range(len(Y)):
        kept, seen = out[i], 0
        for place in range(last + 1):
            best[place] = np.inf
        for cell in cell_orders[i]:
            if seen >= _CANDIDATES and best[last] < np.inf:
                break
            start, size = starts[cell], starts[cell + 1] - starts[cell]
            seen += size
            _distances(columns, start, Y[i], distances[:size])
            for j in range(size):
                if distances[j] < best[last] and names[start + j] != own[i]:
                    place = last
                    while place > 0 and best[place - 1] > distances[j]:
                        best[place], kept[place] = best[place - 1], kept[place - 1]
                        place -= 1
                    best[place], kept[place] = distances[j], start + j


class Search:
    """Exact among a few thousand complete rows; beyond that, within the nearest k-means cells."""

    def __init__(self, rows: Array, names: Indices) -> None:
        cells = Cells(rows[:1], np.zeros(len(rows), np.intp))
        if len(rows) > _CANDIDATES:
            cells = Cells.of(rows, len(rows) // _CELL_SIZE)
        self._order, self._centres = np.argsort(cells.of_row, kind="stable"), cells.centres
        self._starts = np.searchsorted(cells.of_row[self._order], range(len(cells.centres) + 1))
        self._columns = rows[self._order].T.astype(np.float32, order="C")
        self._names = names[self._order]
        self._available = len(rows) - np.bincount(names).max()

    def _cell_orders(self, Y: Array) -> Indices:
        """For each row, the cells by the distance of their centres on its observed entries."""
        centres, observed = self._centres.T, ~np.isnan(Y)
        return np.argsort(observed @ centres**2 - 2 * np.where(observed, Y, 0.0) @ centres)

    def nearest(self, Y: Array, own: Indices, k: int) -> Indices:
        """Up to k rows for each of Y, nearest first, other than those whose name is its `own`."""
        found = np.empty((len(Y), min(k, self._available)), np.intp)
        if found.size:
            orders, scratch = self._cell_orders(Y), np.empty((2, len(self._names)), np.float32)
            _search(Y, own, orders, self._starts, self._columns, self._names, scratch, found)
        return self._order[found]
