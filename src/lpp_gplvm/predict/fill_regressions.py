"""The six regressions of a row's gaps on its observed entries."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask, blocks
from lpp_gplvm.gp.threads import in_parallel
from lpp_gplvm.locality.neighbors import groups
from lpp_gplvm.predict.fill_blend import Answers
from lpp_gplvm.predict.fill_columns import ColumnRegressions
from lpp_gplvm.predict.fill_gaussian import Gaussian, best_ridges, gap_errors
from lpp_gplvm.predict.fill_local import Table, linear_fills, smooth_fills
from lpp_gplvm.predict.fill_scales import Scores
from lpp_gplvm.predict.fill_search import Search

FOLDS = 5
# With the row itself, these numbers of neighbours fill whole vector registers.
_LINEAR_NEIGHBORS, _SMOOTH_NEIGHBORS = 47, 31
_GAUSSIAN_ROWS = 5000  # The Gaussians learn from at most this many rows.
_COLUMN_ENTRIES = 400_000  # A column's regressions learn from rows with this many entries at most.
_COLUMNS_UP_TO = 1000  # The columns of a wider table get no regressions of their own.
_RARE = 0.1  # A column is rare if less than this share of it is observed.


def chunks(rows: Array, parts: int = 8) -> list[slice]:
    """Up to `parts` slices of the rows that are each worth a thread, or more if memory asks."""
    return blocks(len(rows), min(max(-(-len(rows) // parts), 256), 500_000 // rows.shape[1] + 1))


class Gaussians(NamedTuple):
    """The Gaussians of values and of scores, learned `without` one fold or from all rows."""

    without: int | None
    of_values: Gaussian
    of_scores: Gaussian
    pulls: Array  # This holds Px for each training row x, where P is the values' precision.


class Regressions:
    """All six, learned from shuffled, standard rows Y. Rows of one name are left out together.

    Each regression learns a column only from the rows that have it, so none is taught its own
    guesses. As inputs, the other rows' gaps hold a first guess from the GPs. The lone outliers
    in `strays` take no part in linear fits of all rows, which a single one would tilt. `edges`
    bound the Gaussians' blocks of columns.
    """

    def __init__(self, Y: Array, strays: Mask, names: Indices, edges: Indices) -> None:
        self.Y, self.names, self.folds, self._edges = Y, names, names % FOLDS, edges
        self.strays, self._scores, known = strays, Scores(Y), ~np.isnan(Y)
        # Subsets are taken in this order, in which the rows that have a rare column come early.
        shares = np.broadcast_to(known.mean(axis=0), Y.shape)
        rarity = shares.min(axis=1, where=known, initial=_RARE)
        self.preferred = np.argsort(rarity * np.arange(len(Y)), kind="stable")
        self._ridges = [
            [best_ridges(view[:, a:b]) for a, b in pairwise(edges)] for view in self._views(None)
        ]
        of_values, of_scores = self._gaussians(None)
        rows, doubts = Y.copy(), np.empty(Y.shape, np.float32)
        for chunk in chunks(Y):
            rows[chunk], stds = of_values.given(Y[chunk])[0]
            doubts[chunk] = stds**2
        self._adopt(Table(rows, known, strays, doubts), of_values, of_scores)
        if not known.all():
            rows = np.vstack(in_parallel(self._first_guesses, chunks(Y)))
            self._adopt(Table(rows, known, strays, doubts), of_values, of_scores)
        D = Y.shape[1]
        self._columns = in_parallel(self._column, range(D if D <= _COLUMNS_UP_TO else 0))

    def _views(self, without: int | None) -> tuple[Array, Array]:
        """The values and the normal scores of the rows that the Gaussians learn from."""
        members = self.preferred[self.folds[self.preferred] != without][:_GAUSSIAN_ROWS]
        rows = self.Y[members]
        return np.where(self.strays[members], np.nan, rows), self._scores.of(rows)

    def _gaussians(self, without: int | None) -> list[Gaussian]:
        views = zip(self._views(without), self._ridges, strict=True)
        return [Gaussian.of(rows, self._edges, ridges) for rows, ridges in views]

    def without(self, fold: int) -> Gaussians:
        """The Gaussians as the other folds alone teach them."""
        of_values, of_scores = self._gaussians(fold)
        return Gaussians(fold, of_values, of_scores, of_values.pulls(self._table.rows))

    def _adopt(self, table: Table, of_values: Gaussian, of_scores: Gaussian) -> None:
        """Take the table's guesses as the inputs from now on."""
        self._table, self._search = table, Search(table.rows, self.names)
        self.overall = Gaussians(None, of_values, of_scores, of_values.pulls(table.rows))

    def _first_guesses(self, chunk: slice) -> Array:
        rows, todo = self.Y[chunk].copy(), ~self._table.known[chunk].all(axis=1)
        start = self.overall.of_values.given(rows[todo])[0]
        linear, smooth = self._local(rows[todo], self.names[chunk][todo], self.overall, start)
        rows[todo] = (linear[0] + smooth[0]) / 2
        return rows

    def _column(self, column: int) -> ColumnRegressions:
        members = np.flatnonzero(self._table.known[:, column])[: _COLUMN_ENTRIES // self.Y.shape[1]]
        return ColumnRegressions(self._table, members, column, self.folds[members], FOLDS)

    def _local(
        self, Y: Array, own: Indices, gaussians: Gaussians, start: Array
    ) -> tuple[Array, Array]:
        """The two GPs' means and deviations. Where neighbours lack a column, `start` stands."""
        gaussian, near = gaussians.of_values, self._search.nearest(Y, own, _LINEAR_NEIGHBORS)
        linear = linear_fills(Y, near, self._table, gaussian, gaussians.pulls, start)
        return linear, smooth_fills(Y, near[:, :_SMOOTH_NEIGHBORS], self._table, start)

    def answer(self, Y: Array, own: Indices, gaussians: Gaussians, wanted: Mask) -> Answers:
        """Every regression's answer for the `wanted` gaps, in rows that each have some gap."""
        overall, surprise = gaussians.of_values.given(Y)
        ranked = self._scores.moments(gaussians.of_scores.given(self._scores.of(Y))[0], wanted)
        linear, smooth = self._local(Y, own, gaussians, overall)
        cells = np.nonzero(wanted)
        found = np.empty((6 if self._columns else 4, 2, len(cells[0])))
        found[0], found[1] = overall[:, wanted], ranked
        found[2], found[3] = linear[:, wanted], smooth[:, wanted]
        pattern_stds = found[0, 1].copy()
        found[0, 1] *= surprise[cells[0]]
        guesses = (linear + smooth) / 2
        for d, asked in enumerate(groups(cells[1], Y.shape[1])):
            if self._columns and len(asked):
                found[4:, :, asked] = self._columns[d].predict(
                    guesses, cells[0][asked], gaussians.without
                )
        return Answers(cells[1], found[:, 0].T, found[:, 1].T, pattern_stds)

    def departures(self, Y: Array, own: Indices, n: int) -> Array:
        """For each row, n joint errors of its gaps, at mean 0 and variance 1: rows × n × columns.

        Each is the Gaussian's error on one of the row's neighbours, were that to have the same
        gaps. Where the neighbour lacks a value itself, a draw from the Gaussian stands in.
        """
        near = self._search.nearest(Y, own, max(n, _LINEAR_NEIGHBORS))
        gaussian, k = self.overall.of_values, near.shape[1]
        draws, found = gaussian.random_pulls(k), np.zeros((len(Y), n, Y.shape[1]))
        centre = gaussian.pulls(gaussian.mean[None])
        for row, others, out in zip(Y, near, found, strict=True):
            gaps = np.flatnonzero(np.isnan(row))
            pulls = np.vstack([self.overall.pulls[others] - centre, draws])
            real, drawn = np.split(gap_errors(gaussian, pulls, gaps)[0].T, 2)
            errors = np.where(self._table.known[np.ix_(others, gaps)], real, drawn)
            errors -= errors.mean(axis=0)
            out[:, gaps] = errors[np.arange(n) * k // n] / (errors.std(axis=0) + 1e-9)
        return found
