"""How sharply the likelihood pins down each input."""

import numpy as np

from lpp_gplvm.gp.arrays import Array, Mask
from lpp_gplvm.gp.solvers.base import Posterior

_STEP = 1e-4


def gauss_newton(
    posterior: Posterior, X: Array, mean: Array, observed: Mask | None = None
) -> Array:
    """JᵀJ for each row of X (n × q × q), J the Jacobian of the observed part of the mean there.

    Forward differences are accurate enough, since the result only scales steps and error bars.
    """
    slopes = np.stack([posterior.mean_at(X + _STEP * e) - mean for e in np.eye(X.shape[1])], 1)
    if observed is not None:
        slopes *= observed[:, None, :]
    return np.asarray(np.einsum("iad,ibd->iab", slopes, slopes) / _STEP**2)
