"""The default fit: a robust prior, varied in stages, against the likelihood of smoothed rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.priors import RobustPrior
from lpp_gplvm.locality.targets import likelihood_targets
from lpp_gplvm.models.fitting import Fitter, narrowed
from lpp_gplvm.models.training import Training


class Stage(NamedTuple):
    """Lengths are in lengthscales; variances are for targets of unit variance."""

    extent: float  # The map's standard deviation at the stage's start, for 1000 rows in 2-D.
    weight: float  # λ per column.
    slack: float  # s.
    sharpness: float  # The edge to the r-th neighbour weighs r^−sharpness.
    signal: float
    noise: float


# A heavy prior untangles the map, ever lighter ones let the likelihood open it up, and the last
# stage, with low noise, settles each point among its neighbours.
STAGES = [
    Stage(2.7, 9.0, 0.6, 0.6, 0.014, 0.09),
    Stage(3.7, 1.6, 0.44, 0.95, 0.027, 0.093),
    Stage(5.3, 0.28, 0.32, 1.3, 0.052, 0.097),
    Stage(7.6, 0.05, 0.23, 1.65, 0.1, 0.1),
    Stage(8.0, 1.6, 0.73, 0.73, 0.16, 0.016),
]
STEPS = 110
N_NEIGHBORS = 10
_GROWTH = 0.25
# κ in the determinantal prior −κ(D/2) log|K|, which pushes points apart. It costs nothing, since it
# only changes the weight that the likelihood already gives to log|K|.
_DIVERSITY = 2.0


def _resized(X: Array, extent: float) -> Array:
    """More rows get more room, though less than in proportion, since room costs time."""
    N, q = X.shape
    X = X - np.median(X, axis=0)
    spread = np.sqrt(np.mean(np.minimum(X**2, np.quantile(X**2, 0.99))))
    return np.asarray(X * (extent * (N / 1000) ** _GROWTH) ** (2 / q) / spread)


def _by_place(X: Array) -> Indices:
    """An order that puts points close in memory if they are close on the map, to suit the cache."""
    return np.lexsort((X[:, -1], np.floor(X[:, 0])))


def anneal(training: Training, start: Process, fitter: Fitter, steps: int, weight: float) -> Array:
    """The map after all stages, which share `steps` evenly."""
    targets = likelihood_targets(training.denoised, training.rank_graph(STAGES[0].sharpness))
    base = narrowed(replace(start, Y=targets))
    X, variance = start.X, float(start.kernel.diag(start.X).mean())
    budgets = np.diff(np.linspace(0, steps, len(STAGES) + 1).round().astype(int))
    for stage, budget in zip(STAGES, budgets, strict=True):
        # Scaling the targets and the noise amounts to scaling the kernel, which may be anyone's.
        gain = variance / stage.signal
        X = _resized(X, stage.extent) if budget else X
        order = _by_place(X)
        process = replace(
            base,
            X=X[order],
            Y=np.sqrt(gain) * base.Y[order],
            noise=gain * stage.noise,
            n_outputs=base.D * (1 - _DIVERSITY),
        )
        W = training.rank_graph(stage.sharpness)[order][:, order]
        prior = RobustPrior(W, weight * stage.weight * base.D, stage.slack)
        X = fitter.run(process, int(budget), [prior], learn=False).X[np.argsort(order)]
    return X
