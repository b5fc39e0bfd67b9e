"""The plain GP-LVM (Lawrence, 2005)."""

from numbers import Integral
from typing import Any, ClassVar

from sklearn.utils._param_validation import Interval

from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.priors import Prior
from lpp_gplvm.models.fitting import Fitter
from lpp_gplvm.models.latent import IncompleteDataModel, LatentModel, Settings
from lpp_gplvm.models.training import Training


class GPLVM(IncompleteDataModel):
    """Minimises (D/2) log|K| + ½ tr(K⁻¹YYᵀ) + (ND/2) log 2π over the map, with K = k(X, X) + σ²I.

    Parameters
    ----------
    n_components : the map's dimensions.
    init : "pca", "lpp", "graph", "random", or an array with one point per row.
    max_iter : the most optimiser steps; "auto" is 300.
    solver : "auto", "exact", "lattice" or "inducing".
    kernel : a `Kernel`; the default is RBF with the lengthscale fixed at 1.
    prior : a function from the map to a cost to add, and its gradient.
    denoise : True or a number of principal axes, to fit the map to a projection of the data.
    random_state : seeds the start.
    verbose : "auto" reports on long fits only.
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
        return self._descend_likelihood(training, start, fitter, steps, priors)
