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
_LOW, _HIGH, _CUT, _COUNT, _TOTAL = range(5)  # These name the rows of `cuts`.
_DRAWS = np.random.default_rng(0).random(20_011, np.float32)


@compiled
def _try_cuts(X: Array, y: Array, members: Indices, draws: Array, cuts: Array) -> None:
    """Cut every input at a random share of its range among the `members`.

    `cuts` receives each input's range and cut, and the count and total y of members up to that.
    """
    last = len(members) - 1
    for d in range(MOST_INPUTS):
        cuts[_LOW, d], cuts[_HIGH, d] = np.inf, -np.inf
    # Members come in pairs, which halves the loads and stores. An odd one is paired with itself.
    for j in range(0, len(members), 2):
        one, other = members[j], members[min(j + 1, last)]
        for d in range(MOST_INPUTS):
            a, b, low, high = X[one, d], X[other, d], cuts[_LOW, d], cuts[_HIGH, d]
            a, b = a if a < b else b, b if a < b else a
            cuts[_LOW, d], cuts[_HIGH, d] = a if a < low else low, b if b > high else high
    for d in range(MOST_INPUTS):
        cuts[_CUT, d] = cuts[_LOW, d] + draws[d] * (cuts[_HIGH, d] - cuts[_LOW, d])
        cuts[_COUNT, d] = cuts[_TOTAL, d] = 0
    for j in range(0, len(members), 2):
        one, other, weight = members[j], members[min(j + 1, last)], np.float32(j < last)
        y_one, y_other = y[one], y[other]
        for d in range(MOST_INPUTS):
            a = np.float32(X[one, d] <= cuts[_CUT, d])
            b = np.float32(X[other, d] <= cuts[_CUT, d]) * weight
            cuts[_COUNT, d] += a + b
            cuts[_TOTAL, d] += a * y_one + b * y_other


@compiled
def _grow(
    X: Array, y: Array, members: Indices, width: int, draws: Array, nodes: Array, root: int
) -> int:
    """Write a tree on the first `width` columns of X at `root`, and return the next free node.

    A node is (input, threshold, first child), and a leaf is (−1, mean, mean square). Until its
    turn comes, a node holds the range of `members` that reach it.
    """
    cuts, inputs = np.empty((5, X.shape[1]), np.float32), np.empty(width, np.intp)
    for d in range(width):
        inputs[d] = d
    tries, drawn = max(width // 3, min(width, 3)), root % len(draws)
    nodes[root, 0], nodes[root, 1], node, free = 0, len(members), root, root + 1
    while node < free:
        start, stop = int(nodes[node, 0]), int(nodes[node, 1])
        here, n, mean, square = members[start:stop], stop - start, 0.0, 0.0
        for j in range(n):
            value = np.float64(y[here[j]])
            mean, square = mean + value, square + value * value
        mean, square = mean / max(n, 1), square / max(n, 1)
        best, chosen, tried = -1.0, _LEAF_MARK, 0
        if n > _LEAF_SIZE and square - mean**2 > 1e-10:
            drawn = (drawn + 2 * MOST_INPUTS) % (len(draws) - 2 * MOST_INPUTS)
            _try_cuts(X, y, here, draws[drawn + MOST_INPUTS :], cuts)
            # The best cut of a few random inputs wins. Those that part no members do not count.
            for t in range(width):
                other = t + int(np.float64(draws[drawn + t]) * (width - t))
                inputs[t], inputs[other] = inputs[other], inputs[t]
                count, total = cuts[_COUNT, inputs[t]], cuts[_TOTAL, inputs[t]]
                if count < n:
                    gain = (total - count * mean) ** 2 / (count * (n - count))
                    chosen, best = inputs[t] if gain > best else chosen, max(gain, best)
                    if (tried := tried + 1) == tries:
                        break
        if chosen == _LEAF_MARK:
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = _LEAF_MARK, mean, square
        else:
            cut, left = cuts[_CUT, chosen], 0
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
