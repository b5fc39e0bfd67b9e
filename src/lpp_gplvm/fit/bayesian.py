"""Fitting the Bayesian GP-LVM: a race of starts on a sample of the rows, then descent on all.

Descent switches spare dimensions off, but cannot uncoil a curve that its start has wound through
several. The bound tells the two apart, so it chooses among starts.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lpp_gplvm.fit.descent import Fitter, Leg, Stop, narrowed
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
_STARTING_RELEVANCES = (0.1, 1.0, 10.0)  # The widest dimension starts at the best of these.
_STARTING_VARIANCE = 0.01  # A point starts with this variance, in that dimension's lengthscale.
_STARTING_RATIO = 100.0  # This is signal over noise. From a noisier GP, descent ends lower.
_STOP = Stop(1e-4, 20)


def _descend(fitter: Fitter, belief: Belief, steps: int, priors: Sequence[Prior] = ()) -> Belief:
    """One stage of descent, which goes on without any dimension that it switches off."""

    def leg_from(start: Belief) -> Leg[Belief]:
        objective = BoundObjective(start, priors)
        return Leg(
            objective,
            objective.start,
            lambda x: objective.belief(x).pruned(),
            lambda reached: reached.Z.shape != start.Z.shape,
        )

    return fitter.run_stage(belief, leg_from, steps, _STOP.for_entries(len(belief.Y) * belief.D))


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


def _best_start(
    data: Process, gaps: Mask | None, n_inducing: int, fitter: Fitter, budget: int
) -> Belief:
    """The winner of a final between `data.X` and the best of the unrolled starts.

    Those are the leading axes of two Isomaps, one more at a time for as long as that raises the
    bound. A linear start has further to climb, so it always reaches the final. The search
    leaves some of the fit's `budget` of steps unspent.
    """
    unrolled: list[tuple[float, Belief]] = []
    steps = min(_TRIAL_STEPS, budget // 20)
    for axes in isomaps(data.Y, data.X.shape[1], _DEGREES):
        for count in range(1, axes.shape[1] + 1):
            belief = _descend(fitter, _belief_at(axes[:, :count], data, gaps, n_inducing), steps)
            unrolled.append((fitter.value, belief))
            is_worse = count > 1 and unrolled[-1][0] > unrolled[-2][0]
            if is_worse or len(fitter.history) > budget / 2:
                break
    best = _descend(fitter, min(unrolled, key=lambda found: found[0])[1], 2 * steps)
    to_beat = fitter.value
    linear = _descend(fitter, _belief_at(data.X, data, gaps, n_inducing), 3 * steps)
    return linear if fitter.value < to_beat else best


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
    N, gaps = len(start.X), training.gaps
    size = max(SAMPLE, 2 * n_inducing, 2 * training.n_components) if search else N
    sample = np.sort(training.random.permutation(N)[:size])
    data = start.take(sample)
    data, own_gaps = (narrowed(data), None) if gaps is None else (data, gaps[sample])
    if search:
        belief = _best_start(data, own_gaps, n_inducing, fitter, steps)
    else:
        belief = _belief_at(data.X, data, own_gaps, n_inducing)
    if len(sample) < N:
        belief = _descend(fitter, belief, (steps - len(fitter.history)) // 2)
        belief = _extended(belief, sample, start, gaps)
    return _descend(fitter, belief, steps - len(fitter.history), priors)
