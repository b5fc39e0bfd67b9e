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
    """A GP-LVM whose points are a smooth function of their rows, which `transform` evaluates.

    Parameters
    ----------
    n_components, init, max_iter, solver, kernel, random_state, verbose
        As for `GPLVM`.
    width : float or "auto", default="auto"
        The width of that function's Gaussian kernel, in the data's units. "auto" tries four on a
        sample of the rows, without labels.

    Attributes
    ----------
    width_ : float
        The width used. The other attributes are those of `GPLVM`.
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
        self.n_components, self.width, self.init, self.max_iter = (
            n_components,
            width,
            init,
            max_iter,
        )
        self.solver, self.kernel = solver, kernel
        self.random_state, self.verbose = random_state, verbose

    @property
    def width_(self) -> float:
        return self.encoder_.width * self.scaling_.scale

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        width = best_width(start) if self.width == "auto" else float(self.width) / training.scale
        fitter.started = time.perf_counter()  # The history times the fit, not the search.
        self.encoder_, process = fit_encoder(start, width, fitter, steps)
        return process

    def _placement_rule(self) -> Encoder:
        return self.encoder_
