"""Learning a kernel's hyperparameters and the noise by marginal likelihood, for fixed inputs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import NotPositiveDefiniteError
from lpp_gplvm.gp.solvers.base import Process, Solver


class Learned(NamedTuple):
    process: Process
    value: float
    exhausted: bool


def log_hyperparameters(process: Process) -> Array:
    """The kernel's theta, then log noise."""
    return np.append(process.kernel.theta, np.log(process.noise))


def with_log_hyperparameters(process: Process, logs: Array) -> Process:
    kernel = process.kernel.with_theta(logs[:-1])
    return replace(process, kernel=kernel, noise=float(np.exp(logs[-1])))


def learn(
    process: Process,
    solver: Solver,
    bounds: tuple[Array, Array],
    max_iter: int = 200,
    tolerance: float = 1e-9,
) -> Learned:
    """Minimise −log p(Y | X) over the log hyperparameters within `bounds`, from their values."""
    # Per observation, so that L-BFGS-B's first step, which is the gradient, stays short.
    count = len(process.X) * process.D
    worst = 0.0

    def objective(logs: Array) -> tuple[float, Array]:
        nonlocal worst
        try:
            evidence = solver.evidence(with_log_hyperparameters(process, logs))
        except NotPositiveDefiniteError:
            return worst + 10.0, np.zeros(len(logs))  # Infinity would end the line search.
        worst = max(worst, evidence.value / count)
        return evidence.value / count, np.append(evidence.dtheta, evidence.dnoise) / count

    result = minimize(
        objective,
        np.clip(log_hyperparameters(process), *bounds),
        jac=True,
        method="L-BFGS-B",
        bounds=list(zip(*bounds, strict=True)),
        options={"maxiter": max_iter, "ftol": tolerance, "gtol": 1e-7, "maxcor": 30},
    )
    learned = with_log_hyperparameters(process, result.x)
    return Learned(learned, result.fun * count, exhausted=result.status == 1)
