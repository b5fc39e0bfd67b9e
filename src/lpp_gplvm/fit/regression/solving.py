"""Which solver a regression gets."""

from dataclasses import dataclass, replace

import numpy as np

from lpp_gplvm.gp.arrays import require_memory, row_dots
from lpp_gplvm.gp.blas import NotPositiveDefiniteError
from lpp_gplvm.gp.solvers.base import Evidence, Process, Solver
from lpp_gplvm.gp.solvers.exact import Dense, Exact
from lpp_gplvm.gp.solvers.inducing import Inducing, InducingPosterior, pivoted_subset

# One exact evaluation on about 4000 rows takes this many operations.
_AFFORDABLE = 7e10
_DENSE_ROWS = 250
_POINTS_TO_LEARN, _POINTS_TO_PREDICT = 512, 2048
_CANDIDATES_PER_POINT = 10
# Inducing points suffice once they leave this share of the noise's variance unexplained.
_NEGLIGIBLE = 1e-4


class _Banded(Exact):
    """Exact, for a table that is affordable only while the lengthscale keeps K's band narrow."""

    def evidence(self, process: Process) -> Evidence:
        if self.cost(process).flops > 4 * _AFFORDABLE:
            raise NotPositiveDefiniteError  # Turns the search back.
        return super().evidence(process)


def exact_solver(n_rows: int) -> Exact:
    return Dense() if n_rows <= _DENSE_ROWS else Exact()


@dataclass(frozen=True)
class SolverChoice:
    """Gives the named solver; "auto" is exact wherever that is affordable."""

    name: str
    n_inducing: int | None

    def __call__(self, process: Process, learning: bool) -> Solver:
        """With `learning`, inducing points are few enough to learn hyperparameters with.

        Those hyperparameters then suit that many points: the noise takes in what they miss.
        """
        N, exact = len(process.X), Exact().cost(process)
        if self.name == "exact":
            require_memory(exact.floats, f"Exact regression on {N:,} rows", "use solver='auto'")
            return exact_solver(N)
        if self.name == "auto" and exact.flops <= _AFFORDABLE:
            return exact_solver(N) if N**3 <= _AFFORDABLE else _Banded()
        size = min(self.n_inducing or (_POINTS_TO_LEARN if learning else _POINTS_TO_PREDICT), N)
        floats = 12.0 * size**2 + size * min(N, _CANDIDATES_PER_POINT * size)
        require_memory(floats, f"Regression on {size:,} inducing points", "lower n_inducing")
        rows = np.random.default_rng(0).permutation(N)[: _CANDIDATES_PER_POINT * size]
        pivots = pivoted_subset(process.X[rows], process.kernel, size, _NEGLIGIBLE * process.noise)
        return Inducing(rows[pivots])

    def start(self, process: Process) -> tuple[Process, Solver]:
        """A solver to learn with, and the process with what that cannot hold added to its noise."""
        solver = self(process, learning=True)
        if not isinstance(solver, Inducing):
            return process, solver
        points = InducingPosterior(process.take(solver.subset), np.arange(len(solver.subset)))
        features = points.features(X := process.X[:1024])
        missed = np.mean(process.kernel.diag(X) - row_dots(features, features))
        return replace(process, noise=process.noise + max(float(missed), 0.0)), solver
