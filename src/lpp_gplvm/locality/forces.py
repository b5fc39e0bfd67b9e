"""The terms of the default prior that sum over listed pairs: the graph's edges, and the layout.

Compiled loops take `axes`, a tuple with an entry for each of the map's dimensions, because numba
knows a tuple's length when it compiles and can then unroll the loop over it.
"""

import numpy as np
from scipy import sparse

from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.gp.threads import in_parallel, shares
from lpp_gplvm.locality.graph import Graph, smoothed
from lpp_gplvm.locality.neighbors import distances_to, nearest_neighbors

_BLOCK = 1 << 15
# The layout has `_TOTAL_PAIRS` in all, within these bounds for each row. Few pairs a row make a
# noisy force, but a large map averages that away.
_FEWEST_PAIRS, _MOST_PAIRS, _TOTAL_PAIRS = 3, 20, 200_000


@compiled
def _pull(
    X: Array,
    axes: tuple[int, ...],
    first: Indices,
    second: Indices,
    weights: Array,
    stretch: Array,
    gradient: Array,
) -> None:
    """stretch ← 1 + d² on each edge, and gradient += that of Σ weights·log(stretch)."""
    for e in range(len(weights)):
        i, j, total = first[e], second[e], 1.0
        for a in range(len(axes)):
            total += (X[i, a] - X[j, a]) ** 2
        stretch[e], spring = total, 2.0 * weights[e] / total
        for a in range(len(axes)):
            force = spring * (X[i, a] - X[j, a])
            gradient[i, a] += force
            gradient[j, a] -= force


class Edges:
    """Σᵢⱼ Pᵢⱼ log(1 + ‖xᵢ − xⱼ‖²), for P = W/ΣW. The logarithm lets a long edge go.

    Point i of the map is node `order[i]` of the graph.
    """

    def __init__(self, W: Graph, order: Indices) -> None:
        W, total = W[order], W.data.sum()
        first = np.repeat(np.arange(len(order), dtype=np.uint32), np.diff(W.indptr))
        second = np.argsort(order).astype(np.uint32)[W.indices]
        once = first < second
        self.first, self.second = first[once], second[once]
        self.weights, self.degrees = W.data[once] * (2 / total), W.sum(axis=1) / total

    def __call__(self, X: Array) -> tuple[float, Array]:
        def add(share: slice) -> tuple[float, Array]:
            first, second, weights = self.first[share], self.second[share], self.weights[share]
            value, gradient, scratch = 0.0, np.zeros(X.shape), np.empty(_BLOCK)
            for part in blocks(len(weights), _BLOCK):
                stretch = scratch[: part.stop - part.start]
                _pull(
                    X,
                    X.shape[1] * (0,),
                    first[part],
                    second[part],
                    weights[part],
                    stretch,
                    gradient,
                )
                value += np.einsum("e,e->", weights[part], np.log(stretch, out=stretch))
            return value, gradient

        values, gradients = zip(
            *in_parallel(add, shares(len(self.weights), 4 * _BLOCK)), strict=True
        )
        return float(sum(values)), sum(gradients[1:], gradients[0])

    def share_kept(self, X: Array, k: int) -> float:
        """The share of the weight on edges that end among their start's k nearest on the map."""
        sample = slice(None, None, len(self.weights) // 3000 + 1)
        starts, ends = X[self.first[sample]], X[self.second[sample]]
        reach = nearest_neighbors(X, k + 1, starts).squared_distances[:, -1]
        is_kept = row_dots(ends - starts, ends - starts) <= reach
        return float(np.average(is_kept, weights=self.weights[sample]))

    def smoothed(self, X: Array, steps: int) -> Array:
        """Each point moved half way to the mean of its neighbours, again and again."""
        upper = sparse.csr_array((self.weights, (self.first, self.second)), shape=(len(X), len(X)))
        return smoothed(X, sparse.csr_array(upper + upper.T), 0.5, steps)

    def stiffness(self, X: Array) -> Array:
        """The Hessian's diagonal if every edge had unit length."""
        return np.asarray(2 * self.degrees)


@compiled
def _decorrelation(
    X: Array, axes: tuple[int, ...], partners: Indices, targets: Array, gradient: Array
) -> float:
    """1 − r, for Pearson's r between the pairs' d/(d + 2d̄) and centred `targets` of unit norm."""
    lengths, knee = np.empty(targets.shape), 0.0
    for i in range(len(X)):
        for n in range(partners.shape[1]):
            square = 1e-6
            for a in range(len(axes)):
                square += (X[i, a] - X[partners[i, n], a]) ** 2
            lengths[i, n] = np.sqrt(square)
            knee += 2.0 * lengths[i, n] / lengths.size
    d, t, size = lengths.ravel(), targets.ravel(), lengths.size
    total, squares, agreement = 0.0, 0.0, 0.0
    for e in range(size):
        share = d[e] / (d[e] + knee)
        total, squares, agreement = total + share, squares + share**2, agreement + share * t[e]
    variation = max(squares - total**2 / size, 0.0) + 1e-12
    norm, slopes, through_knee = np.sqrt(variation), np.empty(size), 0.0
    for e in range(size):
        residual = agreement / variation * (d[e] / (d[e] + knee) - total / size) - t[e]
        slopes[e] = residual / (norm * (d[e] + knee) ** 2)
        through_knee += 2.0 * slopes[e] * d[e] / size
    for i in range(len(X)):
        for n in range(partners.shape[1]):
            j, e = partners[i, n], i * partners.shape[1] + n
            spring = (slopes[e] * knee - through_knee) / d[e]
            for a in range(len(axes)):
                force = spring * (X[i, a] - X[j, a])
                gradient[i, a] += force
                gradient[j, a] -= force
    return float(1.0 - agreement / norm)


class Layout:
    """1 − corr(s(d), s(δ)), over a few random pairs a row that are δ apart in `space`.

    It arranges what no edge joins, and is 0 for a map that is a scale model of the space. Because
    s(d) = d/(d + 2·mean d) saturates, no outlier decides it, and it pushes no point far away.
    """

    def __init__(self, space: Array, random: np.random.RandomState) -> None:
        N, space = len(space), np.ascontiguousarray(space)
        count = int(np.clip(_TOTAL_PAIRS // N, _FEWEST_PAIRS, _MOST_PAIRS))
        partners = (np.arange(N)[:, None] + random.randint(1, N, (N, count))) % N
        distances = np.sqrt(distances_to(space, space, partners))
        targets = distances / (distances + 2 * distances.mean() + 1e-300)
        targets -= targets.mean()
        # The floor keeps rounding from passing for a layout when all rows are equally far apart.
        self.targets = targets / (np.sqrt(np.sum(targets**2)) + 1e-6)
        self.partners = partners

    def __call__(self, X: Array) -> tuple[float, Array]:
        gradient = np.zeros(X.shape)
        return _decorrelation(X, X.shape[1] * (0,), self.partners, self.targets, gradient), gradient
