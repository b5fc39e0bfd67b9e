"""All that a regression learns for one group of outputs."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from lpp_gplvm.fit.regression.averaging import posterior_draws, wanted_draws
from lpp_gplvm.fit.regression.search import Search
from lpp_gplvm.fit.regression.solving import SolverChoice
from lpp_gplvm.fit.regression.space import Space
from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.hyperparameters import log_hyperparameters, with_log_hyperparameters
from lpp_gplvm.gp.kernels import Kernel, Matern
from lpp_gplvm.gp.solvers.base import Process, Solver

_RESTART_RANGE = np.log(30.0)


class Fitted(NamedTuple):
    """A process, its solver, and any draws of its log hyperparameters to average over."""

    process: Process
    solver: Solver
    draws: Array | None = None

    def members(self) -> list[Process]:
        """The processes whose predictions are averaged."""
        if self.draws is None:
            return [self.process]
        return [with_log_hyperparameters(self.process, logs) for logs in self.draws]


def _rougher(kernel: Kernel) -> Kernel:
    return Matern(**kernel.parameters())


def _without_copies(process: Process) -> Process:
    """Each row once, if every repeated input repeats its output too.

    Such rows are copies of a record, not replicates, and would pass for proof of zero noise.
    """
    first, copy_of = np.unique(process.X, axis=0, return_index=True, return_inverse=True)[1:]
    copies = np.array_equal(process.Y[first][copy_of], process.Y)
    return process.take(np.sort(first)) if copies else process


def learn_regression(
    given: Process,
    choose: SolverChoice,
    *,
    per_column: bool,
    kernel_is_given: bool,
    n_restarts: int,
    n_draws: int | None,
    random: np.random.RandomState,
    on_step: Callable[[float], None],
) -> Fitted:
    """Learn the hyperparameters of `given`, and draw from their posterior if rows are few.

    A given kernel's values are one more start. The default kernel, RBF, has Matérn as its rival.
    """
    space = Space(_without_copies(given), per_column)
    typical = log_hyperparameters(space.typical)
    shifts = random.uniform(-_RESTART_RANGE, _RESTART_RANGE, (n_restarts, len(typical)))
    further = list(typical + shifts)
    if kernel_is_given:
        start = replace(space.guess(stretch=None), noise=given.noise)
        further.append(log_hyperparameters(start))
    search = Search(space, choose, None if kernel_is_given else _rougher, on_step)
    found = search.run(further)
    if found.exhausted:
        message = "The search for hyperparameters ran out of steps; try a simpler kernel."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    likeliest = replace(given, kernel=found.likeliest.kernel, noise=found.likeliest.noise)
    fitted = Fitted(likeliest, choose(likeliest, learning=found.approximate))
    if n_draws is None:
        n_draws = wanted_draws(len(space.given.X), len(typical))
    if not n_draws:
        return fitted
    start, solver = choose.start(found.start)
    mode = search.descend(start, solver).process
    return fitted._replace(draws=posterior_draws(space, mode, solver, n_draws, on_step))
