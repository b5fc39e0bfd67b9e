"""GP regressions of a row's gaps on its observed entries, over the rows nearest to it."""

from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask
from lpp_gplvm.gp.compiled import compiled, decay
from lpp_gplvm.predict.fill_gaussian import Gaussian, gap_errors, inverse

_WIDTH = 2.0  # The Matérn kernel's squared lengthscale, over the neighbours' mean squared distance.
_NOISE = 0.003
_DOUBT = 0.5
_SLOPE = 0.7  # The linear kernel's mean variance, over the farthest neighbour's noise.
_OFFSET = 0.3
_FEWEST = 8


class Table(NamedTuple):
    """The training rows, with first guesses in their gaps."""

    rows: Array
    known: Mask
    strays: Mask
    doubts: Array  # The variance of each guess.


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
    """Each gap's mean and deviation from its `targets` (gaps × neighbours); NaN if too few.

    K covers the neighbours and, last, the row. With Q = K⁻¹, and u the rows that lack a column,
    those have the mean −Qᵤᵤ⁻¹Qᵤₒtₒ and the covariance s²Qᵤᵤ⁻¹, so one inverse serves all columns.
    The amplitude is the likeliest: s² = tₒᵀKₒₒ⁻¹tₒ/|o|.
    """
    k, Q = len(near), inverse(K)
    t, answers = np.zeros((len(gaps), k + 1)), np.full((2, len(gaps)), np.nan)
    for j in range(k):
        for g, d in enumerate(gaps):
            t[g, j] = known[near[j], d] * targets[g, j]
    pulls = np.dot(t, Q)
    unknown, L, b = np.empty(k + 1, np.intp), np.empty((k + 1, k + 1)), np.empty(k + 1)
    for g, d in enumerate(gaps):
        n, fit = 0, 0.0
        for j in range(k):
            unknown[n], b[n] = j, pulls[g, j]
            n += 1 - known[near[j], d]
            fit += t[g, j] * pulls[g, j]
        if k - n >= _FEWEST:
            unknown[n], b[n] = k, pulls[g, k]
            _forward(Q, unknown[: n + 1], L, b)
            for j in range(n + 1):
                fit -= b[j] ** 2
            answers[0, g] = -b[n] * L[n, n]
            answers[1, g] = np.sqrt(max(fit, 0.0) / (k - n)) * L[n, n]
    return answers


@compiled
def smooth_fills(Y: Array, near: Indices, table: Table, answers: Array) -> None:
    """Overwrite the means and deviations in `answers` with those of GPs of the values.

    The kernel is 1 + Matérn 3/2, as wide as the neighbourhood. A neighbour's guessed entries add
    their variance to its distance from every other row.
    """
    k, D = near.shape[1], Y.shape[1]
    offsets, doubts = np.zeros((k + 1, D)), np.zeros(k + 1)
    for i, row in enumerate(Y):
        gaps = np.flatnonzero(np.isnan(row))
        targets = np.empty((len(gaps), k))
        for j, other in enumerate(near[i]):
            values, doubt, total = table.rows[other], table.doubts[other], 0.0
            for d in range(D):
                offsets[j, d] = 0.0 if np.isnan(row[d]) else values[d] - row[d]
                total += 0.0 if np.isnan(row[d]) else doubt[d]
            doubts[j] = _DOUBT * total
            for g, gap in enumerate(gaps):
                targets[g, j] = values[gap]
        K = np.dot(offsets, offsets.T)
        norms = np.diag(K) + doubts
        rate = 3 / (_WIDTH * norms.mean() + 1e-6)
        for a in range(k + 1):
            for b in range(k + 1):
                r = np.sqrt(max(norms[a] + norms[b] - 2 * K[a, b], 0.0) * rate)
                K[a, b] = 1 + (1 + r) * decay(r)
            K[a, a] = 2 + _NOISE
        found = _krige(K, targets, table.known, near[i], gaps)
        for g, gap in enumerate(gaps):
            if not np.isnan(found[0, g]):
                answers[0, i, gap], answers[1, i, gap] = found[0, g], found[1, g]


@compiled
def linear_fills(
    Y: Array,
    pulled: Array,
    near: Indices,
    table: Table,
    gaussian: Gaussian,
    pulls: Array,
    answers: Array,
) -> None:
    """Correct the Gaussian's `answers` by GPs of its errors on each row's neighbours.

    The kernel is a constant plus xₒᵀCₒₒ⁻¹x′ₒ about the neighbours' centre, and the noise grows with
    a neighbour's rank. `pulled` and `pulls` hold Px for the Gaussian's fills and the table's rows.
    """
    k, D = near.shape[1], Y.shape[1]
    offsets, drawn = np.zeros((k + 1, D)), np.zeros((k + 1, D))
    noises = np.arange(1, k + 2) / k
    noises[k] = 1 / np.mean(1 / noises)  # The row's own is the one that the amplitude is fitted to.
    for i in range(len(Y)):
        gaps = np.flatnonzero(np.isnan(Y[i]))
        filled, own_pull = answers[0, i], pulled[i]
        for j, other in enumerate(near[i]):
            row, pull = table.rows[other], pulls[other]
            for d in range(D):
                offsets[j, d], drawn[j, d] = row[d] - filled[d], pull[d] - own_pull[d]
        errors, at_gaps = gap_errors(gaussian, drawn, gaps)
        K = np.dot(offsets, drawn.T) - np.dot(errors.T, at_gaps)
        scale = _SLOPE * (k + 1) / (np.trace(K) + 1e-3)
        centre = K.sum(axis=1) / k
        middle = centre.sum() / k
        for a in range(k + 1):
            for b in range(k + 1):
                K[a, b] = _OFFSET + scale * (K[a, b] - centre[a] - centre[b] + middle)
            K[a, a] += noises[a]
        found = _krige(K, errors, table.known, near[i], gaps)
        for g, gap in enumerate(gaps):
            if not np.isnan(found[0, g]):
                answers[0, i, gap], answers[1, i, gap] = filled[gap] + found[0, g], found[1, g]
