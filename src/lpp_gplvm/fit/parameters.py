"""The GP-LVM's objective over one flat vector: the map, the hyperparameters and the gaps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from lpp_gplvm.gp.arrays import Array, Mask, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.hyperparameters import log_hyperparameters, with_log_hyperparameters
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.optimize import bounded_step
from lpp_gplvm.gp.solvers.base import LOG_2PI, Evidence, Process, Solver
from lpp_gplvm.locality.priors import Prior, stiffness

_HYPERPARAMETER_PACE = 4.0  # This scales the hyperparameters' steps against the map's.
_LONGEST_MOVE = 8.0  # On a prior alone, no point moves further than this in one step.


class Limits(NamedTuple):
    """The range of each kind of hyperparameter, for data of unit variance."""

    # Unbounded, the signal variance can run away while the map shrinks, at no cost in likelihood.
    variance: tuple[float, float] = (1e-6, 10.0)
    lengthscale: tuple[float, float] = (1e-3, 1e3)
    other: tuple[float, float] = (1e-3, 1e3)
    noise: tuple[float, float] = (1e-6, 10.0)

    def logs(self, process: Process) -> tuple[Array, Array]:
        """The lowest and the highest log hyperparameters."""
        ranges = [self._asdict().get(name, self.other) for name in process.kernel.theta_names]
        low, high = np.log([*ranges, self.noise]).T
        return low, high


MAP_LIMITS = Limits()


def without_gaps(evidence: Evidence, n_gaps: int, noise: float) -> Evidence:
    """Take back the (½ log 2πσ²) that each filled entry added to −log p(Y | X).

    At the best fills this bounds −log p(observed entries) above: the quadratic term is then exact,
    and log|I + K/σ²| only grows with the rows that a column has. One factorisation serves all.
    """
    value = evidence.value - n_gaps / 2 * (LOG_2PI + float(np.log(noise)))
    return evidence._replace(value=value, dnoise=evidence.dnoise - n_gaps / 2)


def _lengthscale(kernel: Kernel) -> float:
    """The kernel's shortest free lengthscale, or 1 if it has none."""
    logs = kernel.theta[np.array(kernel.theta_names) == "lengthscale"]
    return float(np.exp(logs.min())) if len(logs) else 1.0


class PriorObjective:
    """A prior alone, as a function of the flattened map."""

    last_evidence = np.nan

    def __init__(self, prior: Prior, q: int) -> None:
        self.prior, self.q = prior, q

    def __call__(self, x: Array) -> tuple[float, Array]:
        value, gradient = self.prior(x.reshape(-1, self.q))
        return value, gradient.ravel()

    def bounded(self, step: Array) -> Array:
        """No point moves too far at once. A bound on each axis would square the map's outline."""
        moves = step.reshape(-1, self.q)
        excess = np.maximum(np.sqrt(row_dots(moves, moves)) / _LONGEST_MOVE, 1.0)
        return np.asarray(moves / excess[:, None]).ravel()

    def preconditioner(self, x: Array) -> Array:
        curvature = stiffness(self.prior, x.reshape(-1, self.q))
        # A point without edges, which a user's graph may have, is still pushed about.
        return np.repeat(1 / np.maximum(curvature, curvature.mean() / 10), self.q)


class MapObjective:
    """−log p(Y | X) + Σ priors(X), as a function of a flat vector.

    The vector holds the coefficients C of the map (X = C, or X = basis · C under back constraints),
    then the log hyperparameters, squashed into their bounds, then the entries of Y
    marked in `gaps`.
    """

    def __init__(
        self,
        process: Process,
        solver: Solver,
        priors: Sequence[Prior] = (),
        limits: Limits = MAP_LIMITS,
        basis: Array | None = None,
        gaps: Mask | None = None,
    ) -> None:
        self.template, self.solver, self.priors = process, solver, priors
        self.basis = basis
        self.gaps = np.flatnonzero([] if gaps is None else gaps)
        self.low, high = limits.logs(process)
        self.span = high - self.low
        n_map = process.X.shape[1] * (len(process.X) if basis is None else basis.shape[1])
        self._cuts = [n_map, n_map + len(self.low)]
        self.last_evidence = np.nan

    def pack(self, coefficients: Array) -> Array:
        """The vector for these coefficients, with the starting hyperparameters and fills."""
        share = np.clip((log_hyperparameters(self.template) - self.low) / self.span, 1e-6, 1 - 1e-6)
        return np.concatenate([coefficients.ravel(), logit(share), self.template.Y.take(self.gaps)])

    def coefficients(self, x: Array) -> Array:
        return x[: self._cuts[0]].reshape(-1, self.template.X.shape[1])

    def process(self, x: Array) -> Process:
        _, squashed, fills = np.split(x, self._cuts)
        C, Y = self.coefficients(x), self.template.Y
        if len(fills):
            Y = Y.copy()
            Y.put(self.gaps, fills)
        process = replace(self.template, X=C if self.basis is None else matmul(self.basis, C), Y=Y)
        return with_log_hyperparameters(process, self.low + self.span * expit(squashed))

    def _squash_slope(self, x: Array) -> Array:
        share = expit(np.split(x, self._cuts)[1])
        return np.asarray(self.span * share * (1 - share))

    def __call__(self, x: Array) -> tuple[float, Array]:
        process = self.process(x)
        evidence = without_gaps(self.solver.evidence(process), len(self.gaps), process.noise)
        value, dX = evidence.value, evidence.dX
        self.last_evidence = value
        for prior in self.priors:
            cost, gradient = prior(process.X)
            value, dX = value + cost, dX + gradient
        dC = dX if self.basis is None else matmul(self.basis.T, dX)
        dlogs = np.append(evidence.dtheta, evidence.dnoise)
        dfills = evidence.dY.take(self.gaps)
        return value, np.concatenate([dC.ravel(), dlogs * self._squash_slope(x), dfills])

    def bounded(self, step: Array) -> Array:
        return bounded_step(step)

    def preconditioner(self, x: Array) -> Array:
        """The inverse of an estimate of the Hessian's diagonal.

        The likelihood gives a point about D·var(Y)/10ℓ²σ², to which priors add their `stiffness`.
        """
        process = self.process(x)
        (N, q), D = process.X.shape, process.Y.shape[1]
        signal = D * float(process.Y[:: N // 256 + 1].var()) / _lengthscale(process.kernel) ** 2
        curvature = np.full(N, 0.1 * signal / process.noise)
        for prior in self.priors:
            curvature += stiffness(prior, process.X)
        if self.basis is not None:
            # Without a floor, directions that hardly move the map would take over every step.
            floor = curvature.mean()
            curvature = np.einsum("i,ij,ij->j", curvature, self.basis, self.basis) + floor
        slopes = np.maximum(self._squash_slope(x), 0.5)
        scales = np.concatenate(
            [
                np.repeat(1 / np.maximum(curvature, 1e-12), q),
                _HYPERPARAMETER_PACE / (N * D * slopes**2),
                np.full(len(self.gaps), process.noise),
            ]
        )
        return np.asarray(scales)
