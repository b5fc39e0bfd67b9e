"""The GP-LVM with kernel back constraints (Lawrence and Quiñonero-Candela, 2006)."""

import time
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import eigh, solve
from sklearn.utils._param_validation import Interval, StrOptions

from lpp_gplvm.gp.arrays import Array, blocks, require_memory, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.neighbors import nearest_neighbors
from lpp_gplvm.models.fitting import Fitter, narrowed
from lpp_gplvm.models.latent import LatentModel
from lpp_gplvm.models.training import Training

_MOST_CENTRES = 2000
_WIDTHS = (0.2, 0.4, 0.7, 1.2)  # In root-mean-square distances between rows.
_RIDGE = 0.01
_TRIAL_ROWS = 300
_TRIAL_STEPS = 40


def _basis(Y: Array, centres: Array, width: float) -> Array:
    """exp(−‖y − c‖²/2w²), through one matrix product since the rows may be wide."""
    squares = row_dots(Y, Y)[:, None] + row_dots(centres, centres) - 2 * matmul(Y, centres.T)
    return np.asarray(np.exp(-np.clip(squares / (2 * width**2), 0.0, 60.0)))


@dataclass(frozen=True, eq=False)
class Encoder:
    """x = Σⱼ aⱼ exp(−‖y − cⱼ‖²/2w²)."""

    centres: Array
    width: float
    coefficients: Array

    def __call__(self, Y: Array) -> Array:
        parts = (_basis(Y[block], self.centres, self.width) for block in blocks(len(Y), 2048))
        return np.concatenate([matmul(basis, self.coefficients) for basis in parts])


def _fit_encoder(
    start: Process, width: float, fitter: Fitter, steps: int
) -> tuple[Encoder, Process]:
    """Descend from the ridge regression of the start on the basis."""
    Y = start.Y
    centres = Y[np.sort(np.random.default_rng(0).permutation(len(Y))[:_MOST_CENTRES])]
    require_memory(3 * len(Y) * len(centres), "The back constraints", "use fewer rows")
    basis = _basis(Y, centres, width)
    # Descent on the raw coefficients is badly conditioned; this is steepest in the kernel's norm.
    values, vectors = eigh(_basis(centres, centres, width))
    values = np.maximum(values, 0.0) + _RIDGE
    whiten = vectors / np.sqrt(values)
    basis = matmul(basis, whiten)
    gram = matmul(basis.T, basis) + _RIDGE * np.eye(len(centres))
    coefficients = solve(gram, matmul(basis.T, start.X), assume_a="pos")
    start = replace(narrowed(start), X=matmul(basis, coefficients))
    process = fitter.run(start, steps, basis=basis, coefficients=coefficients)
    return Encoder(centres, width, matmul(whiten, fitter.coefficients)), replace(process, Y=Y)


def _best_width(start: Process) -> float:
    """The width at which short trial fits best keep the neighbours of rows that they left out."""
    order = np.random.default_rng(0).permutation(len(start.Y))[: _TRIAL_ROWS * 5 // 4]
    held, kept = np.split(order, [len(order) // 5])
    widths = [share * np.sqrt(2 * start.Y.shape[1]) for share in _WIDTHS]
    if len(held) < 2:
        return float(widths[len(widths) // 2])
    trial = replace(start, X=start.X[kept], Y=start.Y[kept])
    k = min(10, len(kept) // 2)
    wanted = nearest_neighbors(trial.Y, k, start.Y[held]).indices

    def kept_neighbors(width: float) -> int:
        encoder, process = _fit_encoder(trial, width, Fitter("exact"), _TRIAL_STEPS)
        found = nearest_neighbors(process.X, k, encoder(start.Y[held])).indices
        return int(np.sum(found[:, :, None] == wanted[:, None, :]))

    return float(max(widths, key=kept_neighbors))


class BackConstrainedGPLVM(LatentModel):
    """A GP-LVM whose points are a smooth function of their rows, which `transform` evaluates.

    Parameters
    ----------
    width : the width of that function's Gaussian kernel, in the data's units. "auto" tries four on
        a sample of the rows, without labels.
    n_components, init, max_iter, solver, kernel, random_state, verbose : as for `GPLVM`.

    Attributes
    ----------
    width_ : the width used.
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
        width = _best_width(start) if self.width == "auto" else float(self.width) / training.scale
        fitter.started = time.perf_counter()  # The history times the fit, not the search.
        self.encoder_, process = _fit_encoder(start, width, fitter, steps)
        return process

    def _place(self, rows: Array) -> Array:
        return self.encoder_(self.scaling_.forward(rows))
