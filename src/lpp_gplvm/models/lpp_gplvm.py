"""The locality-preserving GP-LVM."""

from numbers import Integral, Real
from typing import Any, ClassVar

from sklearn.utils._param_validation import Interval, StrOptions

from lpp_gplvm.fit import objectives
from lpp_gplvm.fit.descent import Fitter
from lpp_gplvm.fit.training import START_NAMES, Training
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.priors import Prior
from lpp_gplvm.models.latent import IncompleteDataModel, LatentModel, Settings
from lpp_gplvm.predict.placement import PLACEMENTS

_PAPER = Settings("lpp", True, objectives.PAPER_NEIGHBORS, "lpp-prior")
_DEFAULT = Settings("layout", n_neighbors=objectives.DEFAULT_NEIGHBORS, placement="neighbors")


class LPPGPLVM(IncompleteDataModel):
    """A GP-LVM whose prior keeps neighbours in the data close on the map.

    Parameters
    ----------
    n_components : the map's dimensions.
    prior : "robust" (our extension), "ratio" (the reconstruction of Wang et al., 2010), or a
        function from the map to a cost and its gradient. It decides what each "auto" means.
    prior_weight : a multiple of the prior's default weight.
    n_neighbors : neighbours per row in the graph.
    graph : a square matrix of non-negative edge weights, to use instead of that graph.
    column_scales : what to divide each column by, if their units differ. Answers keep the units.
    init : "pca", "lpp", "graph", "random", or an array with one point per row.
    denoise : True or a number of principal axes, to fit the map to a projection of the data.
    placement : a new row's prior in `transform`: "neighbors", "lpp-prior" (the paper's rule) or
        none ("likelihood"); "projection" returns LPP's aligned projection itself.
    max_iter : the most optimiser steps, over all stages.
    solver : "auto", "exact", "lattice" or "inducing".
    kernel : a `Kernel`; the default is RBF.
    random_state : seeds the start.
    verbose : "auto" reports on long fits only.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **LatentModel._parameter_constraints,
        "prior": [StrOptions({"robust", "ratio"}), callable],
        "prior_weight": [Interval(Real, 0, 1e6, closed="both")],
        "n_neighbors": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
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
        graph: Any = None,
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
        self.column_scales, self.placement = column_scales, placement
        self.max_iter, self.solver, self.kernel = max_iter, solver, kernel
        self.random_state, self.verbose = random_state, verbose

    def _settings(self) -> Settings:
        given = {name: getattr(self, name) for name in Settings._fields}
        chosen = {k: v for k, v in given.items() if not (isinstance(v, str) and v == "auto")}
        automatic = _DEFAULT if self.prior == "robust" else _PAPER
        if self.prior_weight == 0:
            automatic = automatic._replace(placement="likelihood")
        return automatic._replace(**chosen)

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        if callable(self.prior):
            prior = training.adapted(self.prior, self.prior_weight)
            return objectives.fit_gplvm(training, start, fitter, steps, [prior])
        fit = objectives.fit_default if self.prior == "robust" else objectives.fit_paper
        return fit(training, start, fitter, steps, self.prior_weight)
