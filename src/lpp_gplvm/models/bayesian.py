"""The Bayesian GP-LVM (Titsias and Lawrence, 2010)."""

from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from lpp_gplvm.fit.bayesian import fit_bayesian
from lpp_gplvm.fit.descent import Fitter
from lpp_gplvm.fit.objectives import PAPER_NEIGHBORS, PAPER_WEIGHT
from lpp_gplvm.fit.training import START_NAMES, Training
from lpp_gplvm.gp.arrays import Array, require_memory
from lpp_gplvm.gp.kernels import RBF
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.priors import RatioPrior
from lpp_gplvm.models.ingestion import Settings
from lpp_gplvm.models.latent import IncompleteDataModel, LatentModel

# A dimension that is off gets this lengthscale, since a kernel takes no infinite one.
_LONGEST_LENGTHSCALE = 1e12


class BayesianGPLVM(IncompleteDataModel):
    """A GP-LVM with a Gaussian posterior for each point, which picks its own dimension.

    It maximises a lower bound on log p(Y), in which the map is integrated out under the prior
    N(0, I) (Titsias and Lawrence, 2010). The RBF kernel has a lengthscale for each dimension, and
    switches off those that the data do not need. A step costs n_samples · n_inducing². NaN in the
    data means a missing value.

    Parameters
    ----------
    n_components : int, default=2
        The most dimensions that the map may use.
    n_inducing : int, default=50
        The number of inducing points. More of them can follow a more curved surface.
    prior : {"normal", "locality"}, default="normal"
        "locality" adds LPP's objective on the posterior means, which keeps neighbours together.
    prior_weight : float, default=1.0
        A multiple of the locality prior's usual weight.
    n_neighbors : int, default=7
        The number of each row's neighbours in the locality prior's graph.
    column_scales : array-like of shape (n_features,), default=None
        What to divide each column by, if their units differ. Answers are in the data's own units.
    init : {"auto", "pca", "lpp", "graph", "layout", "random"} or array-like, default="auto"
        The map to start from. An array of shape (n_samples, n_components) should have a spread of
        about 1. "auto" tries several starts on up to 1000 rows, and keeps the one with the best
        bound. `GPLVM` describes the named starts.
    max_iter : int, default=1500
        The most steps that the optimiser may take, including those of the trial starts.
    solver : {"auto", "exact", "lattice", "inducing"}, default="auto"
        The solver that decodes and places; it plays no part in the bound. "auto" takes the one with
        the lowest predicted cost.
    random_state : int, RandomState or None, default=None
        Seeds the start, and the choice of rows for the trial starts.
    verbose : bool or "auto", default="auto"
        Whether to show progress. "auto" does so once a fit has taken a few seconds.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The posterior means, with the most relevant dimension first. A dimension that is off has 0.
    embedding_std_ : ndarray of shape (n_samples, n_components)
        The posterior standard deviations. A dimension that is off has the prior's, which is 1.
    relevance_ : ndarray of shape (n_components,)
        1/lengthscale² for each dimension, in falling order. A dimension that is off has 0.
    lower_bound_ : float
        The bound on log p(Y), for the distinct rows, centred and at unit variance. It leaves out
        the locality prior's cost.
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
    >>> import numpy as np
    >>> from lpp_gplvm import BayesianGPLVM
    >>> t = np.linspace(0, 9, 100)
    >>> helix = np.column_stack([np.cos(t), np.sin(t), t / 3])
    >>> helix += np.random.default_rng(0).normal(0, 0.02, helix.shape)
    >>> BayesianGPLVM(3, n_inducing=20, random_state=0).fit(helix).relevance_ > 0
    array([ True, False, False])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **LatentModel._parameter_constraints,
        "n_inducing": [Interval(Integral, 1, None, closed="left")],
        "prior": [StrOptions({"normal", "locality"})],
        "prior_weight": [Interval(Real, 0, 1e6, closed="both")],
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "column_scales": ["array-like", None],
        "init": [StrOptions({"auto", *START_NAMES}), "array-like"],
        "max_iter": [Interval(Integral, 0, None, closed="left")],
    }
    kernel = None  # It is no parameter, since the bound is worked out for the RBF kernel only.

    def __init__(
        self,
        n_components: int = 2,
        *,
        n_inducing: int = 50,
        prior: str = "normal",
        prior_weight: float = 1.0,
        n_neighbors: int = PAPER_NEIGHBORS,
        column_scales: Any = None,
        init: Any = "auto",
        max_iter: int = 1500,
        solver: str = "auto",
        random_state: Any = None,
        verbose: bool | str = "auto",
    ) -> None:
        self.n_components, self.n_inducing = n_components, n_inducing
        self.prior, self.prior_weight, self.n_neighbors = prior, prior_weight, n_neighbors
        self.column_scales, self.init, self.max_iter = column_scales, init, max_iter
        self.solver, self.random_state, self.verbose = solver, random_state, verbose

    def _tries_starts(self) -> bool:
        return isinstance(self.init, str) and self.init == "auto"

    def _settings(self) -> Settings:
        init = "layout" if self._tries_starts() else self.init
        return Settings(init, n_neighbors=self.n_neighbors, column_scales=self.column_scales)

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        (N, q), M = start.X.shape, min(int(self.n_inducing), len(start.X))
        floats = 3 * N * M + 40 * N * q + (8 * q + 40) * M * M
        require_memory(floats, f"A fit with {M:,} inducing points", "lower n_inducing")
        priors = []
        if self.prior == "locality":
            weight = self.prior_weight * PAPER_WEIGHT * start.D
            priors.append(RatioPrior(training.heat_graph, weight))
        belief = fit_bayesian(training, start, fitter, steps, M, self._tries_starts(), priors)
        misfit, order = belief.misfit(), np.argsort(-belief.relevance, kind="stable")

        def in_all_dimensions(values: Array, off: float) -> Array:
            """The values in order of relevance, then `off` for each dimension that was dropped."""
            whole = np.full((*values.shape[:-1], q), off)
            whole[..., : len(order)] = values[..., order]
            return whole

        self.lower_bound_ = -misfit.value - belief.divergence()
        self.relevance_ = in_all_dimensions(belief.relevance, 0.0)
        self.embedding_std_ = np.sqrt(in_all_dimensions(belief.variances, 1.0))[training.slots]
        lengthscales = np.maximum(self.relevance_, _LONGEST_LENGTHSCALE**-2) ** -0.5
        return Process(
            X=in_all_dimensions(belief.means, 0.0),
            Y=start.Y if training.gaps is None else belief.Y,
            kernel=RBF(lengthscales, belief.ratio * misfit.noise),
            noise=misfit.noise,
        )
