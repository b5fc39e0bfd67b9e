"""Gaussian process regression."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky, eigh, solve_triangular
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from lpp_gplvm.gp.arrays import Array, blocks, require_memory, row_dots
from lpp_gplvm.gp.blas import NotPositiveDefiniteError, matmul
from lpp_gplvm.gp.hyperparameters import (
    learn,
    log_hyperparameters,
    with_log_hyperparameters,
)
from lpp_gplvm.gp.kernels import RBF, Kernel
from lpp_gplvm.gp.solvers.base import LOG_2PI, Process
from lpp_gplvm.gp.solvers.exact import Exact

_SEARCH_RANGE = np.log(1e5)
_RESTART_RANGE = np.log(30.0)


class GPRegression(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Exact GP regression: with C = k(X, X) + σ²I, mean kᵀC⁻¹y and variance k(x, x) + σ² − kᵀC⁻¹k.

    Parameters
    ----------
    kernel : a `Kernel`. The default is RBF, starting at the scales of X and y.
    noise : the variance σ² = 1/β. The default is a tenth of y's mean square.
    optimize : whether to learn the noise and the kernel's free hyperparameters by marginal
        likelihood, each within a factor of 10⁵ of its given value.
    n_restarts : further searches, from random values within a factor of 30.
    normalize_y : whether to standardise each output first.
    random_state : seeds the restarts.

    Attributes
    ----------
    kernel_, noise_, log_marginal_likelihood_ : the result of the fit.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "kernel": [Kernel, None],
        "noise": [Interval(Real, 0, None, closed="neither"), None],
        "optimize": ["boolean"],
        "n_restarts": [Interval(Integral, 0, None, closed="left")],
        "normalize_y": ["boolean"],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        noise: float | None = None,
        optimize: bool = True,
        n_restarts: int = 0,
        normalize_y: bool = False,
        random_state: Any = None,
    ) -> None:
        self.kernel, self.noise, self.optimize = kernel, noise, optimize
        self.n_restarts, self.normalize_y, self.random_state = n_restarts, normalize_y, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Condition on y, which may have several columns that share the kernel."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        require_memory(3 * len(X) ** 2, f"GP regression on {len(X):,} rows", "use fewer rows")
        Y = np.asarray(y, dtype=float).reshape(len(X), -1)
        self.y_mean_, self.y_scale_ = np.zeros(Y.shape[1]), np.ones(Y.shape[1])
        if self.normalize_y:
            self.y_mean_, self.y_scale_ = Y.mean(axis=0), np.where(np.ptp(Y, 0), Y.std(axis=0), 1.0)
        Y = (Y - self.y_mean_) / self.y_scale_
        power = float(np.mean(Y**2)) or 1.0
        kernel = self.kernel or RBF(float(np.sqrt(X.var(axis=0).sum())) or 1.0, power)
        process = Process(X.copy(), Y, kernel, float(self.noise or power / 10))
        if self.optimize:
            process = self._learned(process)
        C = process.kernel(X)
        C.flat[:: len(X) + 1] += process.noise
        try:
            self.factor_ = cholesky(C.T, lower=True, overwrite_a=True)
        except LinAlgError:
            raise NotPositiveDefiniteError from None
        self.X_train_, self.kernel_, self.noise_ = process.X, process.kernel, process.noise
        self.weights_ = cho_solve((self.factor_, True), Y, check_finite=False)
        complexity = 2 * np.log(self.factor_.diagonal()).sum() + len(X) * LOG_2PI
        self.log_marginal_likelihood_ = (
            -float(process.D * complexity + np.sum(Y * self.weights_)) / 2
        )
        return self

    def _learned(self, process: Process) -> Process:
        given, random = log_hyperparameters(process), check_random_state(self.random_state)
        bounds = given - _SEARCH_RANGE, given + _SEARCH_RANGE
        shifts = random.uniform(-_RESTART_RANGE, _RESTART_RANGE, (self.n_restarts, len(given)))
        starts = [with_log_hyperparameters(process, logs) for logs in (given, *(given + shifts))]
        best = min((learn(start, Exact(), bounds) for start in starts), key=lambda r: r.value)
        if best.exhausted:
            message = "The search for hyperparameters ran out of steps; try other starting values."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return best.process

    def _checked(self, X: Any) -> Array:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def _per_output(self, values: Array) -> Array:
        return values[..., 0] if len(self.y_mean_) == 1 else values

    def _whitened(self, X: Array) -> Array:
        """Rows L⁻¹k, for C = LLᵀ."""
        k = self.kernel_.cross(X, self.X_train_)
        return np.asarray(solve_triangular(self.factor_, k.T, lower=True, check_finite=False).T)

    def _covariance(self, X: Array, noise: float) -> Array:
        require_memory(4 * len(X) ** 2, f"A covariance over {len(X):,} rows", "use return_std")
        whitened = self._whitened(X)
        return self.kernel_(X) - matmul(whitened, whitened.T) + noise * np.eye(len(X))

    def _mean(self, X: Array) -> Array:
        parts = (self.kernel_.cross(X[block], self.X_train_) for block in blocks(len(X), 1024))
        mean = np.concatenate([matmul(k, self.weights_) for k in parts])
        return np.asarray(mean * self.y_scale_ + self.y_mean_)

    def predict(
        self, X: Any, return_std: bool = False, return_cov: bool = False, include_noise: bool = True
    ) -> Any:
        """The mean, and optionally the spread of a new observation (or, without noise, of f)."""
        if return_std and return_cov:
            raise ValueError("Ask for return_std or return_cov, not both.")
        X = self._checked(X)
        mean, noise = self._per_output(self._mean(X)), self.noise_ * include_noise
        if return_cov:
            return mean, self._per_output(self._covariance(X, noise)[..., None] * self.y_scale_**2)
        if return_std:
            parts = (self._whitened(X[block]) for block in blocks(len(X), 1024))
            variance = self.kernel_.diag(X) - np.concatenate([row_dots(w, w) for w in parts])
            deviation = np.sqrt(np.maximum(variance, 0.0) + noise)
            return mean, self._per_output(deviation[:, None] * self.y_scale_)
        return mean

    def sample_y(self, X: Any, n_samples: int = 1, random_state: Any = 0) -> Array:
        """Noise-free functions drawn from the posterior, shaped (rows[, outputs], n_samples)."""
        X = self._checked(X)
        values, vectors = eigh(self._covariance(X, 0.0))
        normal = check_random_state(random_state).randn(len(X), len(self.y_mean_) * n_samples)
        draws = matmul(vectors * np.sqrt(np.maximum(values, 0.0)), normal)
        draws = draws.reshape(len(X), -1, n_samples) * self.y_scale_[:, None]
        draws += self._mean(X)[:, :, None]
        return draws[:, 0] if len(self.y_mean_) == 1 else draws
