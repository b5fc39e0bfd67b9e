"""The plain GP-LVM (Lawrence, 2005)."""

from numbers import Integral
from typing import Any, ClassVar

from sklearn.utils._param_validation import Interval

from lpp_gplvm.fit.descent import Fitter
from lpp_gplvm.fit.objectives import fit_gplvm
from lpp_gplvm.fit.training import Training
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.priors import Prior
from lpp_gplvm.models.ingestion import Settings
from lpp_gplvm.models.latent import IncompleteDataModel, LatentModel
from lpp_gplvm.models.timed import TimeMixin


class GPLVM(TimeMixin, IncompleteDataModel):
    """The plain Gaussian process latent variable model (Lawrence, 2005).

    It finds the map X from which a GP best explains the rows Y, by minimising

        (D/2) log|K| + ½ tr(K⁻¹YYᵀ) + (ND/2) log 2π,    K = k(X, X) + σ²I.

    Nothing keeps neighbours together, so the map may tear; `LPPGPLVM` prevents that. NaN in the
    data means a missing value.

    Parameters
    ----------
    n_components : int, default=2
        The number of the map's dimensions.
    init : {"pca", "lpp", "graph", "layout", "random"} or array-like, default="pca"
        The map to start from. An array of shape (n_samples, n_components) should have a spread of
        about 1.

        - "pca": the principal components, each with unit variance.
        - "lpp": the map of `LPP`.
        - "graph": the principal components, diffused along the graph of neighbours.
        - "layout": the principal components in their true proportions or, for a curved sheet,
          Isomap's map.
        - "random": noise.
    max_iter : int or "auto", default="auto"
        The most steps that the optimiser may take; "auto" is 500.
    solver : {"auto", "exact", "lattice", "inducing"}, default="auto"
        How to compute the GP. "auto" takes the solver with the lowest predicted cost.
    kernel : Kernel, default=None
        A kernel from `lpp_gplvm.gp.kernels`. None is an RBF kernel whose lengthscale is fixed at 1.
    prior : callable, default=None
        A function that takes the map, and returns a cost to add and its gradient in the map.
    denoise : bool or int, default=False
        Fit the map to this many principal components. True means 50, if there are over 100 columns.
    random_state : int, RandomState or None, default=None
        Seeds the start. Give an int for the same map in each run.
    verbose : bool or "auto", default="auto"
        Whether to show progress. "auto" does so once a fit has taken a few seconds.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map: one point for each training row. Equal rows share a point.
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
    atlas_, digests_, graph_agreement_ : object
        What the model places and decodes from. These are internal too.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lpp_gplvm import GPLVM
    >>> Y = load_iris().data
    >>> GPLVM().fit_transform(Y).shape
    (150, 2)
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **LatentModel._parameter_constraints,
        "prior": [callable, None],
        "denoise": ["boolean", Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        init: Any = "pca",
        max_iter: int | str = "auto",
        solver: str = "auto",
        kernel: Kernel | None = None,
        prior: Prior | None = None,
        denoise: bool | int = False,
        random_state: Any = None,
        verbose: bool | str = "auto",
    ) -> None:
        self.n_components, self.init, self.max_iter = n_components, init, max_iter
        self.solver, self.kernel, self.prior, self.denoise = solver, kernel, prior, denoise
        self.random_state, self.verbose = random_state, verbose

    def _settings(self) -> Settings:
        return Settings(self.init, denoise=self.denoise)

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        priors = [] if self.prior is None else [training.adapted(self.prior)]
        return fit_gplvm(training, start, fitter, steps, priors)
