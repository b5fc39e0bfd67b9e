"""The first steps towards the default's optimum, taken on its prior alone, which is cheap."""

from collections.abc import Callable

import numpy as np

from lpp_gplvm.fit.descent import Fitter
from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.forces import Edges
from lpp_gplvm.locality.priors import Prior

# Each stage is a power of the strongest pull on the edges, and a number of steps. At the power 0,
# the prior is as it will be in the posterior.
_UNTANGLING = ((1.0, 20), (0.4, 20), (0.0, 70))
_SETTLING = ((0.0, 10),)
_MOST_OF_THE_STEPS = 0.8  # The stages are shortened to at most this share of the fit's steps.
# A start that keeps this share of the edges' weight has nothing to untangle.
_FAITHFUL = 0.8
_SMOOTHING_STEPS = 6


def warmed_up(
    X: Array,
    prior: Callable[[Array, float], Prior],
    edges: Edges,
    n_neighbors: int,
    fitter: Fitter,
    steps: int,
) -> Array:
    """The map from which to descend on the posterior. `prior` takes a nearby map, and a pull.

    Strong edges untangle a poor start, but would fray a good one into threads. A good one has its
    lone points drawn in, and takes the size that the prior likes best.
    """
    stages: tuple[tuple[float, int], ...] = _UNTANGLING
    if edges.share_kept(X, min(n_neighbors, len(X) // 10)) > _FAITHFUL:
        X, stages = edges.smoothed(X, _SMOOTHING_STEPS), _SETTLING
        sizes = np.geomspace(1, min(2 * np.sqrt(len(X)), 200), 14) / X[:, 0].std()
        X = min((size * X for size in sizes), key=lambda X: prior(X, 1.0)(X)[0])
    strongest = 2 * max(len(X) / 1000, 1) ** (1 / 6)  # A larger map has more to untangle.
    shortened = min(1.0, _MOST_OF_THE_STEPS * steps / sum(count for _, count in stages))
    for power, count in stages:
        X = fitter.run_prior(X, int(shortened * count), prior(X, strongest**power))
    return X
