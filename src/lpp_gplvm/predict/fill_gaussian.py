"""One Gaussian for all rows, learned through their gaps by expectation maximisation."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky
from scipy.stats import rankdata

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.gp.linear import principal_axes

_BLOCK = 600
_BLOCK_GAPS = 60
_WIDE_BLOCK = 128
_STEPS = 2
_HIDDEN = 0.1
_RIDGES = 3.0 ** -np.arange(10)
_PANEL = 32
_FREEDOM = 4.0


def related_blocks(rows: Array) -> list[Indices]:
    """The columns in groups that go together, few enough in each for a dense covariance."""
    # A row costs the cube of its gaps in a block.
    if rows.shape[1] <= _BLOCK and np.isnan(rows).sum() <= _BLOCK_GAPS * len(rows):
        return [np.arange(rows.shape[1])]
    # Ranks, because neither a column's units nor its outliers should count.
    ranks = rankdata(rows, axis=0, nan_policy="omit")
    columns = np.nan_to_num(ranks / ((~np.isnan(rows)).sum(axis=0) + 1) - 0.5).T

    def halved(group: Indices) -> list[Indices]:
        if len(group) <= _WIDE_BLOCK:
            return [group]
        centred = columns[group] - columns[group].mean(axis=0)
        along = (centred @ principal_axes(centred, 1)[0].T).sum(axis=1) if centred.any() else group
        first, second = np.array_split(group[np.argsort(along, kind="stable")], 2)
        return halved(first) + halved(second)

    return halved(np.arange(len(columns)))


@compiled
def _swept(A: Array) -> Array:
    n = len(A)
    pivot = np.empty(n)
    for p in range(n):
        scale, source = 1 / A[p, p], A[p]
        for j in range(n):
            pivot[j] = source[j] * scale
        # This leaves −Aᵢₚ/Aₚₚ in column p, with no lone store to stall the vector loop.
        pivot[p] = 1 + scale
        for i in range(n):
            row = A[i]
            factor = row[p]
            for j in range(n):
                row[j] -= factor * pivot[j]
        pivot[p] = scale
        for j in range(n):
            source[j] = pivot[j]
    return A


@compiled
def inverse(A: Array) -> Array:
    """A⁻¹ for positive definite A, which it overwrites, by Gauss–Jordan elimination in panels.

    LAPACK takes several times as long on matrices this small.
    """
    n = len(A)
    if n <= 2 * _PANEL:
        return _swept(A)
    update = np.empty((n, n))
    for a in range(0, n, _PANEL):
        b = min(a + _PANEL, n)
        pivot, columns = _swept(A[a:b, a:b].copy()), A[:, a:b].copy()
        A[:, a:b] = 0.0
        for p in range(a, b):
            A[p, p] = 1.0
        rows = np.dot(pivot, A[a:b])
        np.dot(columns, rows, update)
        for i in range(n):
            for j in range(n):
                A[i, j] = rows[i - a, j] if a <= i < b else A[i, j] - update[i, j]
    return A


@compiled
def _gap_covariance(precision: Array, gaps: Indices, start: int) -> Array:
    """(Pₘₘ)⁻¹, the covariance of the `gaps` m of one block, given its other columns."""
    A = np.empty((len(gaps), len(gaps)))
    for a in range(len(gaps)):
        for b in range(len(gaps)):
            A[a, b] = precision[gaps[a], gaps[b] - start]
    return inverse(A)


@compiled
def _expect(rows: Array, precision: Array, stds: Array, scatter: Array, misfits: Array) -> None:
    """Fill centred rows by yₘ = −Pₘₘ⁻¹Pₘₒyₒ. Add Pₘₘ⁻¹ to `scatter`, and yᵀPy to `misfits`."""
    zeroed = np.where(np.isnan(rows), 0.0, rows)
    pulls = np.dot(zeroed, precision)
    for i in range(len(rows)):
        row, pull, gaps = rows[i], pulls[i], np.flatnonzero(np.isnan(rows[i]))
        for j in range(len(row)):
            row[j] = zeroed[i, j]
            misfits[i] += row[j] * pull[j]
        if len(gaps) == 0:
            continue
        covariance = _gap_covariance(precision, gaps, 0)
        for a, d in enumerate(gaps):
            for b, e in enumerate(gaps):
                row[d] -= covariance[a, b] * pull[e]
                scatter[d, e] += covariance[a, b]
            stds[i, d] = np.sqrt(covariance[a, a])
            misfits[i] += row[d] * pull[d]


def _ladder(rows: Array, ridges: Array) -> Iterator[tuple[Array, Array, Array]]:
    """The mean, the precision (S + λI)⁻¹ and the filled rows after EM steps at each ridge λ."""
    N, D = rows.shape
    known = ~np.isnan(rows)
    counts = known.sum(axis=0)
    mean = np.nansum(rows, axis=0) / np.maximum(counts, 1)
    filled, scatter = np.where(known, rows - mean, 0.0), np.diag((N - counts).astype(float))
    for ridge in ridges:
        for _ in range(1 if known.all() else _STEPS):
            precision = inverse((filled.T @ filled + scatter) / N + ridge * np.eye(D))
            filled, scatter = np.ascontiguousarray(rows - mean), np.zeros((D, D))
            _expect(filled, precision, np.empty((N, D)), scatter, np.zeros(N))
            mean = mean + (shift := filled.mean(axis=0))
            filled -= shift
        yield mean, precision, filled + mean


def best_ridges(rows: Array) -> Array:
    """The falling ridges, down to the one that best fills entries hidden from a block's rows."""
    hidden = (np.random.default_rng(0).random(rows.shape) < _HIDDEN) & ~np.isnan(rows)
    least = np.inf
    for rung, (*_, filled) in enumerate(_ladder(np.where(hidden, np.nan, rows), _RIDGES)):
        if (error := np.abs(filled - rows)[hidden].sum()) >= least:
            return _RIDGES[:rung]
        least = error
    return _RIDGES


class Gaussian(NamedTuple):
    """A Gaussian whose blocks of columns, between successive `edges`, are independent.

    Row d of `precision` holds that row of its block's precision matrix.
    """

    edges: Indices
    mean: Array
    precision: Array

    @classmethod
    def of(cls, rows: Array, edges: Indices, ridges: list[Array]) -> "Gaussian":
        D = rows.shape[1]
        gaussian = cls(edges, np.empty(D), np.zeros((D, np.diff(edges).max())))
        for (block, precision), ladder in zip(gaussian.blocks(), ridges, strict=True):
            gaussian.mean[block], precision[:], _ = deque(_ladder(rows[:, block], ladder), 1)[0]
        return gaussian

    def blocks(self) -> list[tuple[slice, Array]]:
        """Each block's columns and precision."""
        ends = zip(self.edges[:-1], self.edges[1:], strict=True)
        return [(slice(a, b), self.precision[a:b, : b - a]) for a, b in ends]

    def pulls(self, rows: Array) -> Array:
        """Px for each complete row x."""
        return np.hstack([rows[:, block] @ precision for block, precision in self.blocks()])

    def random_pulls(self, count: int) -> Array:
        """P(x − mean) for fixed draws x."""
        random, roots = np.random.default_rng(0), [cholesky(P) for _, P in self.blocks()]
        return np.hstack([random.normal(size=(count, len(root))) @ root for root in roots])

    def given(self, Y: Array) -> tuple[Array, Array]:
        """Y with its gaps at their means, stacked on their deviations; and each row's surprise.

        That is the factor √((ν + yₒᵀCₒₒ⁻¹yₒ)/(ν + |o|)) on the deviations of a Student's t.
        """
        found, misfits = np.empty((2, *Y.shape)), np.zeros(len(Y))
        for block, precision in self.blocks():
            rows, P = np.ascontiguousarray(Y[:, block] - self.mean[block]), precision.copy()
            _expect(rows, P, stds := np.zeros(rows.shape), np.zeros(P.shape), misfits)
            found[:, :, block] = rows + self.mean[block], stds
        observed = (~np.isnan(Y)).sum(axis=1)
        return found, np.sqrt((_FREEDOM + np.abs(misfits)) / (_FREEDOM + observed))


@compiled
def gap_errors(gaussian: Gaussian, pulls: Array, gaps: Indices) -> tuple[Array, Array]:
    """The errors Pₘₘ⁻¹(Px)ₘ of filling these `gaps` in each x, from Px; and (Px)ₘ. Gaps × rows."""
    at_gaps = np.empty((len(gaps), len(pulls)))
    for j in range(len(pulls)):
        for g, d in enumerate(gaps):
            at_gaps[g, j] = pulls[j, d]
    errors, ends = np.empty(at_gaps.shape), np.searchsorted(gaps, gaussian.edges)
    for block, start in enumerate(gaussian.edges[:-1]):
        a, b = ends[block], ends[block + 1]
        if a < b:
            np.dot(_gap_covariance(gaussian.precision, gaps[a:b], start), at_gaps[a:b], errors[a:b])
    return errors, at_gaps
