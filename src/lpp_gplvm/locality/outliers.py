"""Holding far rows to a radius, so that they cannot dominate a map or a GP."""

import numpy as np

from lpp_gplvm.gp.arrays import Array, row_dots


def radii(Y: Array) -> Array:
    """The root mean square of each row's observed entries."""
    squares = row_dots(Y, Y) / Y.shape[1]
    if (incomplete := np.isnan(squares)).any():
        squares[incomplete] = np.nanmean(Y[incomplete] ** 2, axis=1)
    return np.asarray(np.sqrt(squares))


def overshoot(Y: Array, radius: float) -> Array:
    """How many times further out than `radius` each row lies; 1 for those within it."""
    return np.asarray(np.maximum(radii(Y) / radius, 1.0))


def pulled_in(Y: Array, radius: float) -> Array:
    """Y with far rows moved straight towards the origin, to the radius."""
    factors = overshoot(Y, radius)
    return Y / factors[:, None] if factors.max() > 1 else Y
