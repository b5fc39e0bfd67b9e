"""Kernels that read the inputs' columns, each column on a scale of its own if wanted."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from lpp_gplvm.gp import radial
from lpp_gplvm.gp.arrays import Array, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.kernels.base import SETTING, Gradients, Scalable


@dataclass(frozen=True)
class Columnwise(Scalable):
    """A kernel of the columns `active_dims`, or of all of them."""

    active_dims: Any = field(default=None, kw_only=True, metadata=SETTING)

    def __post_init__(self) -> None:
        if self.active_dims is not None:
            dims = np.atleast_1d(self.active_dims)
            numbered = dims.ndim == 1 and dims.size and dims.dtype.kind in "iu" and dims.min() >= 0
            if not numbered or len(set(dims)) < len(dims):
                raise ValueError(
                    f"active_dims must be distinct column numbers from 0, not {self.active_dims}."
                )
            object.__setattr__(self, "active_dims", tuple(dims.tolist()))
        super().__post_init__()

    def columns(self, X: Array) -> Array:
        """The columns of X that the kernel reads."""
        if self.active_dims is None:
            return X
        if max(self.active_dims) >= X.shape[1]:
            raise ValueError(
                f"active_dims names column {max(self.active_dims)}, but the input's columns are "
                f"0 to {X.shape[1] - 1}."
            )
        return X[:, self.active_dims]

    def _in_all_columns(self, gradient: Array, X: Array) -> Array:
        """A gradient in `columns(X)` as one in X."""
        if self.active_dims is None:
            return gradient
        whole = np.zeros(X.shape)
        whole[:, self.active_dims] = gradient
        return whole

    def per_column(self, name: str, width: int) -> Array:
        """The value of a field for each of `width` columns."""
        value = np.asarray(getattr(self, name))
        if value.size not in (1, width):
            raise ValueError(f"The kernel has {value.size} {name}s for {width} dimensions.")
        return value if value.size == width > 1 else np.full(width, value.item())

    def _summed_if_shared(self, name: str, gradient: Array) -> Any:
        """A gradient for each column, summed if they share the hyperparameter."""
        return gradient.sum() if np.size(getattr(self, name)) == 1 else gradient


@dataclass(frozen=True)
class Radial(Columnwise):
    """A function of r = ‖(x − z) / lengthscale‖, with one lengthscale or one per dimension."""

    lengthscale: Any = 1.0
    variance: float = 1.0

    def _smoothness(self) -> float:
        return np.inf

    def _radius(self, exponent: float) -> float:
        """An r beyond which k / variance is below exp(−exponent)."""
        return np.inf

    def _in_lengthscales(self, X: Array, Z: Array) -> tuple[Array, Array]:
        """X and Zᵀ in lengthscales."""
        X, Z = self.columns(X), self.columns(Z)
        lengthscale = self.per_column("lengthscale", X.shape[1])
        return np.ascontiguousarray(X / lengthscale), np.ascontiguousarray((Z / lengthscale).T)

    def cross(self, X: Array, Z: Array) -> Array:
        K = np.empty((len(X), len(Z)))
        radial.fill(
            *self._in_lengthscales(X, Z), self._smoothness(), self.variance, K, np.empty(len(Z))
        )
        return K

    def _unit_gradients(self, X: Array, Zt: Array, G: Array) -> tuple[Gradients, Array, Array]:
        """`cross_gradients` for unit variance and scaled inputs, column by column."""
        dX, dZt, dlength = np.zeros(X.shape), np.zeros(Zt.shape), np.zeros(len(Zt))
        work = np.empty((2, Zt.shape[1]))
        total = radial.add_gradients(X, Zt, self._smoothness(), G, dX, dZt, dlength, work)
        return {"variance": total, "lengthscale": dlength}, dX, dZt.T

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        named, dX, dZ = self._unit_gradients(*self._in_lengthscales(X, Z), np.ascontiguousarray(G))
        named["lengthscale"] = self._summed_if_shared("lengthscale", named["lengthscale"])
        named = {name: self.variance * gradient for name, gradient in named.items()}
        factor = self.variance / np.asarray(self.lengthscale)
        return named, self._in_all_columns(dX * factor, X), self._in_all_columns(dZ * factor, Z)

    def reach(self, tolerance: float) -> float:
        if self.active_dims is not None:  # Points may be far apart in a column that is not read.
            return np.inf
        exponent = max(np.log(self.variance / tolerance), 0.0)
        return float(np.max(self.lengthscale) * self._radius(exponent))


@dataclass(frozen=True)
class RBF(Radial):
    """Very smooth functions: k = variance · exp(−r²/2), with r = ‖(x − z) / lengthscale‖.

    Parameters
    ----------
    lengthscale : float or sequence of float, default=1.0
        The distance over which the function changes: one for all columns, or one for each.
    variance : float, default=1.0
        The variance of the function's value at any one input.
    active_dims : int or sequence of int, default=None
        The columns that the kernel reads, numbered from 0. None means all of them.
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import RBF
    >>> (2 * RBF(0.5, active_dims=0))([[0.0, 7.0]], [[0.5, 9.0]]).round(3)
    array([[1.213]])
    """

    def _radius(self, exponent: float) -> float:
        return float(np.sqrt(2 * exponent))


@dataclass(frozen=True)
class Matern(Radial):
    """Rougher functions than `RBF` gives: k = variance · p(a) exp(−a).

    Here a = √(2ν) ‖(x − z) / lengthscale‖, and p is 1, 1 + a or 1 + a + a²/3 for ν = 0.5, 1.5, 2.5.

    Parameters
    ----------
    lengthscale : float or sequence of float, default=1.0
        The distance over which the function changes: one for all columns, or one for each.
    variance : float, default=1.0
        The variance of the function's value at any one input.
    nu : {0.5, 1.5, 2.5}, default=1.5
        The smoothness ν: functions have 0, 1 or 2 derivatives. It is not learned.
    active_dims : int or sequence of int, default=None
        The columns that the kernel reads, numbered from 0. None means all of them.
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import Matern
    >>> Matern(nu=0.5)([[0.0]], [[1.0], [2.0]]).round(3)
    array([[0.368, 0.135]])
    """

    nu: float = field(default=1.5, metadata=SETTING)

    def __post_init__(self) -> None:
        if self.nu not in (0.5, 1.5, 2.5):
            raise ValueError(f"Matern's nu must be 0.5, 1.5 or 2.5, not {self.nu}.")
        super().__post_init__()

    def _smoothness(self) -> float:
        return float(self.nu)

    def _radius(self, exponent: float) -> float:
        # p(a) ≤ (1 + a)^(ν − ½), and the a that is sought lies below 2·exponent + 4.
        a = exponent + (self.nu - 0.5) * np.log(2 * exponent + 5)
        return float(a / np.sqrt(2 * self.nu))


@dataclass(frozen=True)
class RationalQuadratic(Radial):
    """A mixture of RBF kernels of many lengthscales: k = variance · (1 + r²/2α)^−α.

    Here r = ‖(x − z) / lengthscale‖.

    Parameters
    ----------
    lengthscale : float or sequence of float, default=1.0
        The distance over which the function changes: one for all columns, or one for each.
    variance : float, default=1.0
        The variance of the function's value at any one input.
    alpha : float, default=1.0
        The larger α is, the more alike the lengthscales are; the limit is `RBF`.
    active_dims : int or sequence of int, default=None
        The columns that the kernel reads, numbered from 0. None means all of them.
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import RationalQuadratic
    >>> RationalQuadratic(alpha=1.0)([[0.0]], [[1.0], [2.0]]).round(3)
    array([[0.667, 0.333]])
    """

    alpha: float = 1.0

    def _excess(self, X: Array, Zt: Array) -> Array:
        """r²/2α."""
        return np.asarray(cdist(X, Zt.T, "sqeuclidean") / (2 * self.alpha))

    def cross(self, X: Array, Z: Array) -> Array:
        return self.variance * np.exp(
            -self.alpha * np.log1p(self._excess(*self._in_lengthscales(X, Z)))
        )

    def _unit_gradients(self, X: Array, Zt: Array, G: Array) -> tuple[Gradients, Array, Array]:
        excess = self._excess(X, Zt)
        logarithm = np.log1p(excess)
        weighted = G * np.exp(-self.alpha * logarithm)
        slope = weighted / (1 + excess)
        X, Z = X - X[0], Zt.T - X[0]  # Far from the origin, the sums below would cancel.
        dX = matmul(slope, Z) - slope.sum(axis=1)[:, None] * X
        dZ = matmul(slope.T, X) - slope.sum(axis=0)[:, None] * Z
        named = {
            "variance": weighted.sum(),
            "lengthscale": -row_dots(dX.T, X.T) - row_dots(dZ.T, Z.T),
            "alpha": self.alpha * (row_dots(slope, excess) - row_dots(weighted, logarithm)).sum(),
        }
        return named, dX, dZ


@dataclass(frozen=True)
class Periodic(Columnwise):
    """Functions that repeat: k = variance · exp(−2 Σ sin²(π (x − z) / period) / lengthscale²).

    The sum is over the columns. This is `RBF` on each column wrapped round a unit circle.

    Parameters
    ----------
    period : float or sequence of float, default=1.0
        The length of a cycle, in the input's units: one for all columns, or one for each.
    lengthscale : float, default=1.0
        In radians of the cycle. The smaller it is, the more detail there is within a period.
    variance : float, default=1.0
        The variance of the function's value at any one input.
    active_dims : int or sequence of int, default=None
        The columns that the kernel reads, numbered from 0. None means all of them.
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import Periodic
    >>> Periodic(period=12.0)([[0.0]], [[6.0], [12.0]]).round(3)
    array([[0.135, 1.   ]])
    """

    period: Any = 1.0
    lengthscale: float = 1.0
    variance: float = 1.0

    def _angles(self, X: Array, Z: Array) -> tuple[Array, Array]:
        """Measured from a row of X, so that inputs such as time stamps keep their precision."""
        X, Z = self.columns(X), self.columns(Z)
        frequency = 2 * np.pi / self.per_column("period", X.shape[1])
        return (X - X[:1]) * frequency, (Z - X[:1]) * frequency

    def cross(self, X: Array, Z: Array) -> Array:
        return RBF(self.lengthscale, self.variance).cross(*map(_on_circle, self._angles(X, Z)))

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        A, B = self._angles(X, Z)
        U, V = _on_circle(A), _on_circle(B)
        named, dU, dV = RBF(self.lengthscale, self.variance).cross_gradients(U, V, G)
        dA, dB = _along_circle(U, dU), _along_circle(V, dV)
        named["period"] = self._summed_if_shared(
            "period", -row_dots(dA.T, A.T) - row_dots(dB.T, B.T)
        )
        frequency = 2 * np.pi / np.asarray(self.period)
        return (
            named,
            self._in_all_columns(dA * frequency, X),
            self._in_all_columns(dB * frequency, Z),
        )


def _on_circle(angles: Array) -> Array:
    return np.hstack([np.cos(angles), np.sin(angles)])


def _along_circle(points: Array, gradient: Array) -> Array:
    """A gradient in `_on_circle(angles)` as one in the angles."""
    half = points.shape[1] // 2
    return points[:, :half] * gradient[:, half:] - points[:, half:] * gradient[:, :half]


@dataclass(frozen=True)
class Linear(Columnwise):
    """Straight lines: k = Σ variance · (x − origin)(z − origin), summed over the columns.

    Parameters
    ----------
    variance : float or sequence of float, default=1.0
        The variance of the slopes: one for all columns, or one for each.
    origin : float or sequence of float, default=None
        Where every line is zero. None means 0, and lets `GPRegression` put it at the inputs' mean
        when it centres the outputs and learns.
    active_dims : int or sequence of int, default=None
        The columns that the kernel reads, numbered from 0. None means all of them.
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import Linear
    >>> Linear(0.5, origin=1.0)([[3.0]], [[1.0], [4.0]])
    array([[0., 3.]])
    """

    variance: Any = 1.0
    origin: Any = field(default=None, kw_only=True, metadata=SETTING)

    def __post_init__(self) -> None:
        if self.origin is not None:
            origin = np.asarray(self.origin, dtype=float).ravel()
            if not np.isfinite(origin).all():
                raise ValueError(f"A kernel's origin must be finite, not {self.origin}.")
            object.__setattr__(self, "origin", tuple(origin.tolist()))
        super().__post_init__()

    def offsets(self, X: Array) -> Array:
        """x − origin, in the columns that the kernel reads."""
        X = self.columns(X)
        return X if self.origin is None else X - self.per_column("origin", X.shape[1])

    def _weighted(self, X: Array) -> Array:
        offsets = self.offsets(X)
        return offsets * self.per_column("variance", offsets.shape[1])

    def cross(self, X: Array, Z: Array) -> Array:
        return matmul(self._weighted(X), self.offsets(Z).T)

    def diag(self, X: Array) -> Array:
        return row_dots(self._weighted(X), self.offsets(X))

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        dX, dZ = matmul(G, self._weighted(Z)), matmul(G.T, self._weighted(X))
        named = {"variance": self._summed_if_shared("variance", row_dots(dX.T, self.offsets(X).T))}
        return named, self._in_all_columns(dX, X), self._in_all_columns(dZ, Z)

    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        half = g[:, None] * self._weighted(X)
        named = {
            "variance": self._summed_if_shared("variance", row_dots(half.T, self.offsets(X).T))
        }
        return named, self._in_all_columns(2 * half, X)
