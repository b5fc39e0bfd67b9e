"""Error bars that are read off observed errors."""

import numpy as np
from scipy.special import ndtri

from lpp_gplvm.gp.arrays import Array

_COVERAGE = 0.9


def deviation_covering(errors: Array, share: float = _COVERAGE) -> Array:
    """The deviation whose Gaussian 90% interval covers a share of errors like those along axis 0.

    As in conformal prediction, that takes the share·(n + 1)-th smallest of n. NaN is left out, and
    where nothing else is left, the result is NaN.
    """
    ordered, n = np.sort(errors, axis=0), np.sum(~np.isnan(errors), axis=0)
    rank = np.clip(np.round(share * (n + 1)), 1, np.maximum(n, 1)).astype(np.intp)
    bound = np.take_along_axis(ordered, np.asarray(rank - 1)[None], 0)[0]
    return np.asarray(bound / ndtri(0.5 + _COVERAGE / 2))
