"""A regression's hyperparameters on the data's own scales, so that no answer depends on units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.hyperparameters import log_hyperparameters, with_log_hyperparameters
from lpp_gplvm.gp.kernels import Kernel, Linear, Periodic, Sum
from lpp_gplvm.gp.kernels.base import Combination, Scalable
from lpp_gplvm.gp.kernels.columnwise import Radial
from lpp_gplvm.gp.solvers.base import Process

# A log hyperparameter stays within this distance of its typical value. The noise may fall further.
_RANGE, _NOISE_RANGE = np.log(1e5), np.log(1e8)
_PRIOR_WIDTH = 1.5  # This is the prior's deviation for each log hyperparameter.


def deviations(X: Array) -> Array:
    """Each column's standard deviation, or 1 if it is constant."""
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)


def spreads(X: Array) -> Array:
    """`deviations`, but no wider than the middle 90% of a column, which far rows do not move."""
    middle = np.ptp(np.quantile(X, [0.05, 0.95], axis=0), axis=0)
    return np.minimum(deviations(X), np.where(middle > 0, middle, np.inf))


def mean_square(Y: Array) -> float:
    return float(np.mean(Y**2)) or 1.0


def spacings(column: Array) -> Array:
    """The distances between consecutive distinct values, or 1 if there is only one."""
    return np.diff(np.unique(column)) if np.ptp(column) else np.ones(1)


def leaves(kernel: Kernel) -> Iterator[Kernel]:
    """The kernels that are neither sums nor products."""
    if isinstance(kernel, Combination):
        for part in kernel.parts:
            yield from leaves(part)
    else:
        yield kernel


def _rebuilt(kernel: Kernel, variance: float, change: Callable[[Kernel, float], Kernel]) -> Kernel:
    """`change(leaf, share)` for each leaf, with shares that make up `variance` in the whole."""
    if not isinstance(kernel, Combination):
        return change(kernel, variance)
    n = len(kernel.parts)
    if isinstance(kernel, Sum):
        shares = [variance / n] * n
    else:
        carrier = int(np.argmax(["variance" in part.theta_names for part in kernel.parts]))
        shares = [variance if i == carrier else 1.0 for i in range(n)]
    parts = (_rebuilt(p, share, change) for p, share in zip(kernel.parts, shares, strict=True))
    return replace(kernel, parts=tuple(parts))


def through_the_mean(kernel: Kernel, X: Array) -> Kernel:
    """The kernel with each `Linear` part that has no origin anchored at X's mean."""

    def anchored(leaf: Kernel, _: float) -> Kernel:
        if isinstance(leaf, Linear) and leaf.origin is None:
            return replace(leaf, origin=leaf.columns(X).mean(axis=0))
        return leaf

    return _rebuilt(kernel, 1.0, anchored)


@dataclass(frozen=True)
class Space:
    """The log hyperparameters of `given`: their typical values, their limits and their prior.

    With `per_column`, a free lengthscale, period or slope variance has one value for each column.
    """

    given: Process
    per_column: bool

    @cached_property
    def _spreads(self) -> Array:
        return spreads(self.given.X)

    def guess(
        self,
        stretch: Callable[[int], Any] | None = lambda position: 1.0,
        periods: Array | None = None,
    ) -> Process:
        """The process with the noise and its kernel's free variance each as large as Y's.

        The lengthscales of the n-th radial kernel, over d columns, are `stretch(n)`·√d standard
        deviations. If `stretch` or `periods` is None, the given values stay.
        """
        X, power, positions = self.given.X, mean_square(self.given.Y), count()

        def guessed(leaf: Kernel, variance: float) -> Kernel:
            values: dict[str, Any] = {"variance": variance} if isinstance(leaf, Scalable) else {}
            if isinstance(leaf, Radial):
                lengths = leaf.columns(self._spreads[None])[0]
                values["lengthscale"] = leaf.per_column("lengthscale", len(lengths))
                if stretch is not None:
                    factors = leaf.columns(np.ones(X[:1].shape) * stretch(next(positions)))[0]
                    values["lengthscale"] = np.sqrt(len(lengths)) * lengths * factors
            elif isinstance(leaf, Periodic):
                values["period"] = leaf.per_column("period", leaf.columns(X[:1]).size)
                if periods is not None:
                    values["period"] = leaf.columns(periods[None])[0]
            elif isinstance(leaf, Linear):
                squares = [mean_square(column) for column in leaf.offsets(X).T]
                values["variance"] = variance / len(squares) / np.array(squares)
            free = {k: self._shaped(leaf, k, v) for k, v in values.items() if k not in leaf.fixed}
            return leaf.with_parameters(**free)

        kernel = _rebuilt(self.given.kernel, power, guessed)
        return replace(self.given, kernel=kernel, noise=power)

    def _shaped(self, leaf: Kernel, name: str, values: Any) -> Any:
        if np.size(values) > 1 and (self.per_column or np.size(getattr(leaf, name)) > 1):
            return values
        return np.exp(np.mean(np.log(values)))

    @cached_property
    def typical(self) -> Process:
        return self.guess(periods=self._spreads)

    @cached_property
    def _centre(self) -> Array:
        return log_hyperparameters(self.typical)

    @cached_property
    def names(self) -> Any:
        return np.array([*self.typical.kernel.theta_names, "noise"])

    def at(self, logs: Array) -> Process:
        return with_log_hyperparameters(self.typical, logs)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """The lowest and highest logs. No period is so short that it aliases a longer one."""
        low, high = self._centre - _RANGE, self._centre + _RANGE
        low[-1] = self._centre[-1] - _NOISE_RANGE
        if (periods := self.names == "period").any():
            shortest = np.array([2 * spacings(column).min() for column in self.given.X.T])
            low[periods] = log_hyperparameters(self.guess(periods=shortest))[periods]
        return low, high

    def paces(self, logs: Array) -> Array:
        """Steps of like effect. A period's is small, as its error adds up over the cycles."""
        per_cycle = np.minimum(np.exp(logs - self._centre) / 10, 1.0)
        return np.where(self.names == "period", per_cycle, 1.0)

    @cached_property
    def precision(self) -> Array:
        """The precision of the Gaussian prior round the typical values. Periods have none."""
        return np.asarray((self.names != "period") / _PRIOR_WIDTH**2)

    def prior(self, logs: Array) -> tuple[float, Array]:
        """−log p(log hyperparameters) up to a constant, and its gradient."""
        offset = logs - self._centre
        return float(np.sum(self.precision * offset**2)) / 2, self.precision * offset
