"""Each column's weights on the regressions, and its error bars, from their errors in trials."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtrit

from lpp_gplvm.gp.arrays import Array, Indices, row_dots

# A column leans on what suits all columns. These say for how many trials of its own that counts.
_MEAN_PRIOR, _SPREAD_PRIOR, _SIZE_PRIOR, _QUANTILE_PRIOR = 40.0, 5.0, 2.0, 40.0
_SWEEPS = 60


class Answers(NamedTuple):
    """For each gap, in row order: its column, and each regression's mean and deviation.

    `pattern_std` is the Gaussian's deviation, which depends only on which entries are missing.
    """

    columns: Indices
    means: Array
    stds: Array
    pattern_std: Array

    @classmethod
    def joined(cls, parts: Sequence["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _non_negative(gram: Array, moments: Array, start: Array) -> Array:
    """For each column, the w ≥ 0 that minimises wᵀGw − 2mᵀw, by coordinate descent."""
    weights = np.broadcast_to(start, moments.shape).copy()
    for _ in range(_SWEEPS):
        for e in range(weights.shape[1]):
            step = (moments[:, e] - row_dots(gram[:, e], weights)) / gram[:, e, e]
            weights[:, e] = np.maximum(weights[:, e] + step, 0.0)
    return weights


def _mean_weights(trials: Answers, truth: Array, by_column: csr_array) -> Array:
    """Non-negative least squares in each column, with a prior at the weights that suit all."""
    E, D = trials.means.shape[1], by_column.shape[0]
    F, y = trials.means / trials.pattern_std[:, None], truth / trials.pattern_std
    gram = np.stack([by_column @ (F * F[:, [e]]) for e in range(E)], axis=1)
    moments, counts = by_column @ (F * y[:, None]), by_column @ np.ones(len(y))
    even = np.full(E, 1 / E)
    noise = (by_column @ (y - F @ even) ** 2 + 1e-6) / (counts + 1e-6)
    gram, moments = gram / noise[:, None, None], moments / noise[:, None]
    prior = _MEAN_PRIOR * np.eye(E)
    pooled = _non_negative(
        gram.mean(axis=0, keepdims=True) + prior / D,
        (moments.mean(axis=0) + even @ prior / D)[None],
        even,
    )
    return _non_negative(gram + prior, moments + pooled @ prior, pooled)


def _spread_weights(spreads: Array, sizes: Array, columns: Indices, by_column: csr_array) -> Array:
    """The u > 0 for which errors of these `sizes` are likeliest under Laplace scales Σ uₑsₑ."""

    def likeliest(groups: csr_array, of: Indices, prior: Array) -> Array:
        """Weights for each group of trials by multiplicative steps. Trial i is in group of[i]."""
        weights, scaled = np.tile(prior, (groups.shape[0], 1)), groups.copy()
        for _ in range(20):
            scales = row_dots(spreads, weights.take(of, axis=0))[groups.indices]
            scaled.data = 1 / scales
            expected = scaled @ spreads
            scaled.data *= sizes[groups.indices] / scales
            gained = weights * (scaled @ spreads)
            weights = (gained + _SPREAD_PRIOR) / (expected + _SPREAD_PRIOR / prior)
        return weights

    E = spreads.shape[1]
    pooled = likeliest(csr_array(np.ones((1, len(sizes)))), 0 * columns, np.full(E, 1 / E))
    return likeliest(by_column, columns, pooled[0])


def _coverage_factors(ratios: Array, columns: Indices, D: int) -> Array:
    """The factor that makes ±1.645 deviations cover 90% of each column's errors.

    Few trials fix the errors' mean size better than their tail, whose shape leans on all columns.
    """
    counts = np.bincount(columns, minlength=D)
    sizes = (np.bincount(columns, ratios, D) + _SIZE_PRIOR) / (counts + _SIZE_PRIOR)
    ratios = ratios / sizes[columns]
    ordered = ratios[np.lexsort((ratios, columns))]
    rank = np.minimum(np.rint(0.9 * (counts + 1)).astype(np.intp), counts) - 1
    own = ordered[np.cumsum(counts) - counts + rank]
    overall = np.quantile(ratios, 0.9)
    quantiles = (counts * own + _QUANTILE_PRIOR * overall) / (counts + _QUANTILE_PRIOR)
    # Few trials flatter the weights that they chose, and widen the bars as for Student's t.
    return np.asarray(sizes * quantiles * stdtrit(1 + counts / 2, 0.95) / ndtri(0.95) ** 2)


def _spreads(answers: Answers) -> Array:
    """The regressions' deviations and, last, how far their means disagree."""
    return np.add(np.column_stack([answers.stds, answers.means.std(axis=1)]), 1e-9, order="C")


class Blend(NamedTuple):
    """Each column's weights on the regressions' means, and on their `_spreads`.

    No deviation is below `least_std`, which is how far one row can move the column's mean. Trials
    leave rows out, so in a column that only a few rows make vary, they can miss every error.
    """

    of_means: Array
    of_spreads: Array
    least_std: Array

    @classmethod
    def of(cls, trials: Answers, truth: Array, rows: Array) -> "Blend":
        """From the trials' answers, the values hidden in them, and all standard training rows."""
        columns, n, D = trials.columns, len(truth), rows.shape[1]
        by_column = csr_array((np.ones(n), (columns, np.arange(n))), shape=(D, n))
        of_means, spreads = _mean_weights(trials, truth, by_column), _spreads(trials)
        sizes = np.abs(truth - row_dots(trials.means, of_means[columns]))
        of_spreads = _spread_weights(spreads, sizes, columns, by_column)
        ratios = sizes / row_dots(spreads, of_spreads[columns])
        least_std = np.nanmax(np.abs(rows), axis=0) / np.sum(~np.isnan(rows), axis=0)
        return cls(of_means, of_spreads * _coverage_factors(ratios, columns, D)[:, None], least_std)

    def __call__(self, answers: Answers) -> tuple[Array, Array]:
        """Each gap's mean and deviation."""
        means = row_dots(answers.means, self.of_means[answers.columns])
        stds = row_dots(_spreads(answers), self.of_spreads[answers.columns])
        return means, np.maximum(stds, self.least_std[answers.columns])
