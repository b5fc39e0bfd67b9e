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

_LONGEST_LENGTHSCALE = 1e12  # A kernel takes no infinite one.


class BayesianGPLVM(IncompleteDataModel):
    """A GP-LVM with a Gaussian posterior for each point, which picks its own dimension.

    It maximises a lower bound on log p(Y), with the map integrated out under the prior N(0, I).
    The RBF kernel has one lengthscale a dimension. A step costs N · n_inducing².

    Parameters
    ----------
    n_components : int, default=2
        The most dimensions that the map may use.
    n_inducing : int, default=50
        The number of inducing points. More can follow a more curved surface.
    prior : {"normal", "locality"}, default="normal"
        "locality" adds LPP's objective on the posterior means, which keeps neighbours together.
    prior_weight : float, default=1.0
        A multiple of the locality prior's default weight.
    n_neighbors : int, default=7
        Neighbours per row in the locality prior's graph.
    column_scales : array-like of shape (n_features,), default=None
        What to divide each column by, if their units differ. Answers keep the units.
    init : "auto", a start that `GPLVM` names, or array-like, default="auto"
        "auto" tries several starts on up to 1000 rows, and keeps the one with the best bound.
    max_iter : int, default=1500
        The most optimiser steps, those of the trials included.
    solver : {"auto", "exact", "lattice", "inducing"}, default="auto"
        The solver that decodes and places. It plays no part in the bound.
    random_state : int, RandomState or None, default=None
        Seeds the start, and draws the rows for the trials.
    verbose : bool or "auto", default="auto"
        "auto" reports on long fits only.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The posterior means, with the most relevant dimension first; 0 in a dimension that is off.
    embedding_std_ : ndarray of shape (n_samples, n_components)
        The posterior standard deviations; 1, as in the prior, in a dimension that is off.
    relevance_ : ndarray of shape (n_components,)
        1/lengthscale² for each dimension, in falling order; 0 for one that is off.
    lower_bound_ : float
        The bound on log p(Y), for the distinct rows centred and at unit variance. The locality
        prior's cost is in `objective_` only. The other attributes are those of `GPLVM`.

    Examples
    --------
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
    kernel = None  # The closed forms are those of the RBF kernel.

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

    def _searches(self) -> bool:
        return isinstance(self.init, str) and self.init == "auto"

    def _settings(self) -> Settings:
        init = "layout" if self._searches() else self.init
        return Settings(init, n_neighbors=self.n_neighbors, column_scales=self.column_scales)

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        (N, q), M = start.X.shape, min(int(self.n_inducing), len(start.X))
        floats = 3 * N * M + 40 * N * q + (8 * q + 40) * M * M
        require_memory(floats, f"A fit with {M:,} inducing points", "lower n_inducing")
        priors = []
        if self.prior == "locality":
            weight = self.prior_weight * PAPER_WEIGHT * start.D
            priors.append(RatioPrior(training.heat_graph, weight))
        belief = fit_bayesian(training, start, fitter, steps, M, self._searches(), priors)
        misfit, order = belief.misfit(), np.argsort(-belief.relevance, kind="stable")

        def in_all_dimensions(values: Array, off: float) -> Array:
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
