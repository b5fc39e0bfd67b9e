"""Probabilistic PCA in closed form (Tipping and Bishop, 1999)."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.gp.arrays import Array, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.conditional import conditioned
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.models.base import Reducer
from lpp_gplvm.models.inputs import checked_rows


class PPCA(Reducer):
    """Probabilistic PCA: y ~ N(mean, WᵀW + σ²I), at its maximum likelihood.

    With λ the eigenvalues of the covariance, σ² is the mean of those that are left out, and the
    rows of W are the leading eigenvectors times √(λ − σ²) (Tipping and Bishop, 1999).

    Parameters
    ----------
    n_components : int, default=2
        The number of the map's dimensions.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
        The mean of the training rows.
    components_ : ndarray of shape (n_components, n_features)
        The matrix W.
    noise_variance_ : float
        The variance σ².
    log_likelihood_ : float
        The sum of the training rows' log densities.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if `fit` was given a DataFrame whose names are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lpp_gplvm import PPCA
    >>> Y = load_iris().data
    >>> round(PPCA().fit(Y).noise_variance_, 3)
    0.051
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")]
    }

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the model to the rows of X, in closed form.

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
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import PPCA
        >>> Y = load_iris().data
        >>> PPCA().fit(Y).components_.shape
        (2, 4)
        """
        self._validate_params()
        rows, q = checked_rows(self, X, fitting=True), self.n_components
        centred, D = rows - rows.mean(axis=0), rows.shape[1]
        axes, variances = principal_axes(centred, q)
        if len(axes) < q:
            raise ValueError(
                f"The rows vary along only {len(axes)} direction(s) (n_features = {D}), "
                f"too few for n_components={q}. One extreme outlier can hide the others."
            )
        left = (row_dots(centred, centred).mean() - variances.sum()) / max(D - q, 1)
        self.noise_variance_ = float(max(left, 1e-9 * variances[-1]))
        self.mean_, self._n_features_out = rows.mean(axis=0), q
        self.components_ = axes * np.sqrt(np.maximum(variances - self.noise_variance_, 0))[:, None]
        self.log_likelihood_ = float(self._log_densities(centred).sum())
        return self

    def _centred(self, X: Any) -> Array:
        check_is_fitted(self)
        return np.asarray(checked_rows(self, X, fitting=False) - self.mean_)

    def _variances(self) -> Array:
        return row_dots(self.components_, self.components_) + self.noise_variance_

    def _log_densities(self, centred: Array) -> Array:
        """With z = E[x | y], the Mahalanobis distance is ‖y − zW‖²/σ² + ‖z‖²."""
        (q, D), noise = self.components_.shape, self.noise_variance_
        latent = matmul(centred, self.components_.T) / self._variances()
        residual = centred - matmul(latent, self.components_)
        distance = row_dots(residual, residual) / noise + row_dots(latent, latent)
        log_determinant = np.log(self._variances()).sum() + (D - q) * np.log(noise)
        return np.asarray(-(distance + log_determinant + D * np.log(2 * np.pi)) / 2)

    def transform(self, X: Any) -> Array:
        """Place each row y at its posterior mean, (WWᵀ + σ²I)⁻¹W(y − mean).

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, without missing values.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The rows' places on the map.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import PPCA
        >>> Y = load_iris().data
        >>> PPCA().fit(Y[:140]).transform(Y[140:]).shape
        (10, 2)
        """
        return matmul(self._centred(X), self.components_.T) / self._variances()

    def inverse_transform(self, X: Any) -> Any:
        """Decode each place x to the row xW + mean.

        Parameters
        ----------
        X : array-like of shape (n_places, n_components)
            The places.

        Returns
        -------
        ndarray of shape (n_places, n_features)
            The rows, as a DataFrame if X is one.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import PPCA
        >>> Y = load_iris().data
        >>> PPCA().fit(Y).inverse_transform([[0, 0]]).round(1)
        array([[5.8, 3.1, 3.8, 1.2]])
        """
        return self._labelled_like(
            X, matmul(self._checked_places(X), self.components_) + self.mean_
        )

    def score_samples(self, X: Any) -> Array:
        """Give each row's log density under the model.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, without missing values.

        Returns
        -------
        ndarray of shape (n_samples,)
            The log densities. A lower one marks a more unusual row.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import PPCA
        >>> Y = load_iris().data
        >>> usual, unusual = PPCA().fit(Y).score_samples([Y[0], Y[0, ::-1]])
        >>> bool(usual > unusual)
        True
        """
        return self._log_densities(self._centred(X))

    def score(self, X: Any, y: Any = None) -> float:
        """Give the mean of `score_samples`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, without missing values.
        y : None, default=None
            Ignored.

        Returns
        -------
        float
            The mean log density.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import PPCA
        >>> Y = load_iris().data
        >>> round(PPCA().fit(Y).score(Y), 1)
        -2.7
        """
        return float(self.score_samples(X).mean())

    def impute(self, X: Any) -> Any:
        """Replace each missing value by its mean, given the rest of its row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN or masked entries.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The filled rows, as a DataFrame if X is one.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import PPCA
        >>> Y = load_iris().data
        >>> PPCA().fit(Y).impute([[6.0, 3.0, float("nan"), 1.4]]).round()
        array([[6., 3., 4., 1.]])
        """
        check_is_fitted(self)
        rows = checked_rows(self, X, fitting=False, allow_nan=True)
        gaussian = self.mean_, self.components_, self.noise_variance_
        return self._labelled_like(X, conditioned(rows, *gaussian))
