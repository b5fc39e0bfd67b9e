"""The optimiser loop that every GP-LVM shares."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Mask, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.hyperparameters import learn
from lpp_gplvm.gp.kernels import RBF, Kernel
from lpp_gplvm.gp.linear import narrow_factor, sketched
from lpp_gplvm.gp.optimize import descend
from lpp_gplvm.gp.solvers.base import Process, Solver
from lpp_gplvm.gp.solvers.choice import choose_solver
from lpp_gplvm.locality.priors import Prior
from lpp_gplvm.models.objective import MapObjective, log_bounds

_REVIEW_EVERY = 20
# A fit has converged when a review's worth of steps gains less than this per entry of Y.
_TOLERANCE = 1e-6
_PATCH = 4000
_SKETCH = 64
_DECODER_NOISE_FLOOR = 1e-4

# The scale of the map stands in for the lengthscale.
UNIT_RBF = RBF(fixed=("lengthscale",))


def starting_process(X: Array, Y: Array, kernel: Kernel) -> Process:
    """With noise u²/2 + 0.05, where u is the share of Y that a linear map from X leaves.

    Far lower noise would first fling the points apart; far higher would let them fold.
    """
    directions = np.linalg.qr(X - X.mean(axis=0))[0]
    unexplained = 1 - float(np.sum(matmul(directions.T, Y) ** 2)) / Y.size
    return Process(X, Y, kernel, unexplained**2 / 2 + 0.05)


def narrowed(process: Process) -> Process:
    """The same likelihood without columns of zeros, and from no more columns than rows."""
    Y = process.Y.compress(process.Y.any(axis=0), axis=1)
    return replace(process, Y=narrow_factor(Y), n_outputs=process.D)


def _suits(solver: Solver, name: str, process: Process) -> bool:
    """Whether a solver is still the one to use, now that the map and the noise have moved."""
    if solver.name == "inducing":
        return True
    best = choose_solver(name, process)
    if best.name == solver.name:
        return best == solver
    return solver.cost(process).flops < 1.3 * best.cost(process).flops


class Step(NamedTuple):
    seconds: float
    stage: int
    objective: float
    neg_log_likelihood: float


@dataclass
class Fitter:
    """Runs stages of descent, and keeps the history of all of them."""

    solver: str
    report: Callable[[float], None] = field(default=lambda objective: None)
    started: float = field(default_factory=time.perf_counter)
    history: list[Step] = field(default_factory=list)
    stage: int = 0
    value: float = np.nan
    coefficients: Array = field(default_factory=lambda: np.empty(0))

    def run(
        self,
        process: Process,
        steps: int,
        priors: Sequence[Prior] = (),
        *,
        learn: bool = True,
        gaps: Mask | None = None,
        basis: Array | None = None,
        coefficients: Array | None = None,
    ) -> Process:
        """Descend for up to `steps` steps; `value` and `coefficients` then describe the result."""
        self.coefficients = process.X if coefficients is None else coefficients
        self.stage += 1
        stop, switching = len(self.history) + steps, True
        while switching:
            solver = choose_solver(self.solver, process)
            objective = MapObjective(process, solver, priors, learn, basis, gaps)
            x, switching = self._descend(objective, objective.pack(self.coefficients), stop)
            process, self.coefficients = objective.process(x), objective.coefficients(x)
        return process

    def _descend(self, objective: MapObjective, start: Array, stop: int) -> tuple[Array, bool]:
        """The last iterate, and whether descent broke off so that another solver can go on."""
        reviewed = np.inf
        iterates = descend(objective, start, objective.preconditioner)
        x, self.value = next(iterates)
        for step, (x, value) in enumerate(islice(iterates, stop - len(self.history)), start=1):
            self.value = value
            seconds = time.perf_counter() - self.started
            self.history.append(Step(seconds, self.stage, value, objective.last_evidence))
            self.report(value)
            if step % _REVIEW_EVERY == 0:
                process = objective.process(x)
                if reviewed - value < _TOLERANCE * process.Y.size:
                    break
                if objective.learn and not _suits(objective.solver, self.solver, process):
                    return x, True
                reviewed = value
        return x, False


def learn_decoder(process: Process, solver: str) -> Process:
    """The process with hyperparameters that suit its data on a map that is now fixed.

    A few hyperparameters need only a sketch of the data: a patch of the map, and few columns.
    """
    X, Y, kernel = process.X, process.Y, process.kernel
    if len(X) > _PATCH:
        offsets = X - np.median(X, axis=0)
        patch = np.argsort(row_dots(offsets, offsets), kind="stable")[:_PATCH]
        X, Y = X[patch], Y[patch]
    Y = sketched(Y, _SKETCH)
    # The map's scale is settled, so the lengthscale is free to move.
    sketch = Process(X, Y, RBF(variance=0.5) if kernel == UNIT_RBF else kernel, 0.2)
    low, high = log_bounds(sketch)
    low[-1] = np.log(_DECODER_NOISE_FLOOR)
    fast = choose_solver(solver, replace(sketch, noise=0.01))
    learned = learn(sketch, fast, (low, high), max_iter=8, tolerance=1e-3).process
    return replace(process, kernel=learned.kernel, noise=learned.noise)
