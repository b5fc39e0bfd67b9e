"""Hyperparameters for a map that is held still."""

from dataclasses import replace

import numpy as np

from lpp_gplvm.fit.descent import UNIT_RBF
from lpp_gplvm.fit.parameters import Limits
from lpp_gplvm.gp.arrays import Array, row_dots
from lpp_gplvm.gp.hyperparameters import learn
from lpp_gplvm.gp.kernels import RBF, Kernel
from lpp_gplvm.gp.linear import sketched
from lpp_gplvm.gp.solvers.base import Process, Solver
from lpp_gplvm.gp.solvers.choice import N_INDUCING, CheapestSolver, choose_solver
from lpp_gplvm.gp.solvers.inducing import Inducing, spread_subset

STARTING_NOISE = 0.2
_NOISE_FLOOR = 1e-4
_SKETCH_ROWS, _SKETCH_COLUMNS = 2000, 32
# The map's radius holds at most this many lengthscales. The lattice costs their fourth power.
_FINEST_DECODER = 20.0


def _radius(X: Array) -> float:
    return float(np.sqrt(X.var(axis=0).sum()))


def limits_on(X: Array, finest: float) -> Limits:
    """Limits under which the map's radius holds at most `finest` lengthscales."""
    return Limits(lengthscale=(_radius(X) / finest, 10 * _radius(X)), noise=(_NOISE_FLOOR, 10.0))


def kernel_for(X: Array, kernel: Kernel, fineness: float) -> Kernel:
    """The kernel with its free lengthscales times the map's radius, over `fineness`."""
    kernel = RBF(variance=0.5) if kernel == UNIT_RBF else kernel
    is_length = np.array(kernel.theta_names) == "lengthscale"
    return kernel.with_theta(kernel.theta + is_length * np.log(_radius(X) / fineness))


def decoder_for(X: Array, start: Process, solver: str) -> Process:
    """The process from the map X to the rows of `start`, at its likeliest hyperparameters.

    A few hyperparameters need only a sketch of the data, with few columns and few rows. Those rows
    are a patch of the map, which keeps its density. But inducing points miss detail in proportion
    to the area that they cover, so if the decoder must use them, the rows come from the whole map.
    """
    kernel = kernel_for(X, start.kernel, np.sqrt(_FINEST_DECODER))
    # The exact solver is cheapest at the shortest lengthscale, so there it has its best chance.
    finest = Process(X, start.Y, kernel_for(X, start.kernel, _FINEST_DECODER), STARTING_NOISE)
    chosen: Solver = CheapestSolver(solver)
    if choose_solver(solver, finest, precise=True).name == Inducing.name:
        rows = np.random.default_rng(0).permutation(len(X))[:_SKETCH_ROWS]
        chosen = Inducing(spread_subset(X[rows], N_INDUCING))
    else:
        offsets = X - np.median(X, axis=0)
        rows = np.argsort(row_dots(offsets, offsets), kind="stable")[:_SKETCH_ROWS]
    sketch = Process(X[rows], sketched(start.Y[rows], _SKETCH_COLUMNS), kernel, STARTING_NOISE)
    bounds = limits_on(X, _FINEST_DECODER).logs(sketch)
    found = learn(sketch, chosen, bounds, max_iter=10, tolerance=1e-3).process
    return replace(found, X=X, Y=start.Y)
