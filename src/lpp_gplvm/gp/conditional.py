"""Conditioning a Gaussian on the observed entries of a row, for many rows at once."""

from collections.abc import Callable

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, blocks
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.gp.threads import in_parallel

_PANEL = 32
_BLOCK_ENTRIES = 200_000


@compiled
def _take(A: Array, rows: Indices, columns: Indices, out: Array) -> None:
    for i in range(len(rows)):
        source, target = A[rows[i]], out[i]
        for j in range(len(columns)):
            target[j] = source[np.uint64(columns[j])]


@compiled
def _substitute(L: Array, B: Array) -> None:
    """B ← L⁻¹B for lower-triangular L. numba has no binding for `trsm`."""
    for start in range(0, len(L), _PANEL):
        stop = min(start + _PANEL, len(L))
        known = np.zeros((stop - start, B.shape[1]))
        if start:
            panel = np.empty((stop - start, start))
            _take(L, np.arange(start, stop), np.arange(start), panel)
            np.dot(panel, B[:start], known)
        for i in range(start, stop):
            total = known[i - start]
            for j in range(start, i):
                for c in range(len(total)):
                    total[c] += L[i, j] * B[j, c]
            for c in range(len(total)):
                B[i, c] = (B[i, c] - total[c]) / L[i, i]


@compiled
def _solve(L: Array, b: Array) -> None:
    """b ← (LLᵀ)⁻¹b."""
    for i in range(len(b)):
        total = 0.0
        for j in range(i):
            total += L[i, j] * b[j]
        b[i] = (b[i] - total) / L[i, i]
    for i in range(len(b) - 1, -1, -1):
        known = b[i] = b[i] / L[i, i]
        for j in range(i):
            b[j] -= L[i, j] * known


@compiled
def _condition_row(row: Array, F: Array, S: Array, ridge: float, variance: Array) -> None:
    """Fill the NaN in `row`, and their `variance` unless that is empty. S may be empty too.

    Without S, and with fewer factors than observed entries, Woodbury's identity gives the smaller
    system.
    """
    order, n, m = np.empty(len(row), np.intp), 0, len(row)
    for d in range(len(row)):
        if np.isnan(row[d]):
            m -= 1
            order[m] = d
        else:
            order[n] = d
            n += 1
    observed, missing, factors = order[:n], order[n:], np.arange(len(F))
    seen, hidden, r = np.empty((len(F), n)), np.empty((len(F), len(missing))), np.empty(n)
    _take(F, factors, observed, seen)
    _take(F, factors, missing, hidden)
    for j in range(n):
        r[j] = row[observed[j]]
    woodbury = len(S) == 0 and len(F) < n
    system = np.dot(seen, seen.T) if woodbury else np.dot(seen.T, seen)
    for i in range(len(system)):
        system[i, i] += ridge
        for j in range(n if len(S) else 0):
            system[i, j] += S[observed[i], np.uint64(observed[j])]
    L = np.ascontiguousarray(np.linalg.cholesky(system))
    solved = np.dot(seen, r) if woodbury else r
    _solve(L, solved)
    mean = np.dot(solved if woodbury else np.dot(seen, solved), hidden)
    for j, d in enumerate(missing):
        for i in range(n if len(S) else 0):
            mean[j] += S[d, np.uint64(observed[i])] * solved[i]
        row[d] = mean[j]
    if len(variance) == 0:
        return
    gain = hidden if woodbury else np.dot(seen.T, hidden)
    for i in range(n if len(S) else 0):
        for j in range(len(missing)):
            gain[i, j] += S[observed[i], np.uint64(missing[j])]
    _substitute(L, gain)
    for j, d in enumerate(missing):
        explained, prior = 0.0, S[d, d] if len(S) else 0.0
        for i in range(len(gain)):
            explained += gain[i, j] ** 2
        for i in range(len(hidden)):
            prior += hidden[i, j] ** 2
        variance[d] = ridge + (ridge * explained if woodbury else max(prior - explained, 0.0))


@compiled
def _condition(rows: Array, F: Array, S: Array, ridges: Array, variances: Array) -> None:
    for i in range(len(rows)):
        _condition_row(rows[i], F[i % len(F)], S, ridges[i], variances[i])


# From some row numbers to those rows' centres, factors F (one matrix, or one each) and ridges.
Gaussians = Callable[[Indices], tuple[Array | float, Array, Array | float]]


def conditioned(
    Y: Array, gaussians: Gaussians, S: Array | None = None, with_variance: bool = False
) -> tuple[Array, Array]:
    """Y with each NaN at its mean under N(centre, S + FᵀF + ridge·I), given the rest of its row.

    The second array holds the variances, 0 where observed; it has no columns unless asked for.
    """
    filled, variances = Y.copy(), np.zeros((len(Y), Y.shape[1] * with_variance))
    incomplete = np.flatnonzero(np.isnan(Y).any(axis=1))
    dense = np.empty((0, 0)) if S is None else np.ascontiguousarray(S)

    def fill(block: slice) -> None:
        rows = incomplete[block]
        centres, F, ridges = gaussians(rows)
        offsets, spread = np.ascontiguousarray(Y[rows] - centres), variances[rows]
        F = np.require(F[None] if F.ndim == 2 else F, float, ["C", "W"])
        _condition(offsets, F, dense, np.full(len(rows), ridges, dtype=float), spread)
        filled[rows] = np.where(np.isnan(Y[rows]), centres + offsets, Y[rows])
        variances[rows] = spread

    in_parallel(fill, blocks(len(incomplete), _BLOCK_ENTRIES // (100 * Y.shape[1]) + 4))
    return filled, variances
