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

# A table with more columns, or more gaps a row, is cut into blocks of at most `_BLOCK_COLUMNS`.
_MOST_COLUMNS, _MOST_GAPS, _BLOCK_COLUMNS = 600, 60, 128
_RIDGES = 3.0 ** -np.arange(10)
_STEPS_A_RIDGE = 2
_HIDDEN = 0.1  # This share of the entries is hidden to choose the last ridge.
_DEGREES_OF_FREEDOM = 4.0


def related_blocks(rows: Array) -> list[Indices]:
    """The columns in groups that go together, few enough in each for a dense covariance."""
    # A row costs the cube of its gaps in a block.
    if rows.shape[1] <= _MOST_COLUMNS and np.isnan(rows).sum() <= _MOST_GAPS * len(rows):
        return [np.arange(rows.shape[1])]
    # Ranks are compared, because neither a column's units nor its outliers should count.
    ranks = rankdata(rows, axis=0, nan_policy="omit")
    columns = np.nan_to_num(ranks / ((~np.isnan(rows)).sum(axis=0) + 1) - 0.5).T

    def halved(group: Indices) -> list[Indices]:
        if len(group) <= _BLOCK_COLUMNS:
            return [group]
        centred = columns[group] - columns[group].mean(axis=0)
        along = (centred @ principal_axes(centred, 1)[0].T).sum(axis=1) if centred.any() else group
        first, second = np.array_split(group[np.argsort(along, kind="stable")], 2)
        return halved(first) + halved(second)

    return halved(np.arange(len(columns)))


@compiled
def inverse(A: Array) -> Array:
    """A⁻¹ for positive definite A, which it overwrites. LAPACK is slower on small matrices.

    Sweeping out pivot p subtracts uuᵀ/Aₚₚ, where u is column p with 1 taken off its entry p. After
    all pivots, 2I − A⁻¹ is left. Each pass over the lower triangle sweeps out four of them.
    """
    n = len(A)
    U, V = np.empty((4, n)), np.empty((4, n))
    for first in range(0, n, 4):
        for k in range(4):
            p, u, v = min(first + k, n - 1), U[k], V[k]
            for j in range(p):
                u[j] = A[p, j]
            for j in range(p, n):
                u[j] = A[np.uint64(j), p]
            for earlier in range(k):
                factor, source = V[earlier, p], U[earlier]
                for j in range(n):
                    u[j] -= factor * source[j]
            scale = 1 / u[p] if first + k < n else 0.0
            u[p] -= 1.0
            for j in range(n):
                v[j] = scale * u[j]
        for i in range(n):
            a, b, c, d = V[0, i], V[1, i], V[2, i], V[3, i]
            # Running on past the diagonal, to a multiple of 16, keeps the loop in whole vectors.
            for j in range(min((i | 15) + 1, n)):
                A[i, j] -= a * U[0, j] + b * U[1, j] + c * U[2, j] + d * U[3, j]
    for i in range(n):
        for j in range(i):
            A[i, j] = A[j, i] = -A[i, j]
        A[i, i] = 2.0 - A[i, i]
    return A


@compiled
def gaps_of(row: Array) -> Indices:
    """`np.flatnonzero(np.isnan(row))`, in a form that compiles several times faster."""
    gaps, count = np.empty(len(row), np.intp), 0
    for d in range(len(row)):
        gaps[count] = d
        count += np.isnan(row[d])
    return gaps[:count]


@compiled
def _gap_covariance(precision: Array, gaps: Indices, start: np.intp) -> Array:
    """(Pₘₘ)⁻¹, the covariance of the `gaps` m of one block, given its other columns."""
    A = np.empty((len(gaps), len(gaps)))
    for a in range(len(gaps)):
        for b in range(len(gaps)):
            A[a, b] = precision[gaps[a], gaps[b] - start]
    return inverse(A)


@compiled
def _condition(
    rows: Array, pulls: Array, precision: Array, stds: Array, scatter: Array, misfits: Array
) -> None:
    """The loop of `_expect`. `pulls` holds Py for each row y with zeros in its gaps."""
    for i in range(len(rows)):
        row, pull, gaps = rows[i], pulls[i], gaps_of(rows[i])
        covariance = _gap_covariance(precision, gaps, np.intp(0))
        for a in range(len(gaps)):
            fill = 0.0
            for b in range(len(gaps)):
                fill -= covariance[a, b] * pull[gaps[b]]
                scatter[gaps[a], gaps[b]] += covariance[a, b]
            row[gaps[a]], stds[i, gaps[a]] = fill, np.sqrt(covariance[a, a])
        misfit = 0.0
        for d in range(len(row)):
            misfit += row[d] * pull[d]
        misfits[i] += misfit


def _expect(rows: Array, precision: Array, stds: Array, scatter: Array, misfits: Array) -> None:
    """Fill centred rows by yₘ = −Pₘₘ⁻¹Pₘₒyₒ. Add Pₘₘ⁻¹ to `scatter`, and yᵀPy to `misfits`."""
    pulls = np.where(np.isnan(rows), 0.0, rows) @ precision
    _condition(rows, pulls, precision, stds, scatter, misfits)


def _em_steps(rows: Array, ridges: Array) -> Iterator[tuple[Array, Array, Array]]:
    """The mean, the precision (S + λI)⁻¹ and the filled rows after EM steps at each ridge λ."""
    N, D = rows.shape
    known = ~np.isnan(rows)
    counts = known.sum(axis=0)
    mean = np.nansum(rows, axis=0) / np.maximum(counts, 1)
    filled, scatter = np.where(known, rows - mean, 0.0), np.diag((N - counts).astype(float))
    for ridge in ridges:
        for _ in range(1 if known.all() else _STEPS_A_RIDGE):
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
    for rung, (*_, filled) in enumerate(_em_steps(np.where(hidden, np.nan, rows), _RIDGES)):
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
        for (block, precision), own in zip(gaussian.blocks(), ridges, strict=True):
            gaussian.mean[block], precision[:], _ = deque(_em_steps(rows[:, block], own), 1)[0]
        return gaussian

    def blocks(self) -> list[tuple[slice, Array]]:
        """Each block's columns and precision."""
        ends = zip(self.edges[:-1], self.edges[1:], strict=True)
        return [(slice(a, b), self.precision[a:b, : b - a]) for a, b in ends]

    def pulls(self, rows: Array) -> Array:
        """Px for each complete row x, where P is the precision. This is called the row's pull."""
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
        surprises = (_DEGREES_OF_FREEDOM + np.abs(misfits)) / (_DEGREES_OF_FREEDOM + observed)
        return found, np.sqrt(surprises)


@compiled
def gap_errors(gaussian: Gaussian, pulls: Array, gaps: Indices) -> tuple[Array, Array]:
    """The errors Pₘₘ⁻¹(Px)ₘ of filling the `gaps` m in each row x, and (Px)ₘ, from the pulls Px.

    Both have a row for each gap, and a column for each x.
    """
    at_gaps = np.empty((len(gaps), len(pulls)))
    for j in range(len(pulls)):
        for g in range(len(gaps)):
            at_gaps[g, j] = pulls[j, gaps[g]]
    errors, a = np.empty(at_gaps.shape), 0
    for block in range(len(gaussian.edges) - 1):
        b = a
        while b < len(gaps) and gaps[b] < gaussian.edges[block + 1]:
            b += 1
        if a < b:
            covariance = _gap_covariance(gaussian.precision, gaps[a:b], gaussian.edges[block])
            np.dot(covariance, at_gaps[a:b], errors[a:b])
        a = b
    return errors, at_gaps
