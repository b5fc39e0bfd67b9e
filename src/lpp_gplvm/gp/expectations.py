"""Expectations of the unit RBF kernel under Gaussian inputs. Inputs are in lengthscales."""

from collections.abc import Callable

import numpy as np

from lpp_gplvm.gp.arrays import Array, blocks, row_dots
from lpp_gplvm.gp.blas import gemm, matmul
from lpp_gplvm.gp.compiled import compiled, decay
from lpp_gplvm.gp.threads import in_parallel

_BLOCK_ROWS = 128
_GROUPS = 32  # The blocks form at most this many groups, and a thread takes one at a time.
_KEPT_ENTRIES = 4_000_000  # A larger matrix is computed twice, and never held whole.


@compiled
def _decay_in_place(values: Array) -> None:
    for i in range(len(values)):
        values[i] = decay(values[i])


class Bumps:
    """Eᵢⱼ = E exp(−a‖xᵢ − cⱼ‖²/2), for xᵢ ~ N(μᵢ, diag sᵢ), centres c and sharpness a.

    With w = a/(1 + as), −2 log Eᵢⱼ = Σ [log(1 + as) + w(μ − c)²] over the dimensions. That is the
    product of a row's features with a centre's, (1, c, c²), so BLAS does nearly all of the work.
    """

    def __init__(self, means: Array, variances: Array, centres: Array, sharpness: float) -> None:
        self.means, self.centres = means, centres
        self.w = sharpness / (1 + sharpness * variances)
        pulled = self.w * means
        constant = (row_dots(pulled, means) - np.log(self.w / sharpness).sum(axis=1)) / 2
        self.left = np.column_stack([constant, -pulled, self.w / 2])
        self.right = np.column_stack([np.ones(len(centres)), centres, centres**2])
        self._kept: dict[int | None, Array] = {}

    def matrix(self, rows: slice = slice(None)) -> Array:
        """Some rows of E."""
        if (values := self._kept.get(rows.start)) is None:
            values = matmul(self.left[rows], self.right.T)
            _decay_in_place(values.reshape(-1))
            if len(self.left) * len(self.right) <= _KEPT_ENTRIES:
                self._kept[rows.start] = values
        return values

    def gradients(self, weighted: Array) -> tuple[Array, Array, Array]:
        """The gradients of Σ G∘E in μ, s and c, from G∘E."""
        return self._chain(matmul(weighted, self.right), matmul(weighted.T, self.left))

    def _summed(self, part: Callable[[slice], Array]) -> Array:
        """Σ part(rows) over blocks of rows, in an order that does not depend on the threads."""
        rows = blocks(len(self.left), _BLOCK_ROWS)
        groups = [rows[group] for group in blocks(len(rows), len(rows) // _GROUPS + 1)]
        return np.asarray(sum(in_parallel(lambda group: sum(map(part, group)), groups)))

    def sums(self) -> Array:
        """Σᵢ Eᵢⱼ."""
        return self._summed(lambda rows: self.matrix(rows).sum(axis=0))

    def sum_gradients(self, g: Array) -> tuple[Array, Array, Array]:
        """The gradients of Σ gⱼEᵢⱼ in μ, s and c."""
        by_row, right = np.empty(self.left.shape), g[:, None] * self.right

        def part(rows: slice) -> Array:
            values = self.matrix(rows)
            gemm(1.0, values, right, 0.0, by_row[rows])
            return matmul(values.T, self.left[rows])

        by_centre = g[:, None] * self._summed(part)
        return self._chain(by_row, by_centre)

    def _chain(self, by_row: Array, by_centre: Array) -> tuple[Array, Array, Array]:
        """From (G∘E)·right and (G∘E)ᵀ·left."""
        mu, w, q = self.means, self.w, self.means.shape[1]
        total, first, second = by_row[:, :1], by_row[:, 1 : q + 1], by_row[:, q + 1 :]
        offsets = first - mu * total
        squares = second - mu * (first + offsets)
        dcentres = -by_centre[:, 1 : q + 1] - 2 * self.centres * by_centre[:, q + 1 :]
        return w * offsets, w * (w * squares - total) / 2, dcentres


class Expectations:
    """Ψ₁ = E k(X, Z) and Ψ₂ = E k(Z, X) k(X, Z), and K = k(Z, Z).

    k(x, z) k(x, z′) = √k(z, z′) · exp(−‖x − (z + z′)/2‖²), so Ψ₂ too is a sum of bumps: one for
    each pair of inducing points.
    """

    def __init__(self, means: Array, variances: Array, Z: Array) -> None:
        self.Z, self.pairs = Z, np.triu_indices(len(Z))
        first, second = (Z[index] for index in self.pairs)
        self._singles = Bumps(means, variances, Z, 1.0)
        self._doubles = Bumps(means, variances, (first + second) / 2, 2.0)
        self._root = np.exp(-np.minimum(row_dots(first - second, first - second) / 4, 60.0))
        self.K = self._symmetric(self._root**2)
        self.psi1 = self._singles.matrix()
        self.psi2 = self._symmetric(self._root * self._doubles.sums())

    def _symmetric(self, upper: Array) -> Array:
        matrix = np.empty((len(self.Z), len(self.Z)))
        matrix[self.pairs] = matrix.T[self.pairs] = upper
        return matrix

    def gradients(self, dpsi1: Array, dpsi2: Array, dK: Array) -> tuple[Array, Array, Array]:
        """Chain gradients in Ψ₁, Ψ₂ and K (the last two symmetric) back to μ, s and Z."""
        dmeans, dvariances, dZ = self._singles.gradients(dpsi1 * self.psi1)
        both_orders = (2 * dpsi2 - np.diag(np.diag(dpsi2)))[self.pairs]
        more_means, more_variances, dmiddles = self._doubles.sum_gradients(both_orders * self._root)
        for index in self.pairs:
            np.add.at(dZ, index, dmiddles / 2)
        springs = dpsi2 * self.psi2 + 2 * dK * self.K
        dZ += matmul(springs, self.Z) - springs.sum(axis=1)[:, None] * self.Z
        return dmeans + more_means, dvariances + more_variances, dZ
