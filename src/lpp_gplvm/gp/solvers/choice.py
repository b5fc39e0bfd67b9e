"""Picking the solver with the lowest predicted cost."""

from dataclasses import dataclass
from typing import ClassVar

from lpp_gplvm.gp.arrays import require_memory
from lpp_gplvm.gp.solvers.base import Cost, Evidence, Posterior, Process, Solver
from lpp_gplvm.gp.solvers.exact import Exact
from lpp_gplvm.gp.solvers.inducing import Inducing, spread_subset
from lpp_gplvm.gp.solvers.lattice import Lattice

SOLVER_NAMES = ("auto", "exact", "lattice", "inducing")
N_INDUCING = 400
# The inducing bound is the loosest approximation, so it has to be this much cheaper to be chosen.
_INDUCING_HANDICAP = 6.0
# Below this many operations, the last evaluation and the posterior are always exact.
_AFFORDABLE = 2e10


def _stencil_size(process: Process, precise: bool) -> int:
    """The nodes along a stencil's side. The lattice's error matters more at low noise."""
    signal_to_noise = float(process.kernel.diag(process.X[:1])[0]) / process.noise
    size = 6 if signal_to_noise < 30 else 8 if signal_to_noise < 3000 else 10
    return size + 2 * precise


def choose_solver(
    name: str, process: Process, precise: bool = False, n_inducing: int = N_INDUCING
) -> Solver:
    """The named solver or the cheapest, set for optimiser steps or, if `precise`, for answers."""
    (N, q), D = process.X.shape, process.Y.shape[1]
    exact = Exact() if precise else Exact(tolerance=1e-3)
    solver: Solver = exact
    if name == "inducing":
        solver = Inducing(spread_subset(process.X, n_inducing))
    elif name == "lattice":
        solver = Lattice(_stencil_size(process, precise))
    elif name == "auto" and (flops := exact.cost(process).flops) > precise * _AFFORDABLE:
        if Lattice.supports(process.kernel, q):
            lattice = Lattice(_stencil_size(process, precise))
            solver = lattice if lattice.cost(process).flops < flops else exact
        elif _INDUCING_HANDICAP * Inducing.price(N, D, n_inducing).flops < flops:
            solver = Inducing(spread_subset(process.X, n_inducing))
    require_memory(
        solver.cost(process).floats,
        f"The {solver.name} solver on {N:,} rows",
        "use fewer rows" if name == "inducing" else "use solver='inducing', or fewer rows",
    )
    return solver


def trial_solver(name: str, process: Process) -> Solver:
    """The cheapest solver whose answers stay far closer than the noise to the precise ones."""
    rough = choose_solver(name, process)
    if rough.name == Exact.name:
        return rough
    return choose_solver(rough.name if rough.name == Lattice.name else name, process, precise=True)


@dataclass(frozen=True)
class CheapestSolver(Solver):
    """`choose_solver` afresh for each process, for searches that move far in the lengthscale."""

    name: ClassVar[str] = "auto"
    among: str = "auto"

    def evidence(self, process: Process) -> Evidence:
        return choose_solver(self.among, process).evidence(process)

    def posterior(self, process: Process) -> Posterior:
        return choose_solver(self.among, process).posterior(process)

    def cost(self, process: Process) -> Cost:
        return choose_solver(self.among, process).cost(process)
