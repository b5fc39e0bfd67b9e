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

_PAPER = Settings("lpp", True, objectives.PAPER_NEIGHBORS, "lpp-prior")
_DEFAULT = Settings("layout", n_neighbors=objectives.DEFAULT_NEIGHBORS, placement="neighbors")


class LPPGPLVM(TimeMixin, IncompleteDataModel):
    """A GP-LVM whose prior keeps neighbours in the data close on the map.

    Parameters
    ----------
    n_components : int, default=2
        The map's dimensions.
    prior : {"robust", "ratio"} or callable, default="robust"
        "robust" is our default model, and "ratio" our reconstruction of that of Wang et al. (2010).
        A function from the map to a cost and its gradient takes the paper's prior's place.
    prior_weight : float, default=1.0
        A multiple of the prior's usual weight. 0 leaves the likelihood alone, and 10⁶ the prior.
    n_neighbors : int or "auto", default="auto"
        Neighbours a row in the graph; "auto" is 40, or 7 for the paper's model.
    metric : {"auto", "euclidean", "cosine", "correlation", "manhattan"}, default="auto"
        What makes rows near, in the fit and for new rows. "auto" is Euclidean or, with a `graph`,
        the one that agrees with it best.
    graph : array-like or sparse matrix of shape (n_samples, n_samples), default=None
        Non-negative edge weights, to use in place of the neighbours.
    counts : bool, default=False
        Whether to scale each row to the training rows' median total, and take log(1 + y). Decoded
        rows are in those units.
    column_scales : array-like of shape (n_features,), default=None
        What to divide each column by, if their units differ. Answers keep the units.
    init : str or array-like, default="auto"
        As for `GPLVM`; "auto" is "layout", or "lpp" for the paper's model.
    denoise : bool, int or "auto", default="auto"
        As for `GPLVM`; "auto" is True for the paper's model and for counts, unless the metric is
        Manhattan.
    placement : {"auto", "neighbors", "lpp-prior", "likelihood", "projection"}, default="auto"
        A new row's prior: its neighbours' places, LPP's projection (the paper's rule), or none.
        "projection" returns that projection itself. "auto" follows the prior.
    max_iter, solver, kernel, random_state, verbose
        As for `GPLVM`. The default model learns the kernel's lengthscale too.

    Attributes
    ----------
    metric_ : str
        The metric used. The other attributes are those of `GPLVM`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> model = LPPGPLVM(random_state=0).fit(load_iris().data)
    >>> model.inverse_transform(model.transform([[5.0, 3.3, 1.5, 0.3]])).round()
    array([[5., 3., 1., 0.]])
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
