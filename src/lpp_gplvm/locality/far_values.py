"""The one rule for what lies so far out that it must not set the scale of the rest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FAR_FACTOR = 10.0


def far_limit(distances: NDArray[Any]) -> NDArray[Any]:
    """FAR_FACTOR times the 99th percentile of the distances from a centre, along the first axis.

    NaN is left out. So are distances of 0, or data that is mostly zeros would have no spread.
    """
    zeros, others = np.sum(distances == 0, axis=0), np.sum(distances > 0, axis=0)
    ranks = np.asarray(zeros + 99 * (others - 1) // 100)
    percentile = np.take_along_axis(np.sort(distances, axis=0), ranks[None], axis=0)[0]
    return np.asarray(FAR_FACTOR * percentile)
