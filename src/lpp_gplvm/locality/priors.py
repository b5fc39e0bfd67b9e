"""Priors on the map. A prior is a function from X to its negative log density and gradient."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.locality.graph import Graph

Prior = Callable[[Array], tuple[float, Array]]


class RatioPrior:
    """LPP's objective in scale-free form: (λ/2) tr((XᵀΔX/N)⁻¹ XᵀLX), with L = Δ − W.

    X is centred on its degree-weighted mean, so no affine change of the map lowers the cost.
    """

    def __init__(self, W: Graph, weight: float) -> None:
        self.W, self.weight, self.degrees = W, weight, W.sum(axis=1)[:, None]

    def _moments(self, X: Array) -> tuple[Array, Array, Array]:
        """X centred, ΔX/N and (XᵀΔX/N)⁻¹."""
        X = X - (self.degrees * X).sum(axis=0) / self.degrees.sum()
        weighted = self.degrees * X / len(X)
        return X, weighted, np.linalg.pinv(np.einsum("ia,ib->ab", X, weighted), hermitian=True)

    def __call__(self, X: Array) -> tuple[float, Array]:
        X, weighted, precision = self._moments(X)
        pulled = self.degrees * X - self.W @ X
        ratio = precision @ np.einsum("ia,ib->ab", X, pulled)
        gradient = np.einsum("ia,ab->ib", pulled, precision)
        gradient -= np.einsum("ia,ab->ib", weighted, ratio @ precision)
        return self.weight / 2 * float(np.trace(ratio)), self.weight * gradient

    def stiffness(self, X: Array) -> Array:
        """About the Hessian's diagonal, one value per point."""
        precision = self._moments(X)[2]
        return np.asarray(self.weight * self.degrees[:, 0] * np.trace(precision) / X.shape[1])


@compiled
def _pull_edges(
    X: Array,
    first: Indices,
    second: Indices,
    weights: Array,
    scale: float,
    stretch: Array,
    gradient: Array,
) -> None:
    for e in range(len(weights)):
        i, j, total = np.uint64(first[e]), np.uint64(second[e]), scale
        for d in range(X.shape[1]):
            total += (X[i, d] - X[j, d]) ** 2
        stretch[e] = total / scale
        for d in range(X.shape[1]):
            force = 2.0 * weights[e] / total * (X[i, d] - X[j, d])
            gradient[i, d] += force
            gradient[j, d] -= force


class RobustPrior:
    """λ Σᵢⱼ Wᵢⱼ log(1 + ‖xᵢ − xⱼ‖²/s²) over ordered pairs: a long edge lets go."""

    def __init__(self, W: Graph, weight: float, slack: float) -> None:
        edges = sparse.triu(W, k=1, format="coo")
        self.first, self.second = edges.row.astype(np.intp), edges.col.astype(np.intp)
        self.weights, self.slack = 2 * weight * edges.data, slack

    def _stretch(self, X: Array) -> tuple[Array, Array]:
        """1 + ‖xᵢ − xⱼ‖²/s² on each edge, and the prior's gradient."""
        stretch, gradient = np.empty(len(self.weights)), np.zeros(X.shape)
        edges = self.first, self.second, self.weights
        _pull_edges(np.ascontiguousarray(X), *edges, self.slack**2, stretch, gradient)
        return stretch, gradient

    def __call__(self, X: Array) -> tuple[float, Array]:
        stretch, gradient = self._stretch(X)
        return float(np.einsum("e,e->", self.weights, np.log(stretch, out=stretch))), gradient

    def stiffness(self, X: Array) -> Array:
        """The Hessian's diagonal for the quadratic that bounds the prior from above at X."""
        springs = 2 * self.weights / (self.slack**2 * self._stretch(X)[0])
        return np.asarray(
            sum(np.bincount(end, springs, len(X)) for end in (self.first, self.second))
        )
