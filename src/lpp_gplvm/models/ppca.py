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
    """y ~ N(mean, WᵀW + σ²I) at its maximum likelihood.

    With the covariance's eigenvalues λ, σ² is the mean of those left out, and W's rows are the
    leading eigenvectors times √(λ − σ²).

    Attributes
    ----------
    mean_, components_, noise_variance_ : the mean, W and σ².
    log_likelihood_ : of all training rows.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")]
    }

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None) -> Self:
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
        """The posterior mean (WWᵀ + σ²I)⁻¹W(y − mean)."""
        return matmul(self._centred(X), self.components_.T) / self._variances()

    def inverse_transform(self, X: Any) -> Any:
        """xW + mean."""
        return self._labelled_like(
            X, matmul(self._checked_places(X), self.components_) + self.mean_
        )

    def score_samples(self, X: Any) -> Array:
        """Each row's log density."""
        return self._log_densities(self._centred(X))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log density."""
        return float(self.score_samples(X).mean())

    def impute(self, X: Any) -> Any:
        """X with each NaN replaced by its mean given the rest of the row."""
        check_is_fitted(self)
        rows = checked_rows(self, X, fitting=False, allow_nan=True)
        gaussian = self.mean_, self.components_, self.noise_variance_
        return self._labelled_like(X, conditioned(rows, *gaussian))
