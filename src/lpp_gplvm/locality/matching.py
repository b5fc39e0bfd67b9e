"""The additive effects of covariates, from pairs of rows that are alike but for those."""

import numpy as np
from scipy import sparse
from scipy.linalg import lstsq

from lpp_gplvm.gp.arrays import Array, Indices, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.locality.denoising import denoised, denoising_axes
from lpp_gplvm.locality.graph import Graph, directed
from lpp_gplvm.locality.neighbors import nearest_neighbors

_SAMPLE, _FEWEST_A_BATCH = 5000, 100
_PARTNERS = 20
_MOST_ROUNDS, _SETTLED = 40, 2e-3
# Times the pairs' median squared length. Longer pairs may join different kinds of row, and even a
# few of those drag B further off in each round.
_TOO_FAR = 1.1


def _sample(batches: Indices) -> Indices:
    """About equally many rows of each batch."""
    order = np.random.default_rng(0).permutation(len(batches))
    order = order[np.argsort(batches[order], kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(batches[order], batches[order])
    return np.asarray(order[rank < max(_SAMPLE // (batches.max() + 1), _FEWEST_A_BATCH)])


def _mutual_pairs(Z: Array, batches: Indices) -> Graph:
    """Rows that are among each other's nearest in other batches, or in all if there is only one."""
    k = min(_PARTNERS, len(Z) - (np.bincount(batches).max() if batches.any() else 1))
    partners = np.empty((len(Z), k), np.intp) if batches.any() else nearest_neighbors(Z, k).indices
    for batch in range(batches.max() + 1 if batches.any() else 0):
        inside, outside = batches == batch, np.flatnonzero(batches != batch)
        partners[inside] = outside[nearest_neighbors(Z[outside], k, Z[inside]).indices]
    chosen = directed(partners, np.ones(k))
    first, second = sparse.triu(chosen * chosen.T).nonzero()
    squares = row_dots(Z[first] - Z[second], Z[first] - Z[second])
    alike = squares <= _TOO_FAR * np.median(squares)
    # A batch that is far from all others keeps its pairs, or nothing would bring it in.
    is_linked = np.isin(batches, batches[np.append(first[alike], second[alike])])
    alike |= ~(is_linked[first] & is_linked[second])
    pairs = sparse.csr_array((np.ones(alike.sum()), (first[alike], second[alike])), chosen.shape)
    return sparse.csr_array(pairs + pairs.T)


def _first_guess(Y: Array, design: Array, batches: Indices, n_numbers: int) -> Array:
    """Plain regression, with each batch's shift cut by what its mix of kinds could account for.

    That is about one standard deviation of the rows along the shift.
    """
    B = lstsq(design, Y, cond=1e-9)[0]
    categories = design[np.unique(batches, return_index=True)[1], n_numbers:]
    if categories.size:
        shifts = matmul(categories, B[n_numbers:])
        spreads = matmul(Y - matmul(design, B), shifts.T).std(axis=0)
        kept = np.maximum(1 - spreads / (row_dots(shifts, shifts) + 1e-300), 0.0)
        B[n_numbers:] = lstsq(categories, kept[:, None] * shifts, cond=1e-9)[0]
    return np.asarray(B)


def matched_effects(Y: Array, design: Array, batches: Indices, n_numbers: int) -> Array:
    """B in Y = f(X) + design·B, by least squares on the differences within pairs of like rows.

    f cancels in such a pair, so batches with different shares of the kinds of row are not forced
    together, as their plain means would be. Pairs are mutual nearest neighbours (Haghverdi et al.,
    2018) in Y − design·B, and are found again as B improves. The first `n_numbers` columns of the
    design are numbers; `batches` numbers each combination of the categories in the rest.
    """
    rows = _sample(batches)
    Y, design, batches = Y[rows], design[rows] - design[rows].mean(axis=0), batches[rows]
    B = _first_guess(Y - Y.mean(axis=0), design, batches, n_numbers)
    axes = denoising_axes(Y - Y.mean(axis=0))
    scores = denoised(Y, axes)
    for _ in range(_MOST_ROUNDS):
        corrected = scores - matmul(design, denoised(B, axes))
        pairs = _mutual_pairs(corrected, batches)
        contrasts = pairs.sum(axis=1)[:, None] * design - pairs @ design
        normal = matmul(contrasts.T, design)
        step = lstsq(normal, matmul(contrasts.T, Y) - matmul(normal, B), cond=1e-9)[0]
        B += step
        if np.linalg.norm(step) < _SETTLED * np.linalg.norm(corrected.std(axis=0)):
            break
    return np.asarray(B)
