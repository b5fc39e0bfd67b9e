"""Priors on the map. A prior is a function from X to its negative log density and gradient."""

from collections.abc import Callable, Sequence

import numpy as np

from lpp_gplvm.gp.arrays import Array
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


def mean_square(X: Array) -> tuple[float, Array]:
    """The mean of ‖xᵢ‖²: the GP-LVM's usual Gaussian prior."""
    return float(np.einsum("ia,ia->", X, X)) / len(X), X * (2 / len(X))


def stiffness(prior: Prior, X: Array) -> Array:
    """About the diagonal of the prior's Hessian, one value per point, if the prior offers it."""
    return prior.stiffness(X) if hasattr(prior, "stiffness") else np.zeros(len(X))


class SumOfPriors:
    """Σ weight · term(X)."""

    def __init__(self, terms: Sequence[tuple[float, Prior]]) -> None:
        self.terms = terms

    def __call__(self, X: Array) -> tuple[float, Array]:
        X = np.ascontiguousarray(X)
        total, gradient = 0.0, np.zeros(X.shape)
        for weight, term in self.terms:
            value, slope = term(X)
            total += weight * value
            gradient += weight * slope
        return total, gradient

    def stiffness(self, X: Array) -> Array:
        return np.asarray(sum(weight * stiffness(term, X) for weight, term in self.terms))
