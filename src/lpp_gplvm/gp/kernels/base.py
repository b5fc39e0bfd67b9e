"""What every kernel is, and how kernels add, multiply and scale."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lpp_gplvm.gp.arrays import Array

Gradients = dict[str, Any]
# Marks a field that is not a hyperparameter.
SETTING = {"setting": True}


@dataclass(frozen=True)
class Kernel(ABC):
    """The base of all kernels, which are immutable and combine with `+` and `*`.

    A subclass is a frozen dataclass that defines `cross`, `diag` and their gradients. Each of its
    fields is a positive hyperparameter.

    Parameters
    ----------
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import RBF
    >>> kernel = RBF(lengthscale=2.0, fixed="variance")
    >>> kernel.theta_names
    ['lengthscale']
    >>> kernel.with_parameters(lengthscale=3.0).lengthscale
    3.0
    """

    fixed: tuple[str, ...] = field(default=(), kw_only=True, metadata=SETTING)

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
        """The covariance between two sets of distinct observations.

        Parameters
        ----------
        X : ndarray of shape (n, q)
            The inputs, one a row.
        Z : ndarray of shape (m, q)
            The other inputs.

        Returns
        -------
        ndarray of shape (n, m)
            A new array, without any white noise.
        """

    @abstractmethod
    def diag(self, X: Array) -> Array:
        """The variance of each observation.

        Parameters
        ----------
        X : ndarray of shape (n, q)
            The inputs, one a row.

        Returns
        -------
        ndarray of shape (n,)
            The variances, with any white noise.
        """

    @abstractmethod
    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        """The gradients of Σ G∘cross(X, Z).

        Parameters
        ----------
        X : ndarray of shape (n, q)
            The inputs, one a row.
        Z : ndarray of shape (m, q)
            The other inputs.
        G : ndarray of shape (n, m)
            The weight of each covariance.

        Returns
        -------
        named : dict
            The gradient in the logarithm of each hyperparameter, by its name.
        dX : ndarray of shape (n, q)
            The gradient in X.
        dZ : ndarray of shape (m, q)
            The gradient in Z.
        """

    @abstractmethod
    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        """The gradients of Σ g∘diag(X).

        Parameters
        ----------
        X : ndarray of shape (n, q)
            The inputs, one a row.
        g : ndarray of shape (n,)
            The weight of each variance.

        Returns
        -------
        named : dict
            The gradient in the logarithm of each hyperparameter, by its name.
        dX : ndarray of shape (n, q)
            The gradient in X.
        """

    def reach(self, tolerance: float) -> float:
        """A distance beyond which the covariance is negligible.

        Parameters
        ----------
        tolerance : float
            The covariance that counts as negligible.

        Returns
        -------
        float
            The distance, or infinity if none is known.
        """
        return np.inf

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Array:
        """The covariance of X with itself or, without any white noise, with Z.

        Parameters
        ----------
        X : array-like of shape (n, q)
            The inputs, one a row.
        Z : array-like of shape (m, q), default=None
            The other inputs. None means X itself.

        Returns
        -------
        ndarray of shape (n, n) or (n, m)
            The covariances.
        """
        X = np.asarray(X, dtype=float)
        if Z is not None:
            return self.cross(X, np.asarray(Z, dtype=float))
        K = self.cross(X, X)
        np.fill_diagonal(K, self.diag(X))
        return K

    def __add__(self, other: "Kernel") -> "Sum":
        if not isinstance(other, Kernel):
            return NotImplemented
        return Sum.of(self, other)

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return Product.of(self, other)
        return self._multiplied(float(other))

    __rmul__ = __mul__

    def _multiplied(self, factor: float) -> "Kernel":
        return Product.of(Constant(factor), self)

    def parameters(self) -> dict[str, Any]:
        """The kernel's hyperparameters and settings.

        Returns
        -------
        dict
            Each value by name. The names in a sum's or product's parts start with k1__, k2__, …
        """
        return {f.name: getattr(self, f.name) for f in fields(self)}

    def with_parameters(self, **changes: Any) -> Self:
        """A copy with other values for some of `parameters()`.

        Parameters
        ----------
        **changes : dict
            The new values, by name.

        Returns
        -------
        Kernel
            The copy.
        """
        if unknown := changes.keys() - self.parameters().keys():
            raise ValueError(
                f"The kernel has no parameter {min(unknown)!r}; "
                f"it has {', '.join(self.parameters())}."
            )
        return self._changed(changes)

    def _changed(self, changes: dict[str, Any]) -> Self:
        return replace(self, **changes)

    def _hyperparameters(self) -> list[str]:
        return [f.name for f in fields(self) if not f.metadata.get("setting")]

    @cached_property
    def _free_sizes(self) -> dict[str, int]:
        free = [name for name in self._hyperparameters() if name not in self.fixed]
        return {name: int(np.size(getattr(self, name))) for name in free}

    def flatten(self, gradients: Gradients) -> Array:
        """Put named gradients in the order of `theta`.

        Parameters
        ----------
        gradients : dict
            As `cross_gradients` gives them. Names that are left out count as zero.

        Returns
        -------
        ndarray of shape (len(theta),)
            The gradient in `theta`.
        """
        flat, start = np.empty(sum(self._free_sizes.values())), 0
        for name, n in self._free_sizes.items():
            flat[start : start + n] = gradients.get(name, 0.0)
            start += n
        return flat

    @property
    def theta(self) -> Array:
        """The logarithms of the free hyperparameters."""
        return self.flatten({name: np.log(getattr(self, name)) for name in self._free_sizes})

    @property
    def theta_names(self) -> list[str]:
        """The hyperparameter that each entry of `theta` belongs to."""
        return [name for name, n in self._free_sizes.items() for _ in range(n)]

    def with_theta(self, theta: Array) -> Self:
        """A copy with other values of the free hyperparameters.

        Parameters
        ----------
        theta : ndarray of shape (len(theta),)
            Their logarithms, in the order of `theta_names`.

        Returns
        -------
        Kernel
            The copy.
        """
        changes: dict[str, Any] = {}
        for name, n in self._free_sizes.items():
            changes[name] = np.exp(theta[:n]).reshape(np.shape(getattr(self, name)))
            theta = theta[n:]
        return replace(self, **changes)


@dataclass(frozen=True)
class Scalable(Kernel):
    """A kernel in proportion to its `variance`, and by default equal to it on the diagonal."""

    def _variance(self) -> Any:
        return vars(self)["variance"]

    def _multiplied(self, factor: float) -> Kernel:
        return self.with_parameters(variance=factor * np.asarray(self._variance()))

    def diag(self, X: Array) -> Array:
        return np.full(len(X), self._variance())

    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        return {"variance": self._variance() * g.sum()}, np.zeros(X.shape)


@dataclass(frozen=True)
class Constant(Scalable):
    """A level that all observations share: k = variance.

    Parameters
    ----------
    variance : float, default=1.0
        The variance of the level.
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import Constant
    >>> Constant(3.0)([[0.0], [5.0]])
    array([[3., 3.],
           [3., 3.]])
    """

    variance: float = 1.0

    def cross(self, X: Array, Z: Array) -> Array:
        return np.full((len(X), len(Z)), self.variance)

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        return {"variance": self.variance * G.sum()}, np.zeros(X.shape), np.zeros(Z.shape)


@dataclass(frozen=True)
class White(Scalable):
    """Independent noise: k = variance between an observation and itself, and 0 otherwise.

    Parameters
    ----------
    variance : float, default=1.0
        The variance of the noise.
    fixed : str or tuple of str, default=()
        The names of the hyperparameters that keep their given values and are not learned.

    Examples
    --------
    Two observations at one input have separate noise.

    >>> from lpp_gplvm.gp.kernels import White
    >>> White(0.5)([[1.0], [1.0]])
    array([[0.5, 0. ],
           [0. , 0.5]])
    """

    variance: float = 1.0

    def cross(self, X: Array, Z: Array) -> Array:
        return np.zeros((len(X), len(Z)))

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        return {}, np.zeros(X.shape), np.zeros(Z.shape)

    def reach(self, tolerance: float) -> float:
        return 0.0


def _by_position(named: Iterable[Gradients]) -> Gradients:
    return {str(i): gradients for i, gradients in enumerate(named)}


@dataclass(frozen=True)
class Combination(Kernel):
    """A kernel made of others. Its gradients are named by the part's position."""

    parts: tuple[Kernel, ...] = field(default=(), metadata=SETTING)

    @classmethod
    def of(cls, *kernels: Kernel) -> Self:
        """The combination of `kernels`, without nesting one of the same kind."""
        return cls(tuple(p for k in kernels for p in (k.parts if isinstance(k, cls) else (k,))))

    @abstractmethod
    def _weights_of_parts(self, weights: Array, method: str, *inputs: Array) -> list[Array]:
        """The gradient in each part's `method(*inputs)`, from that in the whole's."""

    def cross_gradients(self, X: Array, Z: Array, G: Array) -> tuple[Gradients, Array, Array]:
        shares = zip(self.parts, self._weights_of_parts(G, "cross", X, Z), strict=True)
        named, dX, dZ = zip(*(p.cross_gradients(X, Z, share) for p, share in shares), strict=True)
        return _by_position(named), np.sum(dX, axis=0), np.sum(dZ, axis=0)

    def diag_gradients(self, X: Array, g: Array) -> tuple[Gradients, Array]:
        shares = zip(self.parts, self._weights_of_parts(g, "diag", X), strict=True)
        named, dX = zip(*(part.diag_gradients(X, share) for part, share in shares), strict=True)
        return _by_position(named), np.sum(dX, axis=0)

    def parameters(self) -> dict[str, Any]:
        return {
            f"k{i}__{name}": value
            for i, part in enumerate(self.parts, 1)
            for name, value in part.parameters().items()
        }

    def _changed(self, changes: dict[str, Any]) -> Self:
        parts = list(self.parts)
        for path, value in changes.items():
            position, name = path.split("__", 1)
            index = int(position[1:]) - 1
            parts[index] = parts[index].with_parameters(**{name: value})
        return replace(self, parts=tuple(parts))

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


@dataclass(frozen=True)
class Sum(Combination):
    """A sum of independent functions: k = Σ parts, written `a + b`.

    Parameters
    ----------
    parts : tuple of Kernel, default=()
        The kernels that are added.
    fixed : tuple, default=()
        This must stay empty: fix hyperparameters in the parts.

    Examples
    --------
    >>> from lpp_gplvm.gp.kernels import Constant, White
    >>> kernel = Constant(2.0) + White(0.5)
    >>> kernel([[0.0], [1.0]])
    array([[2.5, 2. ],
           [2. , 2.5]])
    >>> kernel.parameters()["k2__variance"]
    0.5
    """

    def cross(self, X: Array, Z: Array) -> Array:
        K = self.parts[0].cross(X, Z)
        for part in self.parts[1:]:
            K += part.cross(X, Z)
        return K

    def diag(self, X: Array) -> Array:
        return np.asarray(sum(part.diag(X) for part in self.parts))

    def _weights_of_parts(self, weights: Array, method: str, *inputs: Array) -> list[Array]:
        return [weights] * len(self.parts)

    def _multiplied(self, factor: float) -> Kernel:
        return Sum(tuple(part * factor for part in self.parts))

    def reach(self, tolerance: float) -> float:
        return max(part.reach(tolerance) for part in self.parts)

    def __repr__(self) -> str:
        return " + ".join(map(repr, self.parts))


@dataclass(frozen=True)
class Product(Combination):
    """A kernel that is large only where all of its parts are: k = Π parts, written `a * b`.

    Parameters
    ----------
    parts : tuple of Kernel, default=()
        The kernels that are multiplied.
    fixed : tuple, default=()
        This must stay empty: fix hyperparameters in the parts.

    Examples
    --------
    This cycle slowly changes its shape.

    >>> from lpp_gplvm.gp.kernels import RBF, Periodic
    >>> (Periodic(1.0) * RBF(10.0))([[0.0]], [[1.0], [10.0]]).round(3)
    array([[0.995, 0.607]])
    """

    def cross(self, X: Array, Z: Array) -> Array:
        return reduce(np.multiply, (part.cross(X, Z) for part in self.parts))

    def diag(self, X: Array) -> Array:
        return reduce(np.multiply, (part.diag(X) for part in self.parts))

    def _weights_of_parts(self, weights: Array, method: str, *inputs: Array) -> list[Array]:
        values = [getattr(part, method)(*inputs) for part in self.parts]
        others = (values[:i] + values[i + 1 :] for i in range(len(values)))
        return [reduce(np.multiply, factors, weights) for factors in others]

    def _multiplied(self, factor: float) -> Kernel:
        return Product.of(self.parts[0] * factor, *self.parts[1:])

    def __repr__(self) -> str:
        return " * ".join(f"({p!r})" if isinstance(p, Sum) else repr(p) for p in self.parts)
