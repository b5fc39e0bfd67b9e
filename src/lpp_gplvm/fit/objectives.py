"""The GP-LVM, the paper's model and our default, side by side.

Each minimises L(X; Y) + prior(X) over the map X and the hyperparameters, where

    L(X; Y) = (D/2) log|K| + ½ tr(K⁻¹YYᵀ) + (ND/2) log 2π,    K = k(X, X) + σ²I,

and returns the process that decodes its map, with all of the rows' columns.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lpp_gplvm.fit.descent import USUAL_STOP, Fitter, Stop, narrowed
from lpp_gplvm.fit.hyperparameters import STARTING_NOISE, decoder_for, kernel_for, limits_on
from lpp_gplvm.fit.training import Training
from lpp_gplvm.fit.warm_up import warmed_up
from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.crowding import crowding_near
from lpp_gplvm.locality.denoising import denoised, denoising_axes
from lpp_gplvm.locality.forces import Edges, Layout
from lpp_gplvm.locality.priors import Prior, RatioPrior, SumOfPriors, mean_square
from lpp_gplvm.locality.timeline import TimePrior

TIME_WEIGHT = 3.0  # This counts once for each row and column, for up to `N_SCORES` columns.


def _over_time(training: Training, points: Indices) -> list[Prior]:
    """The prior over time, which any objective gains if the rows have times."""
    timeline, (N, D) = training.timeline, training.denoised.shape
    if timeline is None:
        return []
    return [TimePrior(timeline, points, TIME_WEIGHT * N * min(D, N_SCORES))]


def fit_gplvm(
    training: Training, start: Process, fitter: Fitter, steps: int, priors: Sequence[Prior] = ()
) -> Process:
    """L(X; Y) + Σ priors(X). Gaps in Y are variables too; denoised rows take the place of Y."""
    priors = [*priors, *_over_time(training, training.slots)]
    if training.axes is not None:
        scores = replace(start, Y=training.denoised / training.denoised.std())
        return decoder_for(fitter.run(scores, steps, priors).X, start, fitter.solver)
    if training.gaps is not None:
        return fitter.run(start, steps, priors, gaps=training.gaps)
    return replace(fitter.run(narrowed(start), steps, priors), Y=start.Y)


# The weight is λ/D. This pair had the best neighbour recall on development data (docs/method.md).
PAPER_WEIGHT, PAPER_NEIGHBORS = 3.0, 7


def fit_paper(
    training: Training, start: Process, fitter: Fitter, steps: int, weight: float
) -> Process:
    """L(X; Y) + (λ/2) tr((XᵀΔX/N)⁻¹ Xᵀ(Δ − W)X), for heat-kernel weights W with degrees Δ."""
    prior = RatioPrior(training.heat_graph, weight * PAPER_WEIGHT * training.denoised.shape[1])
    return fit_gplvm(training, start, fitter, steps, [prior])


DEFAULT_NEIGHBORS = 40  # More favour recall at 100 over recall at 10; fewer let thin shapes tear.
DEFAULT_WEIGHT = 2.5  # λ is this for each entry of Z. With much less, the likelihood tears the map.
LAYOUT_WEIGHT = 0.3  # This is γ. More keeps long distances better, at the cost of neighbours.
# This is κ·N^¼. Without it, loose groups drift off and large maps grow for ever.
CONTAINMENT = 1.1e-4
N_SCORES = 20  # Further scores cost time, and hardly move the map.
# The map's radius holds at most this many lengthscales. A finer GP would follow the prior's
# texture, and not iron it out.
FINEST = 4.0
N_INDUCING = 100  # So smooth a GP needs few inducing points.
# Descent stops when `_PATIENCE` steps each gain less than `_GAIN` times λ. Steps on a Z of more
# than `_CHEAP_ENTRIES` cost more, and have to gain more.
_GAIN, _PATIENCE, _CHEAP_ENTRIES = 5e-4, 5, 50_000


def fit_default(
    training: Training, start: Process, fitter: Fitter, steps: int, weight: float
) -> Process:
    """L(X; Z) + λ [Σ Pᵢⱼ log(1 + dᵢⱼ²) + log Σᵢ≠ⱼ 1/(1 + dᵢⱼ²) + γ layout(X) + κ mean ‖xᵢ‖²].

    Z holds the rows' leading principal scores, and d their distances on the map. The first two
    terms of the prior are t-SNE's cost (van der Maaten and Hinton, 2008). Like LPP's, they are
    edges that pull, and a constraint against collapse.
    """
    order = training.index.order
    X, Z = start.X[order], _scores(training.condensed)[order]
    edges = Edges(training.rank_graph(), order)
    layout = Layout(training.layout_space[order], training.random)
    strength = weight * DEFAULT_WEIGHT * Z.size
    over_time = [(1.0, p) for p in _over_time(training, np.argsort(order)[training.slots])]

    def prior(near: Array, pull: float = 1.0) -> Prior:
        terms: list[tuple[float, Prior]] = [
            (pull, edges),
            (1.0, crowding_near(near)),
            (LAYOUT_WEIGHT, layout),
            (CONTAINMENT / len(X) ** 0.25, mean_square),
        ]
        return SumOfPriors([(strength * share, term) for share, term in terms] + over_time)

    if weight and steps:
        X = warmed_up(X, prior, edges, training.n_neighbors, fitter, steps)
    gain = _GAIN * DEFAULT_WEIGHT * weight * np.sqrt(max(Z.size / _CHEAP_ENTRIES, 1))
    process = fitter.run(
        Process(X, Z, kernel_for(X, start.kernel, 1.0), STARTING_NOISE),
        steps - len(fitter.history),
        [prior(X)],
        limits=limits_on(X, FINEST),
        stop=Stop(gain, _PATIENCE) if weight else USUAL_STOP,
        n_inducing=N_INDUCING,
    )
    return decoder_for(process.X[np.argsort(order)], start, fitter.solver)


def _scores(Y: Array) -> Array:
    """Z: the leading principal scores, at unit variance overall."""
    Z = denoised(Y, denoising_axes(Y, N_SCORES) if Y.shape[1] > N_SCORES else None)
    return np.asarray(Z / np.sqrt(np.mean(Z**2)))
