"""Draws from the posterior of a regression's hyperparameters, by Hamiltonian Monte Carlo.

With few rows for each hyperparameter, the best fit is overconfident; predictions averaged over
these draws are not.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh

from lpp_gplvm.fit.regression.space import Space
from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import NotPositiveDefiniteError
from lpp_gplvm.gp.hyperparameters import log_hyperparameters, with_log_hyperparameters
from lpp_gplvm.gp.solvers.base import Process, Solver

_LEAPS = 4  # A draw takes this many leapfrog steps.
_PROBE = 1e-3  # The Hessian comes from differences of the gradient over this step.


def wanted_draws(n_rows: int, n_hyperparameters: int) -> int:
    """The number of draws to take by default.

    With 30 rows for each hyperparameter, their uncertainty hardly shows. Past 2000 rows, a
    posterior for each draw would take too much memory.
    """
    return 16 if n_rows < 30 * n_hyperparameters and n_rows <= 2000 else 0


def posterior_draws(
    space: Space, mode: Process, solver: Solver, n_draws: int, on_step: Callable[[float], None]
) -> Array:
    """Rows of log hyperparameters, from a chain that starts at `mode`. The stream is fixed."""
    low, high = space.bounds

    def energy(logs: Array) -> tuple[float, Array]:
        """−log posterior. Past a bound, the likelihood stays what it is there."""
        inside = np.clip(logs, low, high)
        try:
            evidence = solver.evidence(with_log_hyperparameters(mode, inside))
        except NotPositiveDefiniteError:
            return np.inf, np.zeros(len(logs))
        value, gradient = space.prior(logs)
        slope = np.append(evidence.dtheta, evidence.dnoise) * (inside == logs)
        return value + evidence.value, gradient + slope

    here = log_hyperparameters(mode)
    value, gradient = energy(here)
    paces = space.paces(here)
    hessian = np.array([energy(here + h)[1] - gradient for h in _PROBE * np.diag(paces)]) * paces
    curvature, axes = eigh((hessian + hessian.T) / (2 * _PROBE))
    # Moves along these columns see a posterior of about unit width.
    basis = paces[:, None] * (axes / np.sqrt(np.maximum(curvature, space.precision.max()))) @ axes.T
    random, draws, pace = np.random.default_rng(0), [], 0.4
    for _ in range(n_draws):
        momentum = random.normal(size=len(here))
        before, there, slope = value + momentum @ momentum / 2, here, gradient
        for _ in range(_LEAPS):
            momentum = momentum - pace / 2 * slope @ basis
            there = there + pace * basis @ momentum
            reached, slope = energy(there)
            momentum = momentum - pace / 2 * slope @ basis
        if reached + momentum @ momentum / 2 - before < random.exponential():
            here, value, gradient = there, reached, slope
        else:
            pace *= 0.8
        draws.append(np.clip(here, low, high))
        on_step(value)
    return np.array(draws)
