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
    """Minimises (D/2) log|K| + ½ tr(K⁻¹YYᵀ) + (ND/2) log 2π over the map, with K = k(X, X) + σ²I.

    Parameters
    ----------
    n_components : int, default=2
        The map's dimensions.
    init : {"pca", "lpp", "graph", "layout", "random"} or array-like, default="pca"
        The start: principal components; LPP's map; principal components diffused along the graph;
        principal components in their true proportions, or Isomap's for a curved sheet; noise; or
        one point for each row.
    max_iter : int or "auto", default="auto"
        The most optimiser steps; "auto" is 500.
    solver : {"auto", "exact", "lattice", "inducing"}, default="auto"
        "auto" takes the one with the lowest predicted cost.
    kernel : Kernel, default=None
        By default RBF, with the lengthscale fixed at 1.
    prior : callable, default=None
        From the map to a cost to add, and its gradient.
    denoise : bool or int, default=False
        Fit the map to this many principal components. True means 50, if there are over 100 columns.
    random_state : int, RandomState or None, default=None
        Seeds the start.
    verbose : bool or "auto", default="auto"
        "auto" reports on long fits only.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map. Equal rows share a point.
    kernel_ : Kernel
        The decoder's kernel, for data centred and at unit variance.
    noise_ : float
        The decoder's noise variance, on that scale.
    log_likelihood_ : float
        log p(Y | map) under the decoder, for the distinct rows on that scale. From the inducing
        solver, or with gaps, it is a lower bound.
    solver_ : str
        The solver that gave `log_likelihood_`.
    objective_ : float
        The value at which descent stopped, priors included.
    n_iter_ : int
        The number of steps taken.
    converged_ : bool
        False if the steps ran out first, which also gives a `ConvergenceWarning`.
    history_ : dict of ndarray
        "seconds", "stage", "objective" and "neg_log_likelihood" after each step. The last two
        change meaning from stage to stage, and a stage without the likelihood has NaN for it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> GPLVM().fit_transform(load_iris().data).shape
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
