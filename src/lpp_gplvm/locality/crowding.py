"""log Σᵢ≠ⱼ 1/(1 + ‖xᵢ − xⱼ‖²), the term that keeps the default map from collapsing.

Each approximation returns the exact gradient of its own value, which a line search needs.
"""

from collections.abc import Callable

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, row_dots
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.gp.threads import in_parallel, shares
from lpp_gplvm.locality.mesh import Mesh
from lpp_gplvm.locality.neighbors import nearest_neighbors

_MESH_FROM = 2048  # A plane with this many points or more uses the mesh.
_GROUP = 256  # A group has at most this many points.
_STRIDE = 32  # A vectorised loop takes this many points at a time, and is slow on any that remain.
_NEAR_GROUPS = 12  # Fewer save little time, and cost recall even in ten dimensions.


def crowding_near(X: Array) -> Callable[[Array], tuple[float, Array]]:
    """The cheapest way to the term, for maps like X."""
    pair_sum = Mesh() if X.shape[1] == 2 and len(X) >= _MESH_FROM else GroupedSum(X)

    def crowding(X: Array) -> tuple[float, Array]:
        total, gradient = pair_sum(X)
        return float(np.log(total)), gradient / total

    return crowding


@compiled
def _add_near(
    Xt: Array, axes: tuple[int, ...], bounds: Indices, pairs: Indices, gradient: Array
) -> float:
    """Σ 1/(1 + d²) between the points of each pair of groups; gradient += −½ its gradient."""
    one, total, scratch = np.float32(1.0), 0.0, np.empty(_GROUP, np.float32)
    for p in range(len(pairs)):
        first, second = pairs[p, 0], pairs[p, 1]
        start, stop = np.uint64(bounds[second]), np.uint64(bounds[second + 1])
        # A group meets itself in both orders, which keeps the loops long enough to vectorise.
        share = np.float32(0.5 if first == second else 1.0)
        for i in range(bounds[first], bounds[first + 1]):
            row = np.float32(0.0)
            for j in range(stop - start):
                stretch = one
                for a in range(len(axes)):
                    stretch += (Xt[a, i] - Xt[a, start + j]) * (Xt[a, i] - Xt[a, start + j])
                closeness = one / stretch
                row += closeness
                scratch[j] = share * closeness * closeness
            total += share * (row - (first == second))
            for a in range(len(axes)):
                here, push = Xt[a, i], np.float32(0.0)
                others, pushed = Xt[a, start:stop], gradient[a, start:stop]
                for j in range(len(others)):
                    force = scratch[j] * (here - others[j])
                    push += force
                    pushed[j] -= force
                gradient[a, i] += push
    return total


def _halved(X: Array, points: Indices) -> list[Indices]:
    """The points in compact groups, by cutting near the median of the widest axis."""
    if len(points) <= _GROUP:
        return [points]
    along = X[points, X[points].var(axis=0).argmax()]
    middle = _STRIDE * round(len(points) / (2 * _STRIDE))
    low, high = np.split(points[np.argsort(along, kind="stable")], [middle])
    return _halved(X, low) + _halved(X, high)


class GroupedSum:
    """The sum in any dimension, over groups of points that are compact in the given map.

    A group meets its 12 nearest point by point, so up to 2000 points are summed exactly. Any
    other pair of groups counts as n·n′/(1 + their mean squared distance).
    """

    def __init__(self, X: Array) -> None:
        groups = _halved(X, np.arange(len(X)))
        self.order, self.sizes = np.concatenate(groups), np.array([len(g) for g in groups])
        self.bounds = np.append(0, np.cumsum(self.sizes))
        centres = np.stack([X[group].mean(axis=0) for group in groups])
        near = np.eye(len(groups), dtype=bool)
        np.put_along_axis(near, nearest_neighbors(centres, _NEAR_GROUPS, centres).indices, True, 1)
        near |= near.T
        self.pairs = np.ascontiguousarray(np.argwhere(np.triu(near)))
        self.far_counts = np.outer(self.sizes, self.sizes) * ~near

    def __call__(self, X: Array) -> tuple[float, Array]:
        points = X[self.order] - X.mean(axis=0)
        Xt, axes = points.T.astype(np.float32, order="C"), X.shape[1] * (0,)

        def add(share: slice) -> tuple[float, Array]:
            push = np.zeros(Xt.shape, np.float32)
            return _add_near(Xt, axes, self.bounds, self.pairs[share], push), push

        totals, pushes = zip(*in_parallel(add, shares(len(self.pairs), 8)), strict=True)
        total, slopes = self._far(points) if self.far_counts.any() else (0.0, 0.0)
        gradient = np.empty(X.shape)
        gradient[self.order] = slopes - 4 * np.sum(pushes, axis=0).T
        return total + 2 * sum(totals), gradient

    def _far(self, points: Array) -> tuple[float, Array]:
        means = np.add.reduceat(points, self.bounds[:-1]) / self.sizes[:, None]
        squares = np.add.reduceat(row_dots(points, points), self.bounds[:-1]) / self.sizes
        stretch = 1 + squares[:, None] + squares - 2 * np.einsum("ga,ha->gh", means, means)
        closeness = self.far_counts / stretch
        springs = -4 * closeness / (stretch * self.sizes[:, None])
        stiffness = np.repeat(springs.sum(axis=1), self.sizes)[:, None]
        anchors = np.repeat(np.einsum("gh,ha->ga", springs, means), self.sizes, axis=0)
        return float(closeness.sum()), stiffness * points - anchors
