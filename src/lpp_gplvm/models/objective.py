"""The GP-LVM's objective over one flat vector: the map, the hyperparameters and the gaps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from lpp_gplvm.gp.arrays import Array, Mask
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.hyperparameters import log_hyperparameters, with_log_hyperparameters
from lpp_gplvm.gp.solvers.base import LOG_2PI, Evidence, Process, Solver
from lpp_gplvm.locality.priors import Prior

NOISE_RANGE = (1e-6, 10.0)
# Unbounded, the signal variance can run away while the map shrinks, at no cost in likelihood.
_VARIANCE_RANGE = (1e-6, 10.0)
_OTHER_RANGE = (1e-3, 1e3)
_HYPERPARAMETER_PACE = 4.0


def log_bounds(process: Process) -> tuple[Array, Array]:
    """Limits on the log hyperparameters, for data of unit variance."""
    names = process.kernel.theta_names
    ranges = [_VARIANCE_RANGE if name == "variance" else _OTHER_RANGE for name in names]
    low, high = np.log([*ranges, NOISE_RANGE]).T
    return low, high


def without_gaps(evidence: Evidence, n_gaps: int, noise: float) -> Evidence:
    """Take back the (½ log 2πσ²) that each filled entry added to −log p(Y | X).

    At the best fills this bounds −log p(observed entries) above: the quadratic term is then exact,
    and log|I + K/σ²| only grows with the rows that a column has. One factorisation serves all.
    """
    value = evidence.value - n_gaps / 2 * (LOG_2PI + float(np.log(noise)))
    return evidence._replace(value=value, dnoise=evidence.dnoise - n_gaps / 2)


class MapObjective:
    """−log p(Y | X) + Σ priors(X), as a function of a flat vector.

    The vector holds the coefficients C of the map (X = C, or X = basis · C under back constraints),
    then the log hyperparameters, squashed into their bounds, if they are learned, then the entries
    of Y marked in `gaps`.
    """

    def __init__(
        self,
        process: Process,
        solver: Solver,
        priors: Sequence[Prior] = (),
        learn: bool = True,
        basis: Array | None = None,
        gaps: Mask | None = None,
    ) -> None:
        self.template, self.solver, self.priors = process, solver, priors
        self.learn, self.basis = learn, basis
        self.gaps = np.flatnonzero([] if gaps is None else gaps)
        self.low, high = log_bounds(process)
        self.span = high - self.low
        n_map = process.X.shape[1] * (len(process.X) if basis is None else basis.shape[1])
        self._cuts = [n_map, n_map + learn * len(self.low)]
        self.last_evidence = np.nan

    def pack(self, coefficients: Array) -> Array:
        share = np.clip((log_hyperparameters(self.template) - self.low) / self.span, 1e-6, 1 - 1e-6)
        squashed = logit(share) if self.learn else []
        return np.concatenate([coefficients.ravel(), squashed, self.template.Y.take(self.gaps)])

    def coefficients(self, x: Array) -> Array:
        return x[: self._cuts[0]].reshape(-1, self.template.X.shape[1])

    def process(self, x: Array) -> Process:
        _, squashed, fills = np.split(x, self._cuts)
        C, Y = self.coefficients(x), self.template.Y
        if len(fills):
            Y = Y.copy()
            Y.put(self.gaps, fills)
        process = replace(self.template, X=C if self.basis is None else matmul(self.basis, C), Y=Y)
        if self.learn:
            return with_log_hyperparameters(process, self.low + self.span * expit(squashed))
        return process

    def _squash_slope(self, x: Array) -> Array:
        share = expit(np.split(x, self._cuts)[1])
        return np.asarray(self.span * share * (1 - share)) if self.learn else np.empty(0)

    def __call__(self, x: Array) -> tuple[float, Array]:
        process = self.process(x)
        evidence = without_gaps(self.solver.evidence(process), len(self.gaps), process.noise)
        value, dX = evidence.value, evidence.dX
        self.last_evidence = value
        for prior in self.priors:
            cost, gradient = prior(process.X)
            value, dX = value + cost, dX + gradient
        dC = dX if self.basis is None else matmul(self.basis.T, dX)
        dlogs = np.append(evidence.dtheta, evidence.dnoise)[: self.learn * len(self.low)]
        dfills = evidence.dY.take(self.gaps)
        return value, np.concatenate([dC.ravel(), dlogs * self._squash_slope(x), dfills])

    def preconditioner(self, x: Array) -> Array:
        """The inverse of an estimate of the Hessian's diagonal.

        The likelihood gives a point about D·var(Y)/10σ², to which priors add their `stiffness`.
        """
        process = self.process(x)
        (N, q), D = process.X.shape, process.Y.shape[1]
        stiffness = np.full(N, 0.1 * D * float(process.Y[:: N // 256 + 1].var()) / process.noise)
        for prior in self.priors:
            stiffness += getattr(prior, "stiffness", lambda X: 0.0)(process.X)
        if self.basis is not None:
            # Without a floor, directions that hardly move the map would take over every step.
            floor = stiffness.mean()
            stiffness = np.einsum("i,ij,ij->j", stiffness, self.basis, self.basis) + floor
        slopes = np.maximum(self._squash_slope(x), 0.5)
        scales = np.concatenate(
            [
                np.repeat(1 / np.maximum(stiffness, 1e-12), q),
                _HYPERPARAMETER_PACE / (N * D * slopes**2),
                np.full(len(self.gaps), process.noise),
            ]
        )
        return np.asarray(scales)
