"""Covariance functions. They are immutable, add up with `+`, and chain their own gradients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lpp_gplvm.gp import radial
from lpp_gplvm.gp.arrays import Array, row_dots
from lpp_gplvm.gp.blas import matmul

Gradients = dict[str, Any]


@dataclass(frozen=True)
class Kernel(ABC):
    """Base of all kernels. Every field is a positive hyperparameter, learned unless `fixed`."""

    fixed: tuple[str, ...] = field(default=(), kw_only=True, metadata={"setting": True})

    def __post_init__(self) -> None:
        names = self._hyperparameters()
        fixed = (self.fixed,) if isinstance(self.fixed, str) else tuple(self.fixed)
        if unknown := set(fixed) - set(names):
            raise ValueError(f"{type(self).__name__} has no hyperparameter {sorted(unknown)[0]!r}.")
        object.__setattr__(self, "fixed", fixed)
        for name in names:
            value = np.asarray(getattr(self, name), dtype=float)
            if value.ndim > 1 or not (np.isfinite(value) & (value > 0)).all():
                raise ValueError(f"A kernel's {name} must be positive and finite, not {value}.")
            object.__setattr__(self, name, tuple(value.tolist()) if value.ndim else float(value))

    @abstractmethod
    def cross(self, X: Array, Z: Array) -> Array:
        """The covariance between two sets of distinct observations."""

    @abstractmethod
    def diag(self, X: Array) -> Array:
        """The variance of each observation."""

    @abstractmethod
    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        """Gradients of Σ G∘cross(X, Z): in each log hyperparameter by name, in X and in Z."""

    @abstractmethod
    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        """Gradients of Σ g∘diag(X): in each log hyperparameter by name, and in X."""

    def reach(self, tolerance: float) -> float:
        """A distance beyond which the covariance is below `tolerance`."""
        return np.inf

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Array:
        """The covariance of X with itself or, without any white noise, with Z."""
        X = np.asarray(X, dtype=float)
        if Z is not None:
            return self.cross(X, np.asarray(Z, dtype=float))
        K = self.cross(X, X)
        np.fill_diagonal(K, self.diag(X))
        return K

    def __add__(self, other: "Kernel") -> "Sum":
        return Sum(tuple(p for k in (self, other) for p in getattr(k, "parts", (k,))))

    def _hyperparameters(self) -> list[str]:
        return [f.name for f in fields(self) if not f.metadata.get("setting")]

    def _free_sizes(self) -> dict[str, int]:
        free = [name for name in self._hyperparameters() if name not in self.fixed]
        return {name: int(np.size(getattr(self, name))) for name in free}

    def flatten(self, gradients: Gradients) -> Array:
        """Named gradients in the order of `theta`; names left out count as zero."""
        pieces = [np.zeros(n) + gradients.get(name, 0.0) for name, n in self._free_sizes().items()]
        return np.concatenate([np.empty(0), *pieces])

    @property
    def theta(self) -> Array:
        """The logarithms of the free hyperparameters."""
        return self.flatten({name: np.log(getattr(self, name)) for name in self._free_sizes()})

    @property
    def theta_names(self) -> list[str]:
        """The hyperparameter that each entry of `theta` belongs to."""
        return [name for name, n in self._free_sizes().items() for _ in range(n)]

    def with_theta(self, theta: Array) -> Self:
        """A copy with other values of the free hyperparameters."""
        changes: dict[str, Any] = {}
        for name, n in self._free_sizes().items():
            changes[name] = np.exp(theta[:n]).reshape(np.shape(getattr(self, name)))
            theta = theta[n:]
        return replace(self, **changes)


@dataclass(frozen=True)
class _Stationary(Kernel):
    """A kernel with the same variance everywhere."""

    def _variance(self) -> float:
        return float(vars(self)["variance"])

    def diag(self, X: Array) -> Array:
        return np.full(len(X), self._variance())

    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        return {"variance": self._variance() * g.sum()}, np.zeros(X.shape)


@dataclass(frozen=True)
class _Radial(_Stationary):
    """A function of r = ‖(x − z) / lengthscale‖, with one lengthscale or one per dimension."""

    lengthscale: Any = 1.0
    variance: float = 1.0

    def _smoothness(self) -> float:
        return np.inf

    def _scaled(self, X: Array, Z: Array) -> tuple[Array, Array, float]:
        lengthscale = np.asarray(self.lengthscale)
        if lengthscale.size not in (1, X.shape[1]):
            raise ValueError(
                f"The kernel has {lengthscale.size} lengthscales for {X.shape[1]} dimensions."
            )
        X, Zt = np.ascontiguousarray(X / lengthscale), np.ascontiguousarray((Z / lengthscale).T)
        return X, Zt, self._smoothness()

    def cross(self, X: Array, Z: Array) -> Array:
        K = np.empty((len(X), len(Z)))
        radial.fill(*self._scaled(X, Z), self.variance, K, np.empty(len(Z)))
        return K

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        dX, dZt, dlength = np.zeros(X.shape), np.zeros(Z.shape[::-1]), np.zeros(X.shape[1])
        work = np.empty((2, len(Z)))
        total = radial.pull(*self._scaled(X, Z), np.ascontiguousarray(G), dX, dZt, dlength, work)
        shared = np.size(self.lengthscale) == 1
        named = {
            "variance": self.variance * total,
            "lengthscale": self.variance * (dlength.sum() if shared else dlength),
        }
        factor = self.variance / np.asarray(self.lengthscale)
        return named, dX * factor, dZt.T * factor


@dataclass(frozen=True)
class RBF(_Radial):
    """k = variance · exp(−r²/2), with r = ‖(x − z) / lengthscale‖."""

    def reach(self, tolerance: float) -> float:
        radius = np.sqrt(2 * max(np.log(self.variance / tolerance), 0.0))
        return float(np.max(self.lengthscale) * radius)


@dataclass(frozen=True)
class Matern(_Radial):
    """k = variance · p(a) e⁻ᵃ, a = √(2ν) r; p is 1, 1 + a or 1 + a + a²/3 for ν = 0.5, 1.5, 2.5."""

    nu: float = field(default=1.5, metadata={"setting": True})

    def __post_init__(self) -> None:
        if self.nu not in (0.5, 1.5, 2.5):
            raise ValueError(f"Matern's nu must be 0.5, 1.5 or 2.5, not {self.nu}.")
        super().__post_init__()

    def _smoothness(self) -> float:
        return float(self.nu)


@dataclass(frozen=True)
class Linear(Kernel):
    """k = variance · xᵀz."""

    variance: float = 1.0

    def cross(self, X: Array, Z: Array) -> Array:
        return matmul(self.variance * X, Z.T)

    def diag(self, X: Array) -> Array:
        return self.variance * row_dots(X, X)

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        dX = self.variance * matmul(G, Z)
        return {"variance": np.sum(dX * X)}, dX, self.variance * matmul(G.T, X)

    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        return {"variance": np.sum(g * self.diag(X))}, 2 * self.variance * g[:, None] * X


@dataclass(frozen=True)
class Constant(_Stationary):
    """k = variance."""

    variance: float = 1.0

    def cross(self, X: Array, Z: Array) -> Array:
        return np.full((len(X), len(Z)), self.variance)

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        return {"variance": self.variance * G.sum()}, np.zeros(X.shape), np.zeros(Z.shape)


@dataclass(frozen=True)
class White(_Stationary):
    """k = variance between an observation and itself, and 0 otherwise."""

    variance: float = 1.0

    def cross(self, X: Array, Z: Array) -> Array:
        return np.zeros((len(X), len(Z)))

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        return {}, np.zeros(X.shape), np.zeros(Z.shape)

    def reach(self, tolerance: float) -> float:
        return 0.0


@dataclass(frozen=True)
class Sum(Kernel):
    """k = Σ parts. Its gradients are named by the part's position."""

    parts: tuple[Kernel, ...] = field(default=(), metadata={"setting": True})

    def cross(self, X: Array, Z: Array) -> Array:
        K = self.parts[0].cross(X, Z)
        for part in self.parts[1:]:
            K += part.cross(X, Z)
        return K

    def diag(self, X: Array) -> Array:
        return np.asarray(sum(part.diag(X) for part in self.parts))

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        named, dX, dZ = zip(*(part.cross_gradients(X, Z, G) for part in self.parts), strict=True)
        return {str(i): g for i, g in enumerate(named)}, np.sum(dX, axis=0), np.sum(dZ, axis=0)

    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        named, dX = zip(*(part.diag_gradients(X, g) for part in self.parts), strict=True)
        return {str(i): g for i, g in enumerate(named)}, np.sum(dX, axis=0)

    def reach(self, tolerance: float) -> float:
        return max(part.reach(tolerance) for part in self.parts)

    def flatten(self, gradients: Gradients) -> Array:
        return np.concatenate([p.flatten(gradients[str(i)]) for i, p in enumerate(self.parts)])

    @property
    def theta(self) -> Array:
        return np.concatenate([part.theta for part in self.parts])

    @property
    def theta_names(self) -> list[str]:
        return [name for part in self.parts for name in part.theta_names]

    def with_theta(self, theta: Array) -> Self:
        pieces = np.split(theta, np.cumsum([len(part.theta_names) for part in self.parts[:-1]]))
        parts = tuple(p.with_theta(t) for p, t in zip(self.parts, pieces, strict=True))
        return replace(self, parts=parts)

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.parts))
