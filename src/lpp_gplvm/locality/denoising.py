"""Projecting wide data on its leading principal axes."""

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import principal_axes

N_AXES = 50
WIDE = 100


def denoising_axes(centred: Array, setting: bool | int = True) -> Array | None:
    """True means 50 axes for data with over 100 columns; a number asks for that many."""
    if setting is False or (setting is True and centred.shape[1] <= WIDE):
        return None
    return principal_axes(centred, N_AXES if setting is True else int(setting))[0]


def denoised(centred: Array, axes: Array | None) -> Array:
    return centred if axes is None else matmul(centred, axes.T)
