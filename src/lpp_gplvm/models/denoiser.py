"""Projecting wide data on its leading principal axes before looking for neighbours."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.denoising import denoised, denoising_axes
from lpp_gplvm.models.base import Reducer
from lpp_gplvm.models.inputs import checked_rows
from lpp_gplvm.models.scaling import Scaling


class Denoiser(Reducer):
    """The input that a GP-LVM gets with `denoise=True`, for running other methods on it.

    Attributes
    ----------
    active_ : bool
        Whether the data had over 100 columns, and is projected on 50 principal axes. If not, it
        passes unchanged.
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
