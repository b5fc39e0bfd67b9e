"""Fitting the Bayesian GP-LVM: a race of starts on a sample of the rows, then descent on all.

Descent switches spare dimensions off, but cannot uncoil a curve that its start has wound through
several. The bound tells the two apart, so it chooses among starts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lpp_gplvm.fit.descent import Fitter, Stop, narrowed
from lpp_gplvm.fit.training import Training
from lpp_gplvm.fit.variational import Belief, BoundObjective
from lpp_gplvm.gp.arrays import Array, Indices, Mask
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.inducing import spread_subset
from lpp_gplvm.locality.isomap import isomaps
from lpp_gplvm.locality.neighbors import nearest_neighbors
from lpp_gplvm.locality.priors import Prior

SAMPLE = 1000
_TRIAL_STEPS = 30
_DEGREES = (5, 10)  # One edge across a fold spoils a start, and so do the holes of too few edges.
_STARTING_RELEVANCES = (0.1, 1.0, 10.0)  # Of the widest dimension.
_STARTING_VARIANCE = 0.01  # Of a point, in that dimension's lengthscale.
_STARTING_RATIO = 100.0  # From a noisier GP, descent ends at lower bounds.
_STOP = Stop(1e-4, 20)


@dataclass
class _Climber:
    """Runs stages of descent, which share `steps`."""

    fitter: Fitter
    steps: int

    @property
    def left(self) -> int:
        return self.steps - len(self.fitter.history)

    def __call__(self, belief: Belief, steps: int, priors: Sequence[Prior] = ()) -> Belief:
        fitter = self.fitter
        fitter.stage, fitter.converged = fitter.stage + 1, False
        end = len(fitter.history) + min(steps, self.left)
        stop = _STOP._replace(gain=_STOP.gain * len(belief.Y) * belief.D)
        while True:
            objective = BoundObjective(belief, priors)
            for x in fitter.iterates(objective, objective.start, end, stop):
                belief = objective.belief(x).pruned()
                is_over = fitter.converged or len(fitter.history) == end
                if not is_over and belief.Z.shape != objective.template.Z.shape:
                    break
            else:
                return belief


def _belief_at(X: Array, data: Process, gaps: Mask | None, n_inducing: int) -> Belief:
    """Each dimension starts as relevant as X is wide along it, at the likeliest of a few scales.

    Under a GP too smooth for it, an unrolled map explains nothing, and dissolves into the prior.
    """
    unit, subset = (X - X.mean(axis=0)) / X.std(axis=0), spread_subset(X, n_inducing)

    def at(scale: float) -> Belief:
        variance = _STARTING_VARIANCE / scale
        means, variances = unit * np.sqrt(1 - variance), np.full(X.shape, variance)
        relevance = scale * X.var(axis=0) / X.var(axis=0).max()
        Z = means[subset]
        return Belief(means, variances, Z, relevance, _STARTING_RATIO, data.Y, data.D, gaps)

    return min(map(at, _STARTING_RELEVANCES), key=Belief.cost)


def _best_start(data: Process, gaps: Mask | None, n_inducing: int, climb: _Climber) -> Belief:
    """The winner of a final between `data.X` and the best of the unrolled starts.

    Those are the leading axes of two Isomaps, one more at a time for as long as that raises the
    bound. A linear start has further to climb, so it always reaches the final.
    """
    unrolled: list[tuple[float, Belief]] = []
    steps = min(_TRIAL_STEPS, climb.steps // 20)
    for axes in isomaps(data.Y, data.X.shape[1], _DEGREES):
        for count in range(1, axes.shape[1] + 1):
            belief = climb(_belief_at(axes[:, :count], data, gaps, n_inducing), steps)
            unrolled.append((climb.fitter.value, belief))
            is_worse = count > 1 and unrolled[-1][0] > unrolled[-2][0]
            if is_worse or climb.left < climb.steps / 2:
                break
    best = climb(min(unrolled, key=lambda found: found[0])[1], 2 * steps)
    to_beat = climb.fitter.value
    linear = climb(_belief_at(data.X, data, gaps, n_inducing), 3 * steps)
    return linear if climb.fitter.value < to_beat else best


def _extended(belief: Belief, sample: Indices, start: Process, gaps: Mask | None) -> Belief:
    """Every row starts with the posterior of its nearest in the sample."""
    nearest = nearest_neighbors(start.Y[sample], 1, start.Y).indices[:, 0]
    Y = narrowed(start).Y if gaps is None else start.Y
    means, variances = belief.means[nearest], belief.variances[nearest]
    return replace(belief, means=means, variances=variances, Y=Y, gaps=gaps)


def fit_bayesian(
    training: Training,
    start: Process,
    fitter: Fitter,
    steps: int,
    n_inducing: int,
    search: bool,
    priors: Sequence[Prior] = (),
) -> Belief:
    """Minimise −E log p(Y | X) + KL(q(X) ‖ N(0, I)) + Σ priors(means); see `expected_misfit`.

    With `search`, `start` is one of several. The answer has only the dimensions that are on.
    """
    N, gaps, climb = len(start.X), training.gaps, _Climber(fitter, steps)
    size = max(SAMPLE, 2 * n_inducing, 2 * training.n_components) if search else N
    sample = np.sort(training.random.permutation(N)[:size])
    data = start.take(sample)
    data, own_gaps = (narrowed(data), None) if gaps is None else (data, gaps[sample])
    if search:
        belief = _best_start(data, own_gaps, n_inducing, climb)
    else:
        belief = _belief_at(data.X, data, own_gaps, n_inducing)
    if len(sample) < N:
        belief = climb(belief, climb.left // 2)
        belief = _extended(belief, sample, start, gaps)
    return climb(belief, steps, priors)
