"""Learning a kernel's hyperparameters and the noise by marginal likelihood, for fixed inputs."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import NotPositiveDefiniteError
from lpp_gplvm.gp.solvers.base import Process, Solver

# A function of the log hyperparameters, with its gradient.
Penalty = Callable[[Array], tuple[float, Array]]


class Learned(NamedTuple):
    """The best process, its objective, and whether the search used up its steps."""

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
    penalty: Penalty = lambda logs: (0.0, np.zeros(len(logs))),
    on_step: Callable[[float], None] = lambda value: None,
    paces: Array | float = 1.0,
) -> Learned:
    """Minimise −log p(Y | X) + penalty over the log hyperparameters within `bounds`.

    The search starts from their values, measures each in units of its pace, and passes its
    objective to `on_step` after each step.
    """
    # Per observation, so that L-BFGS-B's first step, which is the gradient, stays short.
    count = len(process.X) * process.D
    worst = 0.0

    def objective(x: Array) -> tuple[float, Array]:
        nonlocal worst
        logs = x * paces
        try:
            evidence = solver.evidence(with_log_hyperparameters(process, logs))
        except NotPositiveDefiniteError:
            return worst + 10.0, np.zeros(len(logs))  # Infinity would end the line search.
        value, gradient = penalty(logs)
        value = (value + evidence.value) / count
        worst = max(worst, value)
        return value, (gradient + np.append(evidence.dtheta, evidence.dnoise)) * paces / count

    result = minimize(
        objective,
        np.clip(log_hyperparameters(process), *bounds) / paces,
        jac=True,
        method="L-BFGS-B",
        bounds=list(zip(bounds[0] / paces, bounds[1] / paces, strict=True)),
        callback=lambda intermediate_result: on_step(intermediate_result.fun * count),
        options={"maxiter": max_iter, "ftol": tolerance, "gtol": 1e-7, "maxcor": 30},
    )
    learned = with_log_hyperparameters(process, result.x * paces)
    return Learned(learned, result.fun * count, exhausted=result.status == 1)
