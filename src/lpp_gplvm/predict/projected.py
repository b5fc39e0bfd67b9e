"""The paper's guess at a new row's place: LPP's projection, taken onto the map."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lstsq

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.locality.graph import Graph, heat_weights
from lpp_gplvm.locality.projection import locality_preserving_projection
from lpp_gplvm.predict.atlas import Atlas

_FOLDS = 5
_WIDTHS = (5, 10, 20, 40, 80)  # These numbers of principal components are tried before LPP.


class Projected(NamedTuple):
    """x̂ = y·linear + offset, which misses the place of a new row by τ² an axis."""

    linear: Array
    offset: Array
    variance: float

    def __call__(self, Y: Array) -> Array:
        return matmul(Y, self.linear) + self.offset


def _aligned(scores: Array, W: Graph, X: Array, rows: Indices) -> Projected:
    """LPP on some rows, followed by their affine least-squares fit to the map."""
    lpp = locality_preserving_projection(scores[rows], W[rows][:, rows], X.shape[1])
    affine = lstsq(np.column_stack([lpp(scores[rows]), np.ones(len(rows))]), X[rows])[0]
    linear = lpp.components.T @ affine[:-1]
    return Projected(linear, affine[-1] - lpp.mean @ linear, np.nan)


def aligned_projection(atlas: Atlas) -> Projected:
    """The projection of rows, as the index sees them, onto the map.

    On all columns LPP fits its own rows far better than new ones, so He and Niyogi apply PCA first.
    Cross-validation gives the number of components, and τ².
    """
    Y, X, everyone = atlas.index.rows, atlas.X, np.arange(len(atlas.X))
    W = heat_weights(atlas.index.neighbors(atlas.n_neighbors))
    axes = principal_axes(Y - Y.mean(axis=0), max(*_WIDTHS, X.shape[1]))[0]
    scores = matmul(Y, axes.T)
    folds = np.array_split(np.random.default_rng(0).permutation(everyone), min(_FOLDS, len(X)))

    def error(width: int) -> float:
        total = 0.0
        for held in folds:
            kept = np.delete(everyone, held)
            joined = W[kept][:, kept].nnz > 0
            guess = _aligned(scores[:, :width], W, X, kept)(scores[held, :width]) if joined else 0
            total += float(np.sum((guess - X[held]) ** 2))
        return total / X.size

    widths = {min(max(width, X.shape[1]), len(axes)) for width in _WIDTHS}
    variance, width = min((error(width), width) for width in widths)
    linear, offset, _ = _aligned(scores[:, :width], W, X, everyone)
    return Projected(matmul(axes[:width].T, linear), offset, variance + atlas.spacing**2 / 100)
