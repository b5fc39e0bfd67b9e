"""Regressions of one column on those most related to it, over the rows that have it."""

from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, row_dots
from lpp_gplvm.predict.fill_forest import MOST_INPUTS, Forest
from lpp_gplvm.predict.fill_local import Table

_SEEN_TOGETHER = 0.1  # An input must be observed in this share of the rows that have the column.
_RIDGES = np.geomspace(1e-4, 1e4, 17)
_FEWEST_ROWS = 3


class _Line(NamedTuple):
    slopes: Array
    intercept: float
    error: float


def _line(moments: Array) -> _Line:
    """The ridge regression of y on x, from the sums of products of (1, x, y) over n rows.

    The ridge has the least generalised cross-validation error, mean residual² / (1 − freedom/n)².
    """
    n = moments[0, 0]
    if n < _FEWEST_ROWS:
        return _Line(np.zeros(len(moments) - 2), 0.0, 1.0)
    means = moments[0, 1:] / n
    scatter = moments[1:, 1:] - n * np.outer(means, means)
    values, vectors = np.linalg.eigh(scatter[:-1, :-1])
    products, inverses = scatter[-1, :-1] @ vectors, 1 / (np.abs(values)[:, None] + _RIDGES)
    residuals = np.abs(scatter[-1, -1] - products**2 @ (inverses + _RIDGES * inverses**2))
    freedom = values @ inverses
    # Cross-validation is no judge of a fit that nearly interpolates.
    squares = n * residuals / np.maximum(n - 1 - freedom, 0.5) ** 2
    squares[freedom >= n / 2] = np.inf
    slopes = vectors @ (products * inverses[:, np.argmin(squares)])
    return _Line(slopes, means[-1] - means[:-1] @ slopes, float(np.sqrt(squares.min())))


def _related(table: Table, members: Indices, column: int) -> Indices:
    """The other columns that correlate most with `column`, of those seen together with it."""
    rows = table.rows[members]
    rows -= rows.mean(axis=0)
    strength = np.abs(rows[:, column] @ rows) / (np.sqrt(row_dots(rows.T, rows.T)) + 1e-9)
    order = np.argsort(-strength.round(6), kind="stable")
    seen = table.known[members].sum(axis=0, dtype=np.int32) > _SEEN_TOGETHER * len(members)
    return np.asarray(order[(order != column) & seen[order]][:MOST_INPUTS])


class ColumnRegressions:
    """A ridge regression and a forest, which can each answer without one fold of the `members`."""

    def __init__(
        self, table: Table, members: Indices, column: int, folds: Indices, n_folds: int
    ) -> None:
        self._inputs = _related(table, members, column)
        X, y = table.rows[np.ix_(members, self._inputs)], table.rows[members, column]
        self._forest = Forest(X, y, folds, n_folds)
        usual = ~table.strays[members][:, np.append(self._inputs, column)].any(axis=1)
        terms = np.column_stack([np.ones(len(y)), X, y])
        parts = [(part := terms[usual & (folds == fold)]).T @ part for fold in range(n_folds)]
        total = np.sum(parts, axis=0)
        self._lines = [_line(total - part) for part in parts]
        self._line_of_all = _line(total)

    def predict(self, guesses: Array, asked: Indices, without: int | None) -> Array:
        """Both regressions' means and deviations for the `asked` rows, as a 2 × 2 × rows array.

        `guesses` holds the means and deviations of all the inputs. Those deviations carry over to
        both regressions by the ridge regression's slopes.
        """
        X, stds = guesses[:, asked[:, None], self._inputs]
        slopes, intercept, error = self._line_of_all if without is None else self._lines[without]
        carried = stds**2 @ slopes**2
        mean, std = self._forest.predict(X, without)
        line = X @ slopes + intercept, np.sqrt(error**2 + carried)
        return np.array([line, (mean, np.sqrt(std**2 + carried))])
