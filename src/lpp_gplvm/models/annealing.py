"""The default fit: a robust prior, loosened in stages, against the likelihood of smoothed rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.graph import Graph
from lpp_gplvm.locality.priors import RobustPrior
from lpp_gplvm.models.fitting import Fitter
from lpp_gplvm.models.training import Training


class Stage(NamedTuple):
    weight: float  # λ per column.
    slack: float  # s, in lengthscales.
    sharpness: float  # The r-th neighbour's edge weighs r^−sharpness.
    signal: float  # The kernel's variance, for targets of unit variance.
    noise: float
    diversity: float  # κ: a determinantal prior −κ(D/2) log|K| pushes points apart.


STAGES = [
    Stage(3.4, 0.8, 0.8, 0.03, 0.06, 2.4),
    Stage(1.2, 0.7, 1.1, 0.034, 0.056, 2.3),
    Stage(0.43, 0.6, 1.4, 0.038, 0.053, 2.1),
    Stage(0.15, 0.5, 1.7, 0.043, 0.05, 2.0),
    Stage(0.5, 0.95, 1.05, 0.2, 0.045, 0.5),
]
STEPS = 120
N_NEIGHBORS = 20
TUNE = dict(smooth=0.7, white=0.25, hub=0.35)


def _targets(rows: Array, W: Graph) -> Array:
    """Rows averaged with their neighbours, on principal axes whose variances are partly evened."""
    degrees = W.sum(axis=1)
    shares = np.where(degrees > 0, TUNE["smooth"], 0.0)
    averaging = sparse.diags_array(shares / np.maximum(degrees, 1e-300)) @ W
    smooth = (1 - shares)[:, None] * rows + averaging @ rows
    smooth -= smooth.mean(axis=0)
    axes, variances = principal_axes(smooth, 100)
    targets = matmul(smooth, (axes / variances[:, None] ** (TUNE["white"] / 2)).T)
    return np.asarray(targets / targets.std())


def anneal(training: Training, start: Process, fitter: Fitter, steps: int, weight: float) -> Array:
    """The map after all stages, which share `steps` evenly."""
    targets = _targets(training.denoised, training.rank_graph(STAGES[0].sharpness))
    X, D = start.X, targets.shape[1]
    variance = float(start.kernel.diag(X).mean())
    budgets = np.diff(np.linspace(0, steps, len(STAGES) + 1).round().astype(int))
    for stage, budget in zip(STAGES, budgets, strict=True):
        # Scaling the targets and the noise is the same as scaling the kernel, which may be anyone's.
        gain = variance / stage.signal
        process = replace(
            start,
            X=X,
            Y=np.sqrt(gain) * targets,
            noise=gain * stage.noise,
            n_outputs=D * (1 - stage.diversity),
        )
        W = training.rank_graph(stage.sharpness)
        prior = RobustPrior(W, weight * stage.weight * D, stage.slack)
        X = fitter.run(process, int(budget), [prior], learn=False).X
    return X
