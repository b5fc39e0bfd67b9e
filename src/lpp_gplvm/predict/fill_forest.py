"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), one forest for each column.

scikit-learn's cost a millisecond a tree before any work, and cannot leave a fold out of a tree.
"""

from itertools import combinations

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.compiled import compiled

_TREES = 50
_OMITTED = 2
_LEAF = 4
_LEAF_MARK = -1
_DRAWS = np.random.default_rng(0).random(20_011)


@compiled
def _grow(X: Array, y: Array, members: Indices, draws: Array, nodes: Array, root: int) -> int:
    """Write a tree at `root`, and return the next free node. X is inputs × rows.

    A node is (input, threshold, first child), and a leaf is (−1, mean, mean square).
    """
    pending, free, drawn = [(root, 0, len(members))], root + 1, root % len(draws)
    inputs, tries = np.arange(len(X)), max(len(X) // 3, min(len(X), 3))
    xs, ys = np.empty(len(members), np.float32), np.empty(len(members), np.float32)
    while pending:
        node, start, stop = pending.pop()
        here, n, mean, square = members[start:stop], stop - start, 0.0, 0.0
        for j in range(n):
            ys[j] = y[np.uint64(here[j])]
            mean += np.float64(ys[j]) / n
            square += np.float64(ys[j]) ** 2 / n
        best, chosen, cut, tried = -1.0, _LEAF_MARK, np.float32(0), 0
        for t in range(len(X) if n > _LEAF and square - mean**2 > 1e-10 else 0):
            drawn = drawn + 2 if drawn + 3 < len(draws) else 0
            other = t + int(draws[drawn] * (len(X) - t))
            inputs[t], inputs[other] = inputs[other], inputs[t]
            column, low, high = X[inputs[t]], np.float32(np.inf), np.float32(-np.inf)
            for j in range(n):
                x = xs[j] = column[np.uint64(here[j])]
                low, high = x if x < low else low, x if x > high else high
            threshold = np.float32(low + draws[drawn + 1] * (high - low))
            count, total = np.float32(0), np.float32(0)
            for j in range(n):
                below = np.float32(xs[j] <= threshold)
                count += below
                total += below * ys[j]
            if count < n:
                gain = float((total - count * mean) ** 2 / (count * (n - count)))
                if gain > best:
                    best, chosen, cut = gain, inputs[t], threshold
                if (tried := tried + 1) == tries:
                    break
        if chosen == _LEAF_MARK:
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = _LEAF_MARK, mean, square
            continue
        left = 0
        for j in range(n):
            member = here[j]
            here[j], here[left] = here[left], member
            left += X[chosen, member] <= cut
        nodes[node, 0], nodes[node, 1], nodes[node, 2] = chosen, cut, free
        pending.append((free, start, start + left))
        pending.append((free + 1, start + left, stop))
        free += 2
    return free


@compiled
def _descend(nodes: Array, roots: Indices, X: Array, out: Array) -> None:
    """Add to `out` the mean and mean square of each row's leaves."""
    for root in roots:
        for i in range(len(X)):
            node = np.uint64(root)
            while nodes[node, 0] >= 0:
                above = X[i, np.uint64(nodes[node, 0])] > nodes[node, 1]
                node = np.uint64(nodes[node, 2]) + np.uint64(above)
            out[0, i] += nodes[node, 1] / len(roots)
            out[1, i] += nodes[node, 2] / len(roots)


class Forest:
    """Trees that predict y from X, each grown without two folds of the rows."""

    def __init__(self, X: Array, y: Array, folds: Indices, n_folds: int) -> None:
        inputs, y = np.ascontiguousarray(X.T, np.float32), y.astype(np.float32)
        nodes = np.empty((_TREES * (2 * len(y) + 1), 3), np.float32)
        roots, choices = [0], list(combinations(range(n_folds), _OMITTED))
        self._omitted = np.array([choices[tree % len(choices)] for tree in range(_TREES)])
        for omitted in self._omitted:
            members = np.flatnonzero((folds[:, None] != omitted).all(axis=1))
            roots.append(_grow(inputs, y, members, _DRAWS, nodes, roots[-1]))
        self._nodes, self._roots = nodes[: roots[-1]].copy(), np.array(roots[:-1])

    def predict(self, X: Array, without: int | None) -> tuple[Array, Array]:
        """The mean and deviation in each row's leaves, of all trees or those `without` a fold."""
        roots = self._roots if without is None else self._roots[(self._omitted == without).any(1)]
        _descend(
            self._nodes, roots, np.ascontiguousarray(X, np.float32), out := np.zeros((2, len(X)))
        )
        return out[0], np.sqrt(np.maximum(out[1] - out[0] ** 2, 0.0))
