"""GP regressions of a row's gaps on its observed entries, over the rows nearest to it."""

from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask
from lpp_gplvm.gp.compiled import compiled, decay
from lpp_gplvm.predict.fill_gaussian import Gaussian, gap_errors, gaps_of, inverse

# The Matérn kernel's squared lengthscale is this many times the neighbours' mean squared distance.
_WIDTH = 2.0
_NOISE = 0.003  # This is the Matérn GP's noise, for a signal of variance 1.
_DOUBT = 0.5  # This share of a guessed entry's variance adds to its row's squared distances.
# The linear GP's slopes and offset have these variances, if its farthest neighbour's noise is 1.
_SLOPE, _OFFSET = 0.7, 0.3
_FEWEST = 8  # A GP answers only for a column that this many of the neighbours have.


class Table(NamedTuple):
    """The training rows, with first guesses in their gaps and those guesses' variances in `doubts`.

    `known` marks the observed entries, and `strays` the lone outliers among them.
    """

    rows: Array
    known: Mask
    strays: Mask
    doubts: Array


@compiled
def _forward(Q: Array, unknown: Indices, L: Array, b: Array) -> None:
    """b ← L⁻¹b, where LLᵀ is Q at the `unknown` rows. L's diagonal is stored inverted."""
    for i in range(len(unknown)):
        for j in range(i + 1):
            total = Q[unknown[i], unknown[j]]
            for c in range(j):
                total -= L[i, c] * L[j, c]
            if j < i:
                L[i, j] = total * L[j, j]
                b[i] -= L[i, j] * b[j]
            else:
                L[i, i] = 1 / np.sqrt(total)
        b[i] *= L[i, i]


@compiled
def _krige(K: Array, targets: Array, known: Mask, near: Indices, gaps: Indices) -> Array:
    """Each gap's mean and deviation from its `targets`; NaN if too few neighbours have one.

    K covers the neighbours and, last, the row, and so do the columns of `targets`. Both are
    overwritten. With Q = K⁻¹, the rows u that lack a column have the mean −Qᵤᵤ⁻¹Qᵤₒtₒ and the
    covariance s²Qᵤᵤ⁻¹, so one inverse serves all columns. The likeliest s² is tₒᵀKₒₒ⁻¹tₒ/|o|.
    """
    k, Q = len(near), inverse(K)
    for g in range(len(gaps)):
        for j in range(k):
            targets[g, j] *= known[near[j], gaps[g]]
        targets[g, k] = 0.0
    pulls, answers = np.empty(targets.shape), np.empty((2, len(gaps)))
    np.dot(targets, Q, pulls)
    unknown, L = np.empty(k + 1, np.intp), np.empty((k + 2, k + 1))
    b = L[k + 1]
    for g in range(len(gaps)):
        n, fit = 0, 0.0
        for j in range(k):
            unknown[n], b[n] = j, pulls[g, j]
            n += 1 - known[near[j], gaps[g]]
            fit += targets[g, j] * pulls[g, j]
        answers[0, g] = answers[1, g] = np.nan
        if k - n >= _FEWEST:
            unknown[n], b[n] = k, pulls[g, k]
            _forward(Q, unknown[: n + 1], L, b)
            for j in range(n + 1):
                fit -= b[j] * b[j]
            answers[0, g] = -b[n] * L[n, n]
            answers[1, g] = np.sqrt(max(fit, 0.0) / (k - n)) * L[n, n]
    return answers


@compiled
def _matern_kernel(K: Array, doubts: Array, norms: Array) -> None:
    """Turn inner products into 1 + Matérn 3/2, with a lengthscale as wide as the neighbourhood."""
    total = 0.0
    for a in range(len(K)):
        norms[a] = K[a, a] + doubts[a]
        total += norms[a]
    rate = 3 / (_WIDTH * total / len(K) + 1e-6)
    for a in range(len(K)):
        for b in range(min((a | 7) + 1, len(K))):  # `inverse` reads only the lower triangle.
            r = np.sqrt(max(norms[a] + norms[b] - 2 * K[a, b], 0.0) * rate)
            K[a, b] = 1 + (1 + r) * decay(r)
        K[a, a] = 2 + _NOISE


@compiled
def _smooth_fills(Y: Array, near: Indices, table: Table, offsets: Array, answers: Array) -> None:
    k, D = near.shape[1], Y.shape[1]
    K, scratch = np.empty((k + 1, k + 1)), np.empty((2, k + 1))
    doubts = scratch[0]
    doubts[k] = 0.0
    for i in range(len(Y)):
        row, gaps = Y[i], gaps_of(Y[i])
        targets = np.empty((len(gaps), k + 1))
        for j in range(k):
            values, doubt, total = table.rows[near[i, j]], table.doubts[near[i, j]], 0.0
            for d in range(D):
                offset, variance = values[d] - row[d], doubt[d]
                offsets[j, d] = 0.0 if np.isnan(offset) else offset
                total += 0.0 if np.isnan(offset) else variance
            doubts[j] = _DOUBT * total
            for g in range(len(gaps)):
                targets[g, j] = values[gaps[g]]
        np.dot(offsets, offsets.T, K)
        _matern_kernel(K, doubts, scratch[1])
        found = _krige(K, targets, table.known, near[i], gaps)
        for g in range(len(gaps)):
            if not np.isnan(found[0, g]):
                answers[0, i, gaps[g]], answers[1, i, gaps[g]] = found[0, g], found[1, g]


def smooth_fills(Y: Array, near: Indices, table: Table, start: Array) -> Array:
    """The means and deviations of Matérn GPs of the values; `start` where neighbours lack a column.

    A neighbour's guessed entries add their variance to its distance from every other row.
    """
    offsets, answers = np.zeros((near.shape[1] + 1, Y.shape[1])), start.copy()
    _smooth_fills(Y, np.ascontiguousarray(near), table, offsets, answers)
    return answers


@compiled
def _linear_kernel(K: Array, errors: Array, at_gaps: Array, noises: Array, sums: Array) -> None:
    """Turn xᵀPx′ into a constant plus xₒᵀCₒₒ⁻¹x′ₒ about the neighbours' centre, plus noise."""
    k, through_gaps, trace, middle = len(K) - 1, np.empty(K.shape), 0.0, 0.0
    np.dot(errors.T, at_gaps, through_gaps)
    for a in range(k + 1):
        total = 0.0
        for b in range(k + 1):
            K[a, b] -= through_gaps[a, b]
            total += K[a, b]
        sums[a], trace, middle = total / k, trace + K[a, a], middle + total / (k * k)
    scale = _SLOPE * (k + 1) / (trace + 1e-3)
    for a in range(k + 1):
        own = middle - sums[a]
        for b in range(k + 1):
            K[a, b] = _OFFSET + scale * (K[a, b] - sums[b] + own)
        K[a, a] += noises[a]


@compiled
def _linear_fills(
    Y: Array,
    own_pulls: Array,
    near: Indices,
    table: Table,
    gaussian: Gaussian,
    pulls: Array,
    noises: Array,
    scratch: Array,
    answers: Array,
) -> None:
    k, D = near.shape[1], Y.shape[1]
    offsets, pull_offsets = scratch[0], scratch[1]
    K, sums = np.empty((k + 1, k + 1)), np.empty(k + 1)
    for i in range(len(Y)):
        gaps, filled, own_pull = gaps_of(Y[i]), answers[0, i], own_pulls[i]
        for j in range(k):
            row, pull = table.rows[near[i, j]], pulls[near[i, j]]
            for d in range(D):
                offsets[j, d], pull_offsets[j, d] = row[d] - filled[d], pull[d] - own_pull[d]
        errors, at_gaps = gap_errors(gaussian, pull_offsets, gaps)
        np.dot(offsets, pull_offsets.T, K)
        _linear_kernel(K, errors, at_gaps, noises, sums)
        found = _krige(K, errors, table.known, near[i], gaps)
        for g in range(len(gaps)):
            if not np.isnan(found[0, g]):
                filled[gaps[g]] += found[0, g]
                answers[1, i, gaps[g]] = found[1, g]


def linear_fills(
    Y: Array, near: Indices, table: Table, gaussian: Gaussian, pulls: Array, start: Array
) -> Array:
    """The Gaussian's answers `start`, corrected by linear GPs of its errors on the neighbours.

    `pulls` holds Px for each of the table's rows x. The noise grows with a neighbour's rank.
    """
    k, answers = near.shape[1], start.copy()
    noises = np.arange(1, k + 2) / max(k, 1)
    noises[k] = 1 / np.mean(1 / noises)  # The row's own is the one that the amplitude is fitted to.
    own_pulls, scratch = gaussian.pulls(start[0]), np.zeros((2, k + 1, Y.shape[1]))
    _linear_fills(Y, own_pulls, near, table, gaussian, pulls, noises, scratch, answers)
    return answers
