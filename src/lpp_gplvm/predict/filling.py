"""Filling gaps, with error bars.

A gap's fill is a weighted sum of six regressions on the rest of its row. Two are global: Gaussians
of the values and of their normal scores. Two are local: a linear and a Matérn GP over the nearest
rows. Two belong to the column: a ridge regression and a forest. Observed entries are hidden, as
the table's own gaps fall, and filled without their rows. Those trials give each column its weights,
and the mix of the regressions' deviations for which ±1.645 of them covers 90% of its errors.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.threads import in_parallel
from lpp_gplvm.predict.fill_blend import Blend
from lpp_gplvm.predict.fill_gaussian import related_blocks
from lpp_gplvm.predict.fill_regressions import Regressions, chunks
from lpp_gplvm.predict.fill_scales import Standard
from lpp_gplvm.predict.fill_trials import trials

_MANY_VALUES = 20  # In a column with this many distinct values, few rows are equal by chance.


def _copied(rows: Array) -> Indices:
    """The rows whose repeats must be copies, since they alone have some value in a rich column."""
    found = np.zeros(len(rows), bool)
    for column in rows.T:
        values, first, counts = np.unique(column, return_index=True, return_counts=True)
        found[first[(counts == 1) & ~np.isnan(values) & (len(values) >= _MANY_VALUES)]] = True
    return np.flatnonzero(found)


def _shuffled(rows: Array, counts: Indices) -> tuple[Indices, Indices, Indices]:
    """Each row as often as it occurred, shuffled; a name for each entry; and a row's first one.

    Entries of one name are left out together, so copies of a record share a name. Equal answers to
    a survey are separate evidence, and have separate names.
    """
    origins = np.random.default_rng(0).permutation(np.repeat(np.arange(len(rows)), counts))
    names, first = np.arange(len(origins)), np.full(len(rows), len(origins))
    np.minimum.at(first, origins, names)
    if counts.max() > 1:
        names = np.where(np.isin(origins, _copied(rows)), first[origins], names)
    return origins, np.unique(names, return_inverse=True)[1], first


class _Model(NamedTuple):
    columns: Indices  # These columns vary, and the regressions hold them in this order.
    standard: Standard
    name_of: Indices  # Each training row is left out under this name.
    regressions: Regressions
    blend: Blend


class Filler:
    """Fills gaps in any rows from the training rows. It learns on first use.

    Parameters
    ----------
    rows : ndarray of shape (N, D)
        The distinct training rows, with NaN for gaps. Each column needs an observed value. Answers
        follow any shift or rescaling of a column.
    counts : ndarray of shape (N,), default=None
        How often each row occurred; once by default.

    Examples
    --------
    >>> x = np.linspace(0, 1, 50)
    >>> filled, _ = Filler(np.c_[x, 2 * x]).fill(np.array([[0.25, np.nan]]))
    >>> filled.round(2)
    array([[0.25, 0.5 ]])
    """

    def __init__(self, rows: Array, counts: Indices | None = None) -> None:
        self.rows, self.counts = rows, counts

    @cached_property
    def _least(self) -> Array:
        """Each column's least value, which is the fill of a constant column."""
        return np.asarray(np.fmin.reduce(self.rows, axis=0))

    @cached_property
    def _model(self) -> _Model | None:
        """All that the training rows teach, or None if every column is constant."""
        varying = np.flatnonzero(np.fmax.reduce(self.rows, axis=0) > self._least)
        if not len(varying):
            return None
        counts = np.ones(len(self.rows)) if self.counts is None else np.asarray(self.counts)
        origins, names, first = _shuffled(self.rows, counts.astype(np.intp))
        groups = related_blocks(self.rows[np.ix_(origins[:500], varying)])
        columns, edges = varying[np.concatenate(groups)], np.cumsum([0, *map(len, groups)])
        standard = Standard(Y := self.rows[np.ix_(origins, columns)])
        regressions = Regressions(rows := standard.of(Y), standard.strays(Y), names, edges)
        blend = Blend.of(*trials(regressions), rows)
        return _Model(columns, standard, names[first], regressions, blend)

    def _asked(self, Y: Array, own: Indices | None) -> list[tuple[_Model, Indices, Array, Indices]]:
        """In chunks, the rows that need the model: their numbers, standard values and names."""
        if not np.isnan(Y).any() or (model := self._model) is None:
            return []
        todo = np.flatnonzero(np.isnan(Y)[:, model.columns].any(axis=1))
        own = np.full(len(Y), -1) if own is None else np.asarray(own)
        rows = model.standard.of(Y[np.ix_(todo, model.columns)])
        names = np.where(own < 0, -1, model.name_of[own])[todo]
        return [(model, todo[chunk], rows[chunk], names[chunk]) for chunk in chunks(rows)]

    def completed(self) -> Array:
        """The training rows with their gaps filled, each row left out of its own fill.

        Returns
        -------
        ndarray of shape (N, D)
        """
        return self.fill(self.rows, np.arange(len(self.rows)))[0]

    def fill(
        self, Y: Array, own: Indices | None = None, with_std: bool = False
    ) -> tuple[Array, Array]:
        """Fill each row on its own.

        Parameters
        ----------
        Y : ndarray of shape (M, D)
            Rows with NaN for gaps.
        own : ndarray of shape (M,), default=None
            The training row that each row equals, which is left out, or −1.
        with_std : bool, default=False
            Whether to give deviations.

        Returns
        -------
        filled : ndarray of shape (M, D)
        std : ndarray of shape (M, D)
            0 where observed, in constant columns, and everywhere unless asked for.
        """
        filled, std = np.where(np.isnan(Y), self._least, Y), np.zeros(Y.shape)

        def work(asked: tuple[_Model, Indices, Array, Indices]) -> None:
            model, todo, rows, names = asked
            cells, undo = np.ix_(todo, model.columns), model.standard.undo
            means, stds = _blended(model, rows, names)
            filled[cells] = np.where(np.isnan(rows), undo(means), filled[cells])
            if with_std:
                std[cells] = (undo(means + stds) - undo(means - stds)) / 2

        in_parallel(work, self._asked(Y, own))
        return filled, std

    def sample(self, Y: Array, n: int, own: Indices | None = None) -> Array:
        """Plausible completions of each row, the same on every call.

        Each departs from the fill as one of the row's neighbours does, so they follow the data's
        modes. Together they have about the fill's mean and deviation.

        Parameters
        ----------
        Y : ndarray of shape (M, D)
            Rows with NaN for gaps.
        n : int
            The number of completions of each.
        own : ndarray of shape (M,), default=None
            As for `fill`.

        Returns
        -------
        ndarray of shape (M, n, D)
        """
        samples = np.repeat(np.where(np.isnan(Y), self._least, Y)[:, None], n, axis=1)

        def work(asked: tuple[_Model, Indices, Array, Indices]) -> None:
            model, todo, rows, names = asked
            cells = np.ix_(todo, np.arange(n), model.columns)
            means, stds = _blended(model, rows, names)[:, :, None]
            drawn = model.standard.undo(means + stds * model.regressions.departures(rows, names, n))
            samples[cells] = np.where(np.isnan(rows)[:, None], drawn, samples[cells])

        in_parallel(work, self._asked(Y, own))
        return samples


def _blended(model: _Model, rows: Array, names: Indices) -> Array:
    """The means and deviations of the gaps in standard rows, and 0 elsewhere."""
    found, regressions = np.zeros((2, *rows.shape)), model.regressions
    gaps = np.isnan(rows)
    found[:, gaps] = model.blend(regressions.answer(rows, names, regressions.overall, gaps))
    return found
