"""The search for the hyperparameters of highest marginal likelihood.

Starts race on a few hundred rows, under the prior, which keeps a small sample from switching
columns off for good. The winner is refined on more and more rows, and at last without the prior.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lpp_gplvm.fit.regression.solving import SolverChoice, exact_solver
from lpp_gplvm.fit.regression.space import Space, mean_square
from lpp_gplvm.fit.regression.starts import relevance, starts
from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.blas import NotPositiveDefiniteError
from lpp_gplvm.gp.hyperparameters import (
    Learned,
    learn,
    log_hyperparameters,
    with_log_hyperparameters,
)
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process, Solver
from lpp_gplvm.gp.solvers.exact import Exact

_RACE_ROWS = 400  # Starts race on a sample of this many rows.
_WINDOW_FROM = 500  # With more rows than this, they race on a window of neighbouring rows too.
_MIDDLE_ROWS = 1500  # A large table's winner is first refined on this many rows.
_MOST_ROWS = 16_000  # More rows than this hardly move the hyperparameters.
_HEAT_STEPS, _FINALISTS = 8, 2  # Every start gets these few steps, and only the best go on.
_MAX_STEPS = 200
# A descent ends when a step gains less than about this many nats. On a sample of the rows or
# with inducing points, the peak is not quite the true one, so it is not worth finding precisely.
_ROUGH, _FINE, _APPROXIMATE = 2e-2, 1e-4, 0.2
# The progress bar counts on a search taking about this many steps at most.
STEP_BUDGET = 8 * _MAX_STEPS


class Found(NamedTuple):
    """The process at the peak of the likelihood, and the start from which that was reached."""

    likeliest: Process
    start: Process
    approximate: bool
    exhausted: bool


@dataclass(frozen=True)
class Search:
    """The search over `space`. `rival` turns a kernel into another kind that may replace it."""

    space: Space
    choose: SolverChoice
    rival: Callable[[Kernel], Kernel] | None
    on_step: Callable[[float], None]

    def descend(
        self,
        start: Process,
        solver: Solver,
        steps: int = _MAX_STEPS,
        gain: float = _ROUGH,
        prior: bool = True,
    ) -> Learned:
        # Values are measured from plain noise, so that Y's units cannot decide where descent stops.
        baseline = start.Y.size * np.log(2 * np.pi * np.e * mean_square(self.space.given.Y)) / 2

        def penalty(logs: Array) -> tuple[float, Array]:
            value, gradient = self.space.prior(logs)
            return prior * value - baseline, prior * gradient

        bounds, tolerance = self.space.bounds, gain / start.Y.size
        paces = self.space.paces(log_hyperparameters(start))
        return learn(start, solver, bounds, steps, tolerance, penalty, self.on_step, paces)

    def _race(self, entrants: Sequence[Process], n_finalists: int) -> Learned:
        solver = exact_solver(len(entrants[0].X))
        heats = sorted((self.descend(start, solver, _HEAT_STEPS) for start in entrants), key=_value)
        return min((self.descend(heat.process, solver) for heat in heats[:n_finalists]), key=_value)

    def _winners(self, rows: Indices, shares: Array, further: Sequence[Array]) -> list[Learned]:
        """The best on `rows` of each kind of kernel."""
        space = self.space
        found = starts(space, space.given.X[rows], shares)
        winner = self._race([space.at(logs).take(rows) for logs in found], _FINALISTS)
        if further:
            # These starts depend on units or chance, so they win only with a clearly higher peak.
            other = self._race([space.at(logs).take(rows) for logs in further], _FINALISTS)
            winner = other if other.value < winner.value - _APPROXIMATE else winner
        if self.rival is None:
            return [winner]
        finest = min(found, key=lambda logs: logs[space.names == "lengthscale"].min())
        entrants = (winner.process, space.at(finest).take(rows))
        return [winner, self._race([replace(p, kernel=self.rival(p.kernel)) for p in entrants], 1)]

    def _window_winner(self, shares: Array) -> Process:
        """The best on rows that are neighbours in the most telling column.

        They show fine detail that a random sample misses, but not the variance of the whole.
        """
        space, first = self.space, (len(self.space.given.X) - _RACE_ROWS) // 2
        rows = np.argsort(space.given.X[:, np.argmax(shares)], kind="stable")
        window = space.typical.take(rows[first : first + _RACE_ROWS])
        window = replace(window, Y=window.Y - window.Y.mean(axis=0))
        local = replace(self, space=Space(window, space.per_column))
        winner = min(local._winners(np.arange(_RACE_ROWS), shares, []), key=_value).process
        logs = log_hyperparameters(winner)
        logs = np.where(space.names == "variance", log_hyperparameters(space.typical), logs)
        return with_log_hyperparameters(winner, logs)

    def _on(self, rows: Indices, process: Process) -> Process:
        return replace(self.space.given, kernel=process.kernel, noise=process.noise).take(rows)

    def _best_on(self, rows: Indices, contenders: list[Process]) -> tuple[int, Process, Solver]:
        """The contender of highest likelihood on `rows`: its position, its start and its solver."""
        entries = [self.choose.start(self._on(rows, contender)) for contender in contenders]
        best = int(np.argmin([_misfit(*entry) for entry in entries])) if len(entries) > 1 else 0
        return best, *entries[best]

    def run(self, further: Sequence[Array]) -> Found:
        """Search from the data's starts, and from the `further` log hyperparameters."""
        N, shares = len(self.space.given.X), relevance(self.space.given)
        order = np.random.default_rng(0).permutation(N)
        contenders = [won.process for won in self._winners(order[:_RACE_ROWS], shares, further)]
        if N > 2 * _MIDDLE_ROWS:
            best, start, solver = self._best_on(order[:_MIDDLE_ROWS], contenders)
            contenders[best] = self.descend(start, solver, gain=_APPROXIMATE).process
        rows = order[:_MOST_ROWS]
        if N > _WINDOW_FROM:
            close_up = self._on(rows, self._window_winner(shares))
            # It counts only if it explains much of what the others take for noise.
            if close_up.noise < max(contender.noise for contender in contenders) / 2:
                close_up, solver = self.choose.start(close_up)
                contenders.append(self.descend(close_up, solver, _HEAT_STEPS, _APPROXIMATE).process)
        _, start, solver = self._best_on(rows, contenders)
        approximate = solver.name != Exact.name
        gain = _APPROXIMATE if approximate or N > _MOST_ROWS else _FINE
        last = self.descend(start, solver, gain=gain, prior=False)
        likeliest, start = (self._on(np.arange(N), p) for p in (last.process, start))
        return Found(likeliest, start, approximate, last.exhausted)


def _value(learned: Learned) -> float:
    return learned.value


def _misfit(process: Process, solver: Solver) -> float:
    try:
        return solver.evidence(process).value
    except NotPositiveDefiniteError:
        return np.inf
