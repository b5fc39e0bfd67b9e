"""What every solver takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, blocks
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.threads import in_parallel

LOG_2PI = float(np.log(2 * np.pi))


def shared_variances(kernel: Kernel, X: Array) -> Array:
    """k(x, x) for each row, without any white noise that the kernel adds."""
    return np.concatenate([kernel.cross(X[b], X[b]).diagonal() for b in blocks(len(X), 64)])


@dataclass(frozen=True)
class Process:
    """Independent GPs on the inputs X, one per column of Y, with covariance k(X, X) + noise·I.

    Only YYᵀ matters to the likelihood, so Y may be a narrower factor of it that stands for
    `n_outputs` columns. `row_noise` is a further, known variance for each row; the exact and
    inducing solvers take it.
    """

    X: Array
    Y: Array
    kernel: Kernel
    noise: float
    n_outputs: float | None = None
    row_noise: Array | None = None

    @property
    def D(self) -> float:
        return float(self.Y.shape[1] if self.n_outputs is None else self.n_outputs)

    @property
    def total_noise(self) -> Array:
        """The noise variance of each row."""
        known = np.zeros(len(self.X)) if self.row_noise is None else self.row_noise
        return known + self.noise

    def take(self, rows: Indices) -> "Process":
        """The same process, observed at some of its rows."""
        known = None if self.row_noise is None else self.row_noise[rows]
        return replace(self, X=self.X[rows], Y=self.Y[rows], row_noise=known)


class Evidence(NamedTuple):
    """−log p(Y | X), and its gradients in X, Y, the kernel's theta and log noise."""

    value: float
    dX: Array
    dY: Array
    dtheta: Array
    dnoise: float


class Prediction(NamedTuple):
    """The noise-free mean and variance at some inputs.

    `pullback(dmean, dvariance)` chains gradients in those two back to the inputs, row by row.
    """

    mean: Array
    variance: Array
    pullback: Callable[[Array, Array], Array]


class Posterior(ABC):
    """A process conditioned on its data."""

    process: Process

    @abstractmethod
    def at(self, X: Array) -> Prediction:
        """Predict at one block of inputs; fastest when they lie close together."""

    def mean_at(self, X: Array) -> Array:
        """`at(X).mean`, which a solver may know a shorter way to."""
        return self.at(X).mean

    def batches(self, X: Array) -> list[np.ndarray]:
        """Row indices of X in blocks that suit `at`."""
        order = np.arange(len(X))
        return [order[block] for block in blocks(len(X), 1024)]

    def predict(self, X: Array) -> tuple[Array, Array]:
        """The noise-free mean and variance at any number of inputs."""
        mean, variance = np.empty((len(X), self.process.Y.shape[1])), np.empty(len(X))

        def fill(rows: np.ndarray) -> None:
            mean[rows], variance[rows], _ = self.at(X[rows])

        in_parallel(fill, self.batches(X))
        return mean, variance

    def fitted(self, rows: Indices) -> tuple[Array, Array]:
        """`predict` at some of the process's own inputs, which a solver may know already."""
        return self.predict(self.process.X[rows])

    def variance(self, X: Array) -> Array:
        """The noise-free variance alone, without holding every mean."""
        return np.concatenate([self.predict(X[block])[1] for block in blocks(len(X), 4096)])

    def covariance(self, X: Array) -> Array:
        """The noise-free covariance between all rows of X."""
        raise NotImplementedError(f"{type(self).__name__} gives variances only.")

    def leave_one_out(self) -> tuple[Array, Array]:
        """Each row's residual and predictive variance, given all the other rows.

        With leverage h = variance/σ², they are (y − mean)/(1 − h) and σ²/(1 − h).
        """
        residual, variance = self.predict(self.process.X)
        np.subtract(self.process.Y, residual, out=residual)
        noise = self.process.noise
        floor = noise / (noise + self.process.kernel.diag(self.process.X))
        remainder = np.maximum(1 - variance / noise, floor)
        residual /= remainder[:, None]
        return residual, noise / remainder


class Cost(NamedTuple):
    """The predicted price of one evaluation: operations at BLAS's speed, and floats held."""

    flops: float
    floats: float


class Solver(ABC):
    """One way to compute a process's likelihood and posterior."""

    name: ClassVar[str]

    @abstractmethod
    def evidence(self, process: Process) -> Evidence: ...

    @abstractmethod
    def posterior(self, process: Process) -> Posterior: ...

    @abstractmethod
    def cost(self, process: Process) -> Cost: ...
