"""The GP-LVM's likelihood, minimised over the coefficients of an encoder and not over the map."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh, solve

from lpp_gplvm.fit.descent import Fitter, narrowed
from lpp_gplvm.gp.arrays import require_memory
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality.neighbors import nearest_neighbors
from lpp_gplvm.predict.encoder import RIDGE, Encoder, centre_rows, gaussian_basis

_WIDTHS = (0.2, 0.4, 0.7, 1.2)  # These are shares of the typical distance between rows.
_TRIAL_ROWS = 300
_TRIAL_STEPS = 40


def fit_encoder(
    start: Process, width: float, fitter: Fitter, steps: int
) -> tuple[Encoder, Process]:
    """Descend from the ridge regression of the start on the basis."""
    Y = start.Y
    centres = Y[centre_rows(len(Y))]
    require_memory(3 * len(Y) * len(centres), "The back constraints", "use fewer rows")
    basis = gaussian_basis(Y, centres, width)
    # Descent on the raw coefficients is badly conditioned, so they are whitened by the kernel.
    values, vectors = eigh(gaussian_basis(centres, centres, width))
    values = np.maximum(values, 0.0) + RIDGE
    whiten = vectors / np.sqrt(values)
    basis = matmul(basis, whiten)
    gram = matmul(basis.T, basis) + RIDGE * np.eye(len(centres))
    coefficients = solve(gram, matmul(basis.T, start.X), assume_a="pos")
    start = replace(narrowed(start), X=matmul(basis, coefficients))
    process = fitter.run(start, steps, basis=basis, coefficients=coefficients)
    return Encoder(centres, width, matmul(whiten, fitter.coefficients)), replace(process, Y=Y)


def best_width(start: Process) -> float:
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
        encoder, process = fit_encoder(trial, width, Fitter("exact"), _TRIAL_STEPS)
        found = nearest_neighbors(process.X, k, encoder(start.Y[held])).indices
        return int(np.sum(found[:, :, None] == wanted[:, None, :]))

    return float(max(widths, key=kept_neighbors))
