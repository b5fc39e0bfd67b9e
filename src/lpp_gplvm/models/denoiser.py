"""Projecting wide data on its leading principal axes before looking for neighbours."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.models.base import Reducer
from lpp_gplvm.models.inputs import Scaling, checked_rows

N_AXES = 50
_WIDE = 100


def denoising_axes(centred: Array, setting: bool | int | str = True) -> Array | None:
    """True means 50 axes for data with over 100 columns; a number asks for that many."""
    if setting is False or (setting is True and centred.shape[1] <= _WIDE):
        return None
    return principal_axes(centred, N_AXES if setting is True else int(setting))[0]


def denoised(centred: Array, axes: Array | None) -> Array:
    return centred if axes is None else matmul(centred, axes.T)


class Denoiser(Reducer):
    """The input from which the default `LPPGPLVM` builds its graph, for running peers on it.

    Attributes
    ----------
    active_ : whether the data was wide enough to be projected; if not, it passes unchanged.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = checked_rows(self, X, fitting=True)
        self.scaling_ = Scaling.of(rows)
        self.axes_ = denoising_axes(self.scaling_.forward(rows))
        self.active_ = self.axes_ is not None
        self._n_features_out = rows.shape[1] if self.axes_ is None else len(self.axes_)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        rows = checked_rows(self, X, fitting=False)
        if not self.active_:
            return np.array(rows)
        return denoised(self.scaling_.forward(rows), self.axes_) * self.scaling_.scale
