"""The GP-LVM with kernel back constraints (Lawrence and Quiñonero-Candela, 2006)."""

import time
from numbers import Real
from typing import Any, ClassVar

from sklearn.utils._param_validation import Interval, StrOptions

from lpp_gplvm.fit.back_constraints import best_width, fit_encoder
from lpp_gplvm.fit.descent import Fitter
from lpp_gplvm.fit.training import Training
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.models.latent import LatentModel
from lpp_gplvm.predict.encoder import Encoder


class BackConstrainedGPLVM(LatentModel):
    """A GP-LVM whose points are a smooth function of their rows.

    The function is a kernel regression (Lawrence and Quiñonero-Candela, 2006), so similar rows get
    nearby points, and `transform` only has to evaluate it. The data may have no missing values.

    Parameters
    ----------
    n_components : int, default=2
        The number of the map's dimensions.
    width : float or "auto", default="auto"
        The width of that function's Gaussian kernel, in the data's units. "auto" tries four widths
        on a sample, and takes the one that best keeps the neighbours of rows that were left out.
    init : {"pca", "lpp", "graph", "layout", "random"} or array-like, default="pca"
        The map to start from. An array of shape (n_samples, n_components) should have a spread of
        about 1. `GPLVM` describes the named starts.
    max_iter : int or "auto", default="auto"
        The most steps that the optimiser may take; "auto" is 500.
    solver : {"auto", "exact", "lattice", "inducing"}, default="auto"
        How to compute the GP. "auto" takes the solver with the lowest predicted cost.
    kernel : Kernel, default=None
        A kernel from `lpp_gplvm.gp.kernels`. None is an RBF kernel whose lengthscale is fixed at 1.
    random_state : int, RandomState or None, default=None
        Seeds the start. Give an int for the same map in each run.
    verbose : bool or "auto", default="auto"
        Whether to show progress. "auto" does so once a fit has taken a few seconds.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map: one point for each training row. Equal rows share a point.
    width_ : float
        The width that was used.
    kernel_ : Kernel
        The decoder's kernel, for data that is centred and has unit variance.
    noise_ : float
        The decoder's noise variance, on that scale.
    log_likelihood_ : float
        log p(Y | map) under the decoder, for the distinct rows on that scale. With the inducing
        solver, or with gaps, it is a lower bound.
    solver_ : str
        The solver that gave `log_likelihood_`.
    metric_ : str
        Always "euclidean". Only `LPPGPLVM` has a choice.
    objective_ : float
        The value at which the optimiser stopped, with the priors' costs.
    n_iter_ : int
        The number of steps taken.
    converged_ : bool
        False if the steps ran out first, which also gives a `ConvergenceWarning`.
    history_ : dict of ndarray
        "seconds", "stage", "objective" and "neg_log_likelihood" after each step. The last two
        change their meaning from stage to stage, and the last is NaN in a stage without the
        likelihood.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if `fit` was given a DataFrame whose names are all strings.
    preparation_, scaling_, support_, timeline_ : object
        What the fit learned about the rows. These are internal, and may change between releases.
    atlas_, digests_, encoder_, graph_agreement_ : object
        What the model places and decodes from. These are internal too.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lpp_gplvm import BackConstrainedGPLVM
    >>> Y = load_iris().data
    >>> model = BackConstrainedGPLVM(width=2.0).fit(Y[::2])
    >>> model.transform(Y[1::2]).shape
    (75, 2)
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **LatentModel._parameter_constraints,
        "width": [Interval(Real, 0, None, closed="neither"), StrOptions({"auto"})],
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        width: float | str = "auto",
        init: Any = "pca",
        max_iter: int | str = "auto",
        solver: str = "auto",
        kernel: Kernel | None = None,
        random_state: Any = None,
        verbose: bool | str = "auto",
    ) -> None:
        self.n_components, self.width, self.init = n_components, width, init
        self.max_iter, self.solver, self.kernel = max_iter, solver, kernel
        self.random_state, self.verbose = random_state, verbose

    @property
    def width_(self) -> float:
        return self.encoder_.width * self.scaling_.scale

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        width = best_width(start) if self.width == "auto" else float(self.width) / training.scale
        fitter.started = time.perf_counter()  # The history leaves out the search for a width.
        self.encoder_, process = fit_encoder(start, width, fitter, steps)
        return process

    def _placement_rule(self) -> Encoder:
        return self.encoder_
