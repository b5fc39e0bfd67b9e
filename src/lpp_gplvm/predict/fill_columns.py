"""Regressions of one column on those most related to it, over the rows that have it."""

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, row_dots
from lpp_gplvm.predict.fill_forest import Forest
from lpp_gplvm.predict.fill_local import Table

_INPUTS = 32
_SEEN_TOGETHER = 0.1
_RIDGES = np.geomspace(1e-4, 1e4, 17)


def _line(X: Array, y: Array) -> tuple[Array, float, float]:
    """Slopes, intercept and error of the ridge regression with the least leave-one-out error."""
    if len(y) < 3:
        return np.zeros(X.shape[1]), 0.0, 1.0
    centre, mean = X.mean(axis=0), y.mean()
    X, y = X - centre, y - mean
    values, vectors = np.linalg.eigh(X.T @ X)
    scores, inverses = X @ vectors, 1 / (np.abs(values)[:, None] + _RIDGES)
    slopes = (y @ scores)[:, None] * inverses
    errors = (y[:, None] - scores @ slopes) / (1 - 1 / len(y) - scores**2 @ inverses)
    # Leaving out one row is no judge of a fit that nearly interpolates.
    squares = np.where(values @ inverses < len(y) / 2, (errors**2).mean(axis=0), np.inf)
    best = vectors @ slopes[:, np.argmin(squares)]
    return best, float(mean - centre @ best), float(np.sqrt(squares.min()))


def _related(table: Table, members: Indices, column: int) -> Indices:
    """The other columns that correlate most with `column`, of those seen together with it."""
    rows = table.rows[members]
    rows -= rows.mean(axis=0)
    strength = np.abs(rows[:, column] @ rows) / (np.sqrt(row_dots(rows.T, rows.T)) + 1e-9)
    order = np.argsort(-strength.round(6), kind="stable")
    seen = table.known[members].mean(axis=0) > _SEEN_TOGETHER
    return np.asarray(order[(order != column) & seen[order]][:_INPUTS])


class ColumnRegressions:
    """A ridge regression and a forest, which can each answer without one fold of the `members`."""

    def __init__(
        self, table: Table, members: Indices, column: int, folds: Indices, n_folds: int
    ) -> None:
        self._inputs = _related(table, members, column)
        X, y = table.rows[np.ix_(members, self._inputs)], table.rows[members, column]
        self._forest = Forest(X, y, folds, n_folds)
        usual = ~table.strays[np.ix_(members, np.r_[column, self._inputs])].any(axis=1)
        X, y, folds = X[usual], y[usual], folds[usual]
        choices = None, *range(n_folds)
        self._lines = {fold: _line(X[folds != fold], y[folds != fold]) for fold in choices}

    def predict(self, guesses: Array, asked: Indices, without: int | None) -> Array:
        """Regressions × (mean, deviation) × the `asked` rows, from their means and deviations.

        The inputs' deviations carry over to both regressions by the ridge regression's slopes.
        """
        X, stds = guesses[:, asked[:, None], self._inputs]
        slopes, intercept, error = self._lines[without]
        carried = np.sqrt(stds**2 @ slopes**2)
        mean, std = self._forest.predict(X, without)
        line = X @ slopes + intercept, np.hypot(error, carried)
        return np.array([line, (mean, np.hypot(std, carried))])
