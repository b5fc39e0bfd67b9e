"""The optimiser loop that every GP-LVM shares."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from lpp_gplvm.fit.parameters import MAP_LIMITS, Limits, MapObjective, PriorObjective
from lpp_gplvm.gp.arrays import Array, Mask
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.kernels import RBF, Kernel
from lpp_gplvm.gp.linear import narrow_factor
from lpp_gplvm.gp.optimize import descend
from lpp_gplvm.gp.solvers.base import Process, Solver
from lpp_gplvm.gp.solvers.choice import N_INDUCING, choose_solver
from lpp_gplvm.locality.priors import Prior

State = TypeVar("State")

_REVIEW_EVERY = 20  # After this many steps, descent asks whether its objective still suits.
_WORTH_A_SWITCH = 1.3  # A solver is kept until it costs this many times the cheapest.

# The scale of the map stands in for the lengthscale.
UNIT_RBF = RBF(fixed=("lengthscale",))


def starting_process(X: Array, Y: Array, kernel: Kernel) -> Process:
    """The process with the noise u²/2 + 0.05, if a linear map from X leaves the share u of Y.

    Far lower noise would first fling the points apart; far higher would let them fold.
    """
    directions = np.linalg.qr(X - X.mean(axis=0))[0]
    unexplained = 1 - float(np.sum(matmul(directions.T, Y) ** 2)) / Y.size
    return Process(X, Y, kernel, unexplained**2 / 2 + 0.05)


def narrowed(process: Process) -> Process:
    """The same likelihood without columns of zeros, and from no more columns than rows."""
    Y = process.Y.compress(process.Y.any(axis=0), axis=1)
    return replace(process, Y=narrow_factor(Y), n_outputs=process.D)


def _still_cheapest(solver: Solver, name: str, process: Process) -> bool:
    """Whether a solver is still the one to use, now that the map and the noise have moved."""
    if solver.name == "inducing":
        return True
    best = choose_solver(name, process)
    if best.name == solver.name:
        return best == solver
    return solver.cost(process).flops < _WORTH_A_SWITCH * best.cost(process).flops


class Stop(NamedTuple):
    """Descent has converged when `steps` steps have each gained less than `gain`, on average."""

    gain: float
    steps: int

    def for_entries(self, count: float) -> "Stop":
        """The stop for a table of `count` entries, from one whose gain is for each entry."""
        return self._replace(gain=self.gain * count)


USUAL_STOP = Stop(5e-5, 20)


class Objective(Protocol):
    """A function of a flat vector, with what descent needs beside its value and gradient."""

    last_evidence: float

    def __call__(self, x: Array) -> tuple[float, Array]: ...

    def preconditioner(self, x: Array) -> Array: ...

    def bounded(self, step: Array) -> Array: ...


@dataclass(frozen=True)
class Leg(Generic[State]):
    """A stretch of descent on one objective, from the vector `start`.

    `state_at` turns a vector into what is being fitted. Once that `is_outgrown`, the leg ends.
    """

    objective: Objective
    start: Array
    state_at: Callable[[Array], State]
    is_outgrown: Callable[[State], bool] = field(default=lambda state: False)


class Step(NamedTuple):
    seconds: float
    stage: int
    objective: float
    neg_log_likelihood: float


@dataclass
class Fitter:
    """Runs stages of descent, and keeps the history of all of them.

    `value`, `coefficients` and `converged` describe the end of the latest stage.
    """

    solver: str
    report: Callable[[float], None] = field(default=lambda objective: None)
    started: float = field(default_factory=time.perf_counter)
    history: list[Step] = field(default_factory=list)
    stage: int = 0
    value: float = np.nan
    coefficients: Array = field(default_factory=lambda: np.empty(0))
    converged: bool = False

    def run(
        self,
        process: Process,
        steps: int,
        priors: Sequence[Prior] = (),
        *,
        limits: Limits = MAP_LIMITS,
        stop: Stop = USUAL_STOP,
        n_inducing: int = N_INDUCING,
        gaps: Mask | None = None,
        basis: Array | None = None,
        coefficients: Array | None = None,
    ) -> Process:
        """Descend on the likelihood and the priors for up to `steps` steps.

        The gain in `stop` is for each entry of Y. With a `basis`, the map is basis · coefficients.
        """

        def leg_from(state: tuple[Process, Array]) -> Leg[tuple[Process, Array]]:
            solver = choose_solver(self.solver, state[0], n_inducing=n_inducing)
            objective = MapObjective(state[0], solver, priors, limits, basis, gaps)
            return Leg(
                objective,
                objective.pack(state[1]),
                lambda x: (objective.process(x), objective.coefficients(x)),
                lambda reached: not _still_cheapest(solver, self.solver, reached[0]),
            )

        start = process, process.X if coefficients is None else coefficients
        stop = stop.for_entries(len(process.X) * process.D)
        process, self.coefficients = self.run_stage(start, leg_from, steps, stop)
        return process

    def run_prior(self, X: Array, steps: int, prior: Prior) -> Array:
        """Descend on a prior alone."""
        leg = Leg(PriorObjective(prior, X.shape[1]), X.ravel(), lambda x: x.reshape(X.shape))
        return self.run_stage(X, lambda _: leg, steps, Stop(0.0, steps))

    def run_stage(
        self, state: State, leg_from: Callable[[State], Leg[State]], steps: int, stop: Stop
    ) -> State:
        """Descend for up to `steps` steps, on a fresh leg whenever the state outgrows its own."""
        self.stage, self.converged, end = self.stage + 1, False, len(self.history) + steps
        while True:
            leg = leg_from(state)
            for x in self._iterates(leg.objective, leg.start, end, stop):
                state = leg.state_at(x)
                if not self.converged and len(self.history) < end and leg.is_outgrown(state):
                    break
            else:
                return state

    def _iterates(
        self, objective: Objective, start: Array, end: int, stop: Stop
    ) -> Iterator[Array]:
        """Yield an iterate every few steps, and the last one."""
        iterates = descend(objective, start, objective.preconditioner, objective.bounded)
        x, self.value = next(iterates)
        values = deque([self.value], maxlen=stop.steps + 1)
        for x, self.value in islice(iterates, end - len(self.history)):  # noqa: B020
            seconds = time.perf_counter() - self.started
            self.history.append(Step(seconds, self.stage, self.value, objective.last_evidence))
            self.report(self.value)
            values.append(self.value)
            if len(values) == values.maxlen and values[0] - self.value < stop.steps * stop.gain:
                self.converged = True
                break
            if len(self.history) % _REVIEW_EVERY == 0:
                yield x
        else:
            self.converged = len(self.history) < end  # No step could lower the objective.
        yield x
