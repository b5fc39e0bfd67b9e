"""The locality-preserving GP-LVM."""

from numbers import Integral, Real
from typing import Any, ClassVar

from sklearn.utils._param_validation import Interval, StrOptions

from lpp_gplvm.fit import objectives
from lpp_gplvm.fit.descent import Fitter
from lpp_gplvm.fit.training import START_NAMES, Training
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.metric import METRICS
from lpp_gplvm.locality.priors import Prior
from lpp_gplvm.models.ingestion import Settings
from lpp_gplvm.models.latent import IncompleteDataModel, LatentModel
from lpp_gplvm.models.timed import TimeMixin
from lpp_gplvm.predict.placement import PLACEMENTS

# What "auto" means in the paper's model and in our default.
_PAPER = Settings("lpp", True, objectives.PAPER_NEIGHBORS, "lpp-prior")
_DEFAULT = Settings("layout", n_neighbors=objectives.DEFAULT_NEIGHBORS, placement="neighbors")


class LPPGPLVM(TimeMixin, IncompleteDataModel):
    """A GP-LVM whose prior keeps rows that are neighbours in the data close on the map.

    It places new rows, decodes places to rows and fills gaps, all with error bars. NaN in the data
    means a missing value. docs/method.md gives the objectives.

    Parameters
    ----------
    n_components : int, default=2
        The number of the map's dimensions.
    prior : {"robust", "ratio"} or callable, default="robust"
        "robust" is our default model. "ratio" is the paper's model, as we reconstruct it from Wang
        et al. (2010). A function that takes the map, and returns a cost and its gradient, replaces
        the prior in the paper's model.
    prior_weight : float, default=1.0
        A multiple of the prior's usual weight. At 0 only the likelihood counts, and at the most,
        10⁶, hardly anything but the prior.
    n_neighbors : int or "auto", default="auto"
        The number of each row's neighbours in the graph. "auto" is 40, or 7 for the paper's model.
    metric : {"auto", "euclidean", "cosine", "correlation", "manhattan"}, default="auto"
        The distance by which training rows and new rows find their neighbours. "auto" is Euclidean
        or, with a `graph`, the metric that agrees best with it.
    graph : array-like or sparse matrix of shape (n_samples, n_samples), default=None
        Non-negative edge weights, to use in place of the graph of neighbours.
    counts : bool, default=False
        Whether the rows are raw counts. Each is then scaled to the training rows' median total, and
        becomes log(1 + y). Decoded rows are in those units.
    column_scales : array-like of shape (n_features,), default=None
        What to divide each column by, if their units differ. Answers are in the data's own units.
    init : {"auto", "pca", "lpp", "graph", "layout", "random"} or array-like, default="auto"
        The map to start from. An array of shape (n_samples, n_components) should have a spread of
        about 1. "auto" is "layout", or "lpp" for the paper's model.
        `GPLVM` describes the named starts.
    denoise : bool, int or "auto", default="auto"
        Fit the map to this many principal components. True means 50, if there are over 100 columns.
        "auto" is True for the paper's model and for counts, unless the metric is Manhattan.
    placement : {"auto", "neighbors", "lpp-prior", "likelihood", "projection"}, default="auto"
        How `transform` places a new row. It may be changed after the fit.

        - "neighbors": by the likelihood, with a prior that draws it to its neighbours' points.
        - "lpp-prior": by the likelihood, with a prior round LPP's projection. It is the paper's
          rule.
        - "likelihood": by the likelihood alone.
        - "projection": at LPP's projection.
        - "auto": "neighbors", or "lpp-prior" for the paper's model; "likelihood" at
          `prior_weight=0`.
    max_iter : int or "auto", default="auto"
        The most steps that the optimiser may take; "auto" is 500.
    solver : {"auto", "exact", "lattice", "inducing"}, default="auto"
        How to compute the GP. "auto" takes the solver with the lowest predicted cost.
    kernel : Kernel, default=None
        A kernel from `lpp_gplvm.gp.kernels`. None is an RBF kernel whose lengthscale is fixed at 1.
        The default model learns the lengthscale too.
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
        The metric that was used.
    graph_agreement_ : float or None
        With a `graph`, the share of the metric's nearest neighbours that the graph has too.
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
    atlas_, digests_ : object
        What the model places and decodes from. These are internal too.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lpp_gplvm import LPPGPLVM
    >>> Y = load_iris().data
    >>> model = LPPGPLVM(random_state=0).fit(Y)
    >>> model.inverse_transform(model.transform([[5.9, 2.9, 4.1, 1.2]])).round()
    array([[6., 3., 4., 1.]])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **LatentModel._parameter_constraints,
        "prior": [StrOptions({"robust", "ratio"}), callable],
        "prior_weight": [Interval(Real, 0, 1e6, closed="both")],
        "n_neighbors": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "metric": [StrOptions({"auto", *METRICS})],
        "counts": ["boolean"],
        "graph": ["array-like", "sparse matrix", None],
        "column_scales": ["array-like", None],
        "init": [StrOptions({"auto", *START_NAMES}), "array-like"],
        "denoise": ["boolean", Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "placement": [StrOptions({"auto", *PLACEMENTS})],
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        prior: str | Prior = "robust",
        prior_weight: float = 1.0,
        n_neighbors: int | str = "auto",
        metric: str = "auto",
        graph: Any = None,
        counts: bool = False,
        column_scales: Any = None,
        init: Any = "auto",
        denoise: bool | int | str = "auto",
        placement: str = "auto",
        max_iter: int | str = "auto",
        solver: str = "auto",
        kernel: Kernel | None = None,
        random_state: Any = None,
        verbose: bool | str = "auto",
    ) -> None:
        self.n_components, self.prior, self.prior_weight = n_components, prior, prior_weight
        self.n_neighbors, self.graph, self.init, self.denoise = n_neighbors, graph, init, denoise
        self.metric, self.counts = metric, counts
        self.column_scales, self.placement = column_scales, placement
        self.max_iter, self.solver, self.kernel = max_iter, solver, kernel
        self.random_state, self.verbose = random_state, verbose

    def _settings(self) -> Settings:
        given = {name: getattr(self, name) for name in Settings._fields}
        chosen = {k: v for k, v in given.items() if not (isinstance(v, str) and v == "auto")}
        automatic = _DEFAULT if self.prior == "robust" else _PAPER
        wants_denoising = (automatic.denoise or self.counts) and self.metric != "manhattan"
        automatic = automatic._replace(denoise=bool(wants_denoising))
        if self.prior_weight == 0:
            automatic = automatic._replace(placement="likelihood")
        return automatic._replace(**chosen)

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        if callable(self.prior):
            prior = training.adapted(self.prior, self.prior_weight)
            return objectives.fit_gplvm(training, start, fitter, steps, [prior])
        fit = objectives.fit_default if self.prior == "robust" else objectives.fit_paper
        return fit(training, start, fitter, steps, self.prior_weight)
