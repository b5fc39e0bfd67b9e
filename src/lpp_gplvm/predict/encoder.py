"""Back constraints: the map as a kernel regression on the rows."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve

from lpp_gplvm.gp.arrays import Array, Indices, blocks
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import squared_distances

MOST_CENTRES = 2000
RIDGE = 0.01


def gaussian_basis(Y: Array, centres: Array, width: float) -> Array:
    """exp(−‖y − c‖²/2w²) for each row y and centre c."""
    return np.asarray(np.exp(-np.minimum(squared_distances(Y, centres) / (2 * width**2), 60.0)))


def centre_rows(count: int) -> Indices:
    """The numbers of the rows that serve as centres."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MOST_CENTRES])


@dataclass(frozen=True, eq=False)
class Encoder:
    """x = Σⱼ aⱼ exp(−‖y − cⱼ‖²/2w²)."""

    centres: Array
    width: float
    coefficients: Array

    def __call__(self, Y: Array) -> Array:
        parts = (gaussian_basis(Y[b], self.centres, self.width) for b in blocks(len(Y), 2048))
        return np.concatenate([matmul(basis, self.coefficients) for basis in parts])

    def refitted(self, Y: Array, X: Array) -> "Encoder":
        """An encoder of this width that knows only that the rows Y lie at X."""
        centres, places = Y[chosen := centre_rows(len(Y))], X[chosen]
        gram = gaussian_basis(centres, centres, self.width) + RIDGE**2 * np.eye(len(centres))
        return Encoder(centres, self.width, solve(gram, places, assume_a="pos"))
