"""First guesses at the map, each with unit variance along its first axis."""

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.linear import principal_axes
from lpp_gplvm.locality.graph import Graph, smoothed
from lpp_gplvm.locality.projection import locality_preserving_projection

_DIFFUSION_STEPS = 50


def _standardised(X: Array, q: int, random: np.random.RandomState) -> Array:
    """Axes that the data cannot supply are filled with faint noise, so that they can move."""
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    return np.hstack([X, 0.01 * random.standard_normal((len(X), q - X.shape[1]))])


def random_start(N: int, q: int, random: np.random.RandomState) -> Array:
    return _standardised(random.standard_normal((N, q)), q, random)


def pca_start(Y: Array, q: int, random: np.random.RandomState) -> Array:
    return _standardised(matmul(Y, principal_axes(Y, q)[0].T), q, random)


def lpp_start(Y: Array, W: Graph, q: int, random: np.random.RandomState) -> Array:
    return _standardised(locality_preserving_projection(Y, W, q)(Y), q, random)


def graph_start(Y: Array, W: Graph, q: int, random: np.random.RandomState) -> Array:
    """Principal components diffused along the graph: a Laplacian eigenmap stopped early.

    Stopping early keeps the parts of a disconnected graph where PCA puts them, and a trace of the
    principal components keeps each part from shrinking to a point.
    """
    linear = pca_start(Y, q, random)
    X = smoothed(linear, W, 0.5, _DIFFUSION_STEPS)
    X = X - X.mean(axis=0)
    X = X / max(float(X.std()), 1e-12) + 0.02 * linear
    return np.asarray(pca_start(X, q, random) + 1e-3 * random.standard_normal(X.shape))


def layout_start(Y: Array, q: int, random: np.random.RandomState) -> Array:
    """Principal components in their true proportions.

    Faint noise parts the rows that they send to one point, which no gradient would.
    """
    scores = matmul(Y, principal_axes(Y, q)[0].T)
    X = 1e-4 * random.standard_normal((len(Y), q))
    X[:, : scores.shape[1]] += scores / scores[:, 0].std()
    return X
