"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), one forest for each column.

scikit-learn's trees cost a millisecond each before any work, and cannot leave out a fold.
"""

from itertools import combinations

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask
from lpp_gplvm.gp.compiled import compiled

MOST_INPUTS = 32  # Fewer are padded to this many, which fill whole vector registers.
_TREES = 50
_OMITTED_FOLDS = 2
_LEAF_SIZE = 4
_LEAF_MARK = -1
_DRAWS = np.random.default_rng(0).random(20_011, np.float32)


@compiled
def _try_cuts(X: Array, y: Array, members: Indices, draws: Array, cuts: Array) -> None:
    """Cut every input at a random share of its range among the `members`.

    `cuts` receives each input's threshold, the number of members up to it, and the sum of their y.
    """
    thresholds, counts, totals, high = cuts[0], cuts[1], cuts[2], cuts[3]
    low, last = thresholds, len(members) - 1
    for d in range(len(low)):
        low[d], high[d] = np.inf, -np.inf
    # Members come in pairs, which halves the loads and stores. An odd one is paired with itself.
    for j in range(0, len(members), 2):
        first, second = X[members[j]], X[members[min(j + 1, last)]]
        for d in range(len(low)):
            a, b = first[d], second[d]
            a, b = a if a < b else b, b if a < b else a
            low[d], high[d] = a if a < low[d] else low[d], b if b > high[d] else high[d]
    for d in range(len(low)):
        thresholds[d], counts[d], totals[d] = low[d] + draws[d] * (high[d] - low[d]), 0, 0
    for j in range(0, len(members), 2):
        one, other, weight = members[j], members[min(j + 1, last)], np.float32(j < last)
        first, second, y_first, y_second = X[one], X[other], y[one], y[other]
        for d in range(len(low)):
            a = np.float32(first[d] <= thresholds[d])
            b = np.float32(second[d] <= thresholds[d]) * weight
            counts[d] += a + b
            totals[d] += a * y_first + b * y_second


@compiled
def _grow(
    X: Array, y: Array, members: Indices, width: int, draws: Array, nodes: Array, root: int
) -> int:
    """Write a tree on the first `width` columns of X at `root`, and return the next free node.

    A node is (input, threshold, first child), and a leaf is (−1, mean, mean square). Until its
    turn comes, a node holds the range of `members` that reach it.
    """
    cuts, inputs = np.empty((4, X.shape[1]), np.float32), np.empty(width, np.intp)
    for d in range(width):
        inputs[d] = d
    tries, drawn = max(width // 3, min(width, 3)), root % len(draws)
    nodes[root, 0], nodes[root, 1], node, free = 0, len(members), root, root + 1
    while node < free:
        start, stop = int(nodes[node, 0]), int(nodes[node, 1])
        here, n, mean, square = members[start:stop], stop - start, 0.0, 0.0
        for j in range(n):
            mean += np.float64(y[here[j]]) / n
            square += np.float64(y[here[j]]) ** 2 / n
        best, chosen, tried = -1.0, _LEAF_MARK, 0
        if n > _LEAF_SIZE and square - mean**2 > 1e-10:
            drawn = (drawn + 2 * MOST_INPUTS) % (len(draws) - 2 * MOST_INPUTS)
            _try_cuts(X, y, here, draws[drawn + MOST_INPUTS :], cuts)
            # The best cut of a few random inputs wins. Those that part no members do not count.
            for t in range(width):
                other = t + int(np.float64(draws[drawn + t]) * (width - t))
                inputs[t], inputs[other] = inputs[other], inputs[t]
                count, total = cuts[1, inputs[t]], cuts[2, inputs[t]]
                if count < n:
                    gain = (total - count * mean) ** 2 / (count * (n - count))
                    chosen, best = inputs[t] if gain > best else chosen, max(gain, best)
                    if (tried := tried + 1) == tries:
                        break
        if chosen == _LEAF_MARK:
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = _LEAF_MARK, mean, square
        else:
            cut, left = cuts[0, chosen], 0
            for j in range(n):
                member = here[j]
                here[j], here[left] = here[left], member
                left += X[member, chosen] <= cut
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = chosen, cut, free
            nodes[free, 0], nodes[free, 1] = start, start + left
            nodes[free + 1, 0], nodes[free + 1, 1] = start + left, stop
            free += 2
        node += 1
    return free


@compiled
def _add_leaves(nodes: Array, roots: Indices, X: Array, scratch: np.ndarray, out: Array) -> None:
    """Add to `out` the mean and the mean square in each row's leaf of each tree.

    All rows go down one level at a time, so the processor never has to guess a branch.
    """
    places, moving = scratch[0], scratch[1]
    for root in roots:
        for i in range(len(X)):
            places[i], moving[i] = root, i
        n_moving = len(X) if nodes[root, 0] >= 0 else 0
        while n_moving:
            kept = np.uint32(0)
            for j in range(n_moving):
                row = moving[j]
                node = places[row]
                is_above = X[row, np.uint32(nodes[node, 0])] > nodes[node, 1]
                child = np.uint32(nodes[node, 2]) + np.uint32(is_above)
                places[row], moving[kept] = child, row
                kept += np.uint32(nodes[child, 0] >= 0)
            n_moving = int(np.intp(kept))
        for i in range(len(X)):
            out[0, i] += nodes[places[i], 1]
            out[1, i] += nodes[places[i], 2]


def _folds_used(n_folds: int) -> Mask:
    """For each tree, the folds that it learns from."""
    omitted = np.resize(
        list(combinations(range(n_folds), _OMITTED_FOLDS)), (_TREES, _OMITTED_FOLDS)
    )
    return np.asarray((omitted[:, :, None] != np.arange(n_folds)).all(axis=1))


class Forest:
    """Trees that predict y from X, each grown without two folds of the rows."""

    def __init__(self, X: Array, y: Array, folds: Indices, n_folds: int) -> None:
        padded, y = np.zeros((len(X), MOST_INPUTS), np.float32), y.astype(np.float32)
        padded[:, : X.shape[1]] = X
        nodes, roots = np.empty((_TREES * (2 * len(y) + 1), 3), np.float32), [0]
        self._folds_used, rows = _folds_used(n_folds), np.arange(len(y), dtype=np.uint32)
        for is_member in self._folds_used[:, folds]:
            members = rows.compress(is_member)
            roots.append(_grow(padded, y, members, X.shape[1], _DRAWS, nodes, roots[-1]))
        self._nodes, self._roots = nodes[: roots[-1]].copy(), np.array(roots[:-1])

    def predict(self, X: Array, without: int | None) -> tuple[Array, Array]:
        """The mean and deviation in each row's leaves, of all trees or those `without` a fold."""
        roots = self._roots if without is None else self._roots[~self._folds_used[:, without]]
        sums, scratch = np.zeros((2, len(X))), np.empty((2, len(X)), np.uint32)
        _add_leaves(self._nodes, roots, np.ascontiguousarray(X, np.float32), scratch, sums)
        mean, square = sums / len(roots)
        return mean, np.sqrt(np.maximum(square - mean**2, 0.0))
