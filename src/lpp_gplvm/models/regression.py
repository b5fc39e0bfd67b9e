"""Gaussian process regression."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from lpp_gplvm.fit.progress import progress
from lpp_gplvm.fit.regression.learning import Fitted, learn_regression
from lpp_gplvm.fit.regression.search import STEP_BUDGET
from lpp_gplvm.fit.regression.solving import SolverChoice
from lpp_gplvm.fit.regression.space import deviations, mean_square, through_the_mean
from lpp_gplvm.gp.arrays import Array, require_memory
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.kernels import RBF, Kernel
from lpp_gplvm.gp.mixture import Mixture
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.exact import Exact
from lpp_gplvm.gp.solvers.inducing import Inducing
from lpp_gplvm.models.base import SaveMixin


class GPRegression(SaveMixin, MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Gaussian process regression.

    With C = k(X, X) + σ²I, the prediction at x has mean kᵀC⁻¹y and variance k(x, x) + σ² − kᵀC⁻¹k.

    By default it learns its hyperparameters, and its answers then follow any shift or rescaling
    of each output and each input column. With `optimize=False` it is the textbook's zero-mean
    model. See docs/regression.md.

    Parameters
    ----------
    kernel : Kernel, default=None
        None learns an `RBF` and a `Matern` kernel, and keeps the likelier. A given kernel's
        values are one start among those found from the data. `set_params` reaches them, as in
        `kernel__lengthscale`, or `kernel__k2__period` for a sum's or product's second part.
    noise : float or array-like of shape (n_samples,), default=None
        The variance σ² = 1/β that all rows share, or a start for it. None is a tenth of y's mean
        square. An array means the same as `fit`'s `noise`.
    optimize : bool, default=True
        Whether to learn the noise and the kernel's free hyperparameters by marginal likelihood.
    n_restarts : int, default=0
        The number of random starts to add, each within a factor of 30 of the data's scales.
    normalize_y : bool or "auto", default="auto"
        "auto" centres each output if `optimize` is set. True also divides it by its standard
        deviation, which is then the unit of the kernel and of σ². False keeps a zero mean.
    per_column : bool, default=True
        Whether a single lengthscale, period or slope variance that is learned becomes one for
        each input column.
    share_kernel : bool, default=False
        Whether outputs learn one kernel and noise together, after they are standardised. That is
        quicker for many like outputs. Otherwise each learns its own.
    n_draws : int or "auto", default="auto"
        Predictions average over this many draws from the hyperparameters' posterior; with 0 they
        use `kernel_` and `noise_`. "auto" is 16 if there are under 30 rows for each learned
        hyperparameter and at most 2000 in all, and otherwise 0.
    solver : {"auto", "exact", "inducing"}, default="auto"
        "auto" is exact up to about 4000 rows, and on longer series with a short lengthscale.
    n_inducing : int, default=None
        The most inducing points to use. Fewer are used if they explain the other rows. None is 512
        if the hyperparameters are learned with them, and otherwise 2048.
    verbose : bool or "auto", default="auto"
        Whether to show progress. "auto" does once a fit has taken a few seconds.
    random_state : int, RandomState or None, default=None
        Seeds the restarts. Nothing else is left to chance.

    Attributes
    ----------
    kernel_ : Kernel, or tuple of Kernel
        The kernel of highest marginal likelihood; one for each output, if they learned their own.
    noise_ : float, or tuple of float
        The variance σ² that goes with it.
    solver_ : str, or tuple of str
        "exact" or "inducing".
    log_marginal_likelihood_ : float
        log p(y | X) under `kernel_` and `noise_`, in their units, summed over the outputs. The
        inducing solver gives a lower bound.
    loo_error_ : float, or ndarray of shape (n_outputs,)
        The root mean square error, in y's units, of predicting each row from all the others
        under `kernel_` and `noise_`.
    loo_log_density_ : float, or ndarray of shape (n_outputs,)
        The mean log density of those predictions, which also judges their error bars.
    y_mean_, y_scale_ : ndarray of shape (n_outputs,)
        What each output was shifted and divided by.
    X_train_ : ndarray of shape (n_samples, n_features)
        The training inputs.
    y_train_ : ndarray of shape (n_samples, n_outputs)
        The training outputs, after that shift and division.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if `fit` was given a DataFrame whose names are all strings.
    draws_, inducing_rows_, row_noise_ : object
        Internal state, which a model file keeps. It may change between releases.

    Examples
    --------
    >>> import numpy as np
    >>> from lpp_gplvm import GPRegression
    >>> x = np.linspace(0, 10, 50)[:, None]
    >>> model = GPRegression().fit(x, 1000 + np.sin(x[:, 0]))
    >>> model.predict([[np.pi / 2]]).round(2)
    array([1001.])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "kernel": [Kernel, None],
        "noise": [Interval(Real, 0, None, closed="neither"), "array-like", None],
        "optimize": ["boolean"],
        "n_restarts": [Interval(Integral, 0, None, closed="left")],
        "normalize_y": ["boolean", StrOptions({"auto"})],
        "per_column": ["boolean"],
        "share_kernel": ["boolean"],
        "n_draws": [Interval(Integral, 0, None, closed="left"), StrOptions({"auto"})],
        "solver": [StrOptions({"auto", "exact", "inducing"})],
        "n_inducing": [Interval(Integral, 1, None, closed="left"), None],
        "verbose": ["verbose", StrOptions({"auto"})],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        noise: Any = None,
        optimize: bool = True,
        n_restarts: int = 0,
        normalize_y: bool | str = "auto",
        per_column: bool = True,
        share_kernel: bool = False,
        n_draws: int | str = "auto",
        solver: str = "auto",
        n_inducing: int | None = None,
        verbose: bool | str = "auto",
        random_state: Any = None,
    ) -> None:
        self.kernel, self.noise, self.optimize = kernel, noise, optimize
        self.n_restarts, self.normalize_y, self.per_column = n_restarts, normalize_y, per_column
        self.share_kernel, self.n_draws = share_kernel, n_draws
        self.solver, self.n_inducing = solver, n_inducing
        self.verbose, self.random_state = verbose, random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters by name.

        Parameters
        ----------
        deep : bool, default=True
            Whether to include the kernel's parameters, as `kernel__name`.

        Returns
        -------
        dict
            The value of each parameter.

        Examples
        --------
        >>> from lpp_gplvm import GPRegression
        >>> from lpp_gplvm.gp.kernels import RBF
        >>> GPRegression(RBF(2.0)).get_params()["kernel__lengthscale"]
        2.0
        """
        parameters: dict[str, Any] = super().get_params(deep)
        if deep and isinstance(self.kernel, Kernel):
            parameters |= {f"kernel__{k}": v for k, v in self.kernel.parameters().items()}
        return parameters

    def set_params(self, **params: Any) -> Self:
        """Set parameters by name.

        Parameters
        ----------
        **params : dict
            The new values. `kernel__name` replaces the kernel by a changed copy of it, or of an
            `RBF` if it is None.

        Returns
        -------
        self : object
            The estimator.

        Examples
        --------
        >>> from lpp_gplvm import GPRegression
        >>> from lpp_gplvm.gp.kernels import RBF
        >>> GPRegression(RBF(2.0)).set_params(kernel__lengthscale=3.0).kernel.lengthscale
        3.0
        """
        nested = [name for name in params if name.startswith("kernel__")]
        changes = {name.removeprefix("kernel__"): params.pop(name) for name in nested}
        super().set_params(**params)
        if changes:
            self.kernel = (self.kernel or RBF()).with_parameters(**changes)
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open pickles of release 0.1.0 too, which hold C's factor and C⁻¹y in place of y."""
        state = vars(GPRegression()) | state
        if (factor := state.pop("factor_", None)) is not None:
            state["y_train_"] = factor @ (factor.T @ state.pop("weights_"))
            state |= {"row_noise_": None, "inducing_rows_": (None,), "draws_": (None,)}
            state["solver_"] = Exact.name
        super().__setstate__(state)

    def fit(self, X: Any, y: Any, noise: Any = None) -> Self:
        """Learn the hyperparameters, if `optimize` is set, and condition on the data.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The inputs.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The outputs.
        noise : array-like of shape (n_samples,), default=None
            Each row's known noise variance, in y's units squared. It adds to σ², which is then
            negligible unless it is given or learned.

        Returns
        -------
        self : object
            The fitted estimator.

        Examples
        --------
        >>> import numpy as np
        >>> from lpp_gplvm import GPRegression
        >>> x = np.linspace(0, 10, 50)[:, None]
        >>> known = np.where(x[:, 0] < 5, 0.01, 0.04)
        >>> GPRegression().fit(x, np.sin(x[:, 0]), noise=known).solver_
        'exact'
        """
        self._validate_params()
        for stale in ("draws_", "_mixtures", "_leave_one_out", "log_marginal_likelihood_"):
            self.__dict__.pop(stale, None)
        _refuse_masks(X, y)
        X, y = validate_data(
            self, X, y, dtype=np.float64, order="C", copy=True, multi_output=True, y_numeric=True
        )
        Y = np.asarray(y, dtype=float).reshape(len(X), -1)
        self.row_noise_ = self._known_noise(noise, len(X))
        auto, self.X_train_ = self.normalize_y == "auto", X
        centred = self.optimize if auto else self.normalize_y
        scaled = centred and (self.share_kernel or not auto)
        self.y_mean_ = np.where(np.ptp(Y, axis=0), Y.mean(axis=0), Y[0]) * centred
        self.y_scale_ = deviations(Y) if scaled else np.ones(Y.shape[1])
        self.y_train_ = (Y - self.y_mean_) / self.y_scale_
        learn_apart = self.optimize and not self.share_kernel
        # Known noise differs between outputs once each is divided by its own deviation.
        noise_differs = scaled and self.row_noise_ is not None
        groups = _output_groups(Y.shape[1] if learn_apart or noise_differs else 1)
        with progress(type(self).__name__, STEP_BUDGET * len(groups), self.verbose) as on_step:
            fits = [self._fit_group(outputs, bool(centred), on_step) for outputs in groups]
        self._mixtures = self._conditioned(fits)
        self.kernel_ = _single([fit.process.kernel for fit in fits])
        self.noise_ = _single([fit.process.noise for fit in fits])
        self.solver_ = _single([fit.solver.name for fit in fits])
        self.inducing_rows_ = tuple(getattr(fit.solver, "subset", None) for fit in fits)
        self.draws_ = tuple(fit.draws for fit in fits)
        return self

    def _known_noise(self, noise: Any, n_rows: int) -> Array | None:
        if np.ndim(self.noise):
            if noise is not None:
                raise ValueError("Give each row's noise to the constructor or to fit, not both.")
            noise = self.noise
        if noise is None:
            return None
        if np.shape(noise) != (n_rows,):
            raise ValueError(
                f"noise needs one variance for each of {n_rows} rows, not shape {np.shape(noise)}."
            )
        known: Array = check_array(
            noise, dtype=float, copy=True, ensure_2d=False, input_name="noise"
        )
        if known.min() < 0:
            raise ValueError(f"noise is a variance, so it cannot be {known.min()}.")
        return known

    def _process(self, outputs: slice, kernel: Kernel, noise: float) -> Process:
        known = self.row_noise_
        known = None if known is None else known / self.y_scale_[outputs][0] ** 2
        Y = np.ascontiguousarray(self.y_train_[:, outputs])
        return Process(self.X_train_, Y, kernel, noise, row_noise=known)

    def _fit_group(self, outputs: slice, centred: bool, on_step: Callable[[float], None]) -> Fitted:
        """Choose the kernel, the noise and the solver for outputs that share them."""
        X, power = self.X_train_, mean_square(self.y_train_[:, outputs])
        kernel = self.kernel or RBF(float(np.sqrt(X.var(axis=0).sum())) or 1.0, power)
        noise = power / 10 if self.optimize or self.row_noise_ is None else power * 1e-12
        noise = float(self.noise) if isinstance(self.noise, Real) else noise
        given = self._process(outputs, kernel, noise)
        choose = SolverChoice(self.solver, self.n_inducing)
        if not self.optimize:
            return Fitted(given, choose(given, learning=False))
        if centred:
            given = replace(given, kernel=through_the_mean(kernel, X))
        return learn_regression(
            given,
            choose,
            per_column=self.per_column,
            kernel_is_given=self.kernel is not None,
            n_restarts=self.n_restarts,
            n_draws=None if self.n_draws == "auto" else int(self.n_draws),
            random=check_random_state(self.random_state),
            on_step=on_step,
        )

    def _fits(self) -> list[Fitted]:
        """What `fit` found, from the attributes that a model file keeps."""
        check_is_fitted(self, "draws_")
        groups = _output_groups(len(self.draws_))
        processes = map(self._process, groups, _several(self.kernel_), _several(self.noise_))
        solvers = (Exact() if rows is None else Inducing(rows) for rows in self.inducing_rows_)
        return list(map(Fitted, processes, solvers, self.draws_))

    def _conditioned(self, fits: list[Fitted]) -> list[Mixture]:
        require_memory(
            sum(len(fit.members()) * fit.solver.cost(fit.process).floats for fit in fits),
            f"Regression of {len(fits):,} outputs on {len(self.X_train_):,} rows",
            "use share_kernel=True, n_draws=0 or solver='inducing'",
        )
        return [Mixture(list(map(fit.solver.posterior, fit.members()))) for fit in fits]

    @cached_property
    def _mixtures(self) -> list[Mixture]:
        """The predictive distribution of each group of outputs."""
        return self._conditioned(self._fits())

    @cached_property
    def _leave_one_out(self) -> tuple[Array, Array]:
        """Each row's residuals and variances given the other rows, in y's units."""
        pairs = [fit.solver.posterior(fit.process).leave_one_out() for fit in self._fits()]
        residuals, variances = map(np.column_stack, zip(*pairs, strict=True))
        return residuals * self.y_scale_, variances * self.y_scale_**2

    @property
    def loo_error_(self) -> Any:
        return self._per_output(np.sqrt(np.mean(self._leave_one_out[0] ** 2, axis=0)))

    @property
    def loo_log_density_(self) -> Any:
        residuals, variances = self._leave_one_out
        densities = -(np.log(2 * np.pi * variances) + residuals**2 / variances) / 2
        return self._per_output(densities.mean(axis=0))

    @cached_property
    def log_marginal_likelihood_(self) -> float:
        return -sum(fit.solver.evidence(fit.process).value for fit in self._fits())

    def _checked(self, X: Any) -> Array:
        check_is_fitted(self, "draws_")
        _refuse_masks(X)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def _per_output(self, values: Array) -> Any:
        return values[..., 0][()] if len(self.y_mean_) == 1 else values

    def _in_y_units(self, means: Sequence[Array]) -> Array:
        return np.asarray(np.hstack(means) * self.y_scale_ + self.y_mean_)

    def _joint(self, X: Array, noisy: bool) -> tuple[Array, Array]:
        floats = (3 + 2 * len(self.y_mean_)) * len(X) ** 2
        require_memory(floats, f"A covariance over {len(X):,} rows", "use return_std")
        means, parts = zip(*(mixture.joint(X, noisy) for mixture in self._mixtures), strict=True)
        return self._in_y_units(means), np.concatenate(parts, axis=2) * self.y_scale_**2

    def predict(
        self, X: Any, return_std: bool = False, return_cov: bool = False, include_noise: bool = True
    ) -> Any:
        """Predict the mean at X and, if asked, the spread round it.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The inputs.
        return_std : bool, default=False
            Whether to give each prediction's standard deviation too.
        return_cov : bool, default=False
            Whether to give the covariance between the predictions instead.
        include_noise : bool, default=True
            Whether the spread is that of a new observation, with σ², or of the function alone.
            A new row's own known noise is never included.

        Returns
        -------
        mean : ndarray of shape (n_samples,) or (n_samples, n_outputs)
            The predictions.
        std : ndarray of shape (n_samples,) or (n_samples, n_outputs)
            Their standard deviations, if `return_std` is set.
        cov : ndarray of shape (n_samples, n_samples) or (n_samples, n_samples, n_outputs)
            Their covariance, if `return_cov` is set.

        Examples
        --------
        >>> import numpy as np
        >>> from lpp_gplvm import GPRegression
        >>> x = np.linspace(0, 10, 50)[:, None]
        >>> model = GPRegression().fit(x, np.sin(x[:, 0]))
        >>> mean, std = model.predict([[5.0], [50.0]], return_std=True)
        >>> float(mean[0].round(2)), bool(std[0] < std[1])
        (-0.96, True)
        """
        if return_std and return_cov:
            raise ValueError("Ask for return_std or return_cov, not both.")
        X = self._checked(X)
        if return_cov:
            return tuple(map(self._per_output, self._joint(X, include_noise)))
        if return_std:
            pairs = (mixture.marginal(X, include_noise) for mixture in self._mixtures)
            means, variances = zip(*pairs, strict=True)
            std = np.sqrt(np.hstack(variances)) * self.y_scale_
            return self._per_output(self._in_y_units(means)), self._per_output(std)
        return self._per_output(self._in_y_units([mixture.mean(X) for mixture in self._mixtures]))

    def sample_y(self, X: Any, n_samples: int = 1, random_state: Any = 0) -> Array:
        """Draw functions without noise, with the mean and covariance of `predict`.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The inputs at which to evaluate them.
        n_samples : int, default=1
            The number of functions.
        random_state : int, RandomState or None, default=0
            Seeds the draw.

        Returns
        -------
        values : ndarray of shape (n_rows, n_samples) or (n_rows, n_outputs, n_samples)
            The functions' values.

        Examples
        --------
        >>> import numpy as np
        >>> from lpp_gplvm import GPRegression
        >>> x = np.linspace(0, 10, 50)[:, None]
        >>> GPRegression().fit(x, np.sin(x[:, 0])).sample_y(x + 10, n_samples=3).shape
        (50, 3)
        """
        X, random = self._checked(X), check_random_state(random_state)
        mean, covariances = self._joint(X, False)
        spectra = (eigh(covariance) for covariance in covariances.T)
        roots = (vectors * np.sqrt(np.maximum(values, 0.0)) for values, vectors in spectra)
        draws = np.stack([matmul(root, random.randn(len(X), n_samples)) for root in roots], axis=1)
        draws += mean[:, :, None]
        return draws[:, 0] if len(self.y_mean_) == 1 else draws


def _refuse_masks(*arrays: Any) -> None:
    if any(map(np.ma.is_masked, arrays)):
        raise ValueError("GP regression takes no masked cells; drop those rows, or fill them.")


def _output_groups(n_groups: int) -> list[slice]:
    """The outputs that share a kernel: all of them, or each alone."""
    return [slice(None)] if n_groups == 1 else [slice(i, i + 1) for i in range(n_groups)]


def _single(values: list[Any]) -> Any:
    """The one group's value itself, or a tuple with each group's."""
    return values[0] if len(values) == 1 else tuple(values)


def _several(value: Any) -> tuple[Any, ...]:
    """The inverse of `_single`."""
    return value if isinstance(value, tuple) else (value,)
