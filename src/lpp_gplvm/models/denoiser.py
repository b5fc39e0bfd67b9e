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

    Rows of over 100 columns are projected on their 50 leading principal axes. Narrower rows pass
    unchanged.

    Attributes
    ----------
    active_ : bool
        Whether the rows are projected.
    axes_ : ndarray of shape (n_axes, n_features) or None
        The principal axes, if they are.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if `fit` was given a DataFrame whose names are all strings.
    scaling_ : object
        Internal state, which a model file keeps. It may change between releases.

    Examples
    --------
    >>> import numpy as np
    >>> from lpp_gplvm import Denoiser
    >>> Y = np.random.default_rng(0).normal(size=(80, 200))
    >>> Denoiser().fit_transform(Y).shape
    (80, 50)
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the principal axes of X, if it has over 100 columns.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The training rows, without missing values. A sparse matrix is made dense.
        y : None, default=None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.

        Examples
        --------
        >>> import numpy as np
        >>> from lpp_gplvm import Denoiser
        >>> Y = np.random.default_rng(0).normal(size=(80, 200))
        >>> Denoiser().fit(Y).active_, Denoiser().fit(Y[:, :100]).active_
        (True, False)
        """
        rows = checked_rows(self, X, fitting=True)
        self.scaling_ = Scaling.of(rows)
        self.axes_ = denoising_axes(self.scaling_.forward(rows))
        self.active_ = self.axes_ is not None
        self._n_features_out = rows.shape[1] if self.axes_ is None else len(self.axes_)
        return self

    def transform(self, X: Any) -> Array:
        """Project rows on the principal axes, or copy them if there are none.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, without missing values.

        Returns
        -------
        ndarray of shape (n_samples, n_axes) or (n_samples, n_features)
            The rows, in the data's units.

        Examples
        --------
        >>> import numpy as np
        >>> from lpp_gplvm import Denoiser
        >>> Y = np.random.default_rng(0).normal(size=(80, 200))
        >>> Denoiser().fit(Y[:70]).transform(Y[70:]).shape
        (10, 50)
        """
        check_is_fitted(self)
        rows = checked_rows(self, X, fitting=False)
        if not self.active_:
            return np.array(rows)
        return denoised(self.scaling_.forward(rows), self.axes_) * self.scaling_.scale
