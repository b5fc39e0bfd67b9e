"""The additive effects of covariates, from pairs of rows that are alike but for those."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import lstsq
from scipy.special import softmax

from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.locality.denoising import denoised, denoising_axes
from lpp_gplvm.locality.graph import Graph, directed
from lpp_gplvm.locality.neighbors import nearest_neighbors

_SAMPLE, _FEWEST_A_BATCH = 5000, 100  # The effects are learned from a sample of this size.
_PARTNERS = 20  # A row may pair with this many of its nearest in other batches.
_MOST_ROUNDS = 30
_SETTLED = 3e-3  # Rounds end when one moves the rows by less than this share of their deviation.
# A pair is dropped if its squared length is this many times the median. Longer pairs may join
# different kinds of row, and even a few of those drag B further off in each round.
_TOO_FAR = 1.1
# The plain guess favours forcing kinds together, so it has to end with this much less mismatch.
_CLEARLY_BETTER = 0.85
_MOST_CLUSTERS, _CLUSTER_ROWS, _MOST_TERMS = 20, 150, 600
# Clusters blend over this share of a row's mean squared distance from its cluster's centre.
_SOFTNESS = 0.1
_LOCAL_ROUNDS = 5  # With more, neighbouring kinds of row creep together.
_RIDGE = 100.0  # This holds a cluster with only a few dozen pairs to the overall effect.


def _sample(batches: Indices) -> Indices:
    """About equally many rows of each batch."""
    order = np.random.default_rng(0).permutation(len(batches))
    order = order[np.argsort(batches[order], kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(batches[order], batches[order])
    return np.asarray(order[rank < max(_SAMPLE // (batches.max() + 1), _FEWEST_A_BATCH)])


def _partners(Z: Array, batches: Indices) -> Indices:
    """Each row's nearest in other batches, or in all if there is only one."""
    if not batches.any():
        return nearest_neighbors(Z, _PARTNERS).indices
    partners = np.empty((len(Z), min(_PARTNERS, len(Z) - np.bincount(batches).max())), np.intp)
    for batch in range(batches.max() + 1):
        inside, outside = batches == batch, np.flatnonzero(batches != batch)
        found = nearest_neighbors(Z[outside], partners.shape[1], Z[inside])
        partners[inside] = outside[found.indices]
    return partners


def _mismatch(Y: Array, batches: Indices) -> float:
    """The mean squared distance from a row to the nearest of another batch."""
    Z = denoised(Y, denoising_axes(Y - Y.mean(axis=0)))
    return float(np.mean((Z - Z[_partners(Z, batches)[:, 0]]) ** 2))


def _mutual_pairs(Z: Array, batches: Indices) -> Graph:
    """Rows that are among each other's partners."""
    chosen = directed(_partners(Z, batches), np.ones(1))
    first, second = sparse.triu(chosen * chosen.T).nonzero()
    offsets = Z[first] - Z[second]
    squares = row_dots(offsets, offsets)
    alike = squares <= _TOO_FAR * np.median(squares)
    # A batch that is far from all others keeps its pairs, or nothing would bring it in.
    is_linked = np.isin(batches, batches[np.append(first[alike], second[alike])])
    alike |= ~(is_linked[first] & is_linked[second])
    pairs = sparse.csr_array((np.ones(alike.sum()), (first[alike], second[alike])), chosen.shape)
    return sparse.csr_array(pairs + pairs.T)


def _guesses(Y: Array, design: Array, batches: Indices, n_numbers: int) -> list[Array]:
    """A cautious guess at B and, if there are batches, the plain regression too.

    The cautious guess shortens each batch's shift by what a different mix of kinds of row could
    account for, which is three standard deviations of the rows along that shift.
    """
    B = (plain := lstsq(design, Y, cond=1e-9)[0]).copy()
    categories = design[np.unique(batches, return_index=True)[1], n_numbers:]
    if categories.size:
        shifts = matmul(categories, B[n_numbers:])
        spreads = matmul(Y - matmul(design, B), shifts.T).std(axis=0)
        kept = np.maximum(1 - 3 * spreads / (row_dots(shifts, shifts) + 1e-300), 0.0)
        B[n_numbers:] = lstsq(categories, kept[:, None] * shifts, cond=1e-9)[0]
    return [B, plain] if batches.any() else [B]


def _settled(
    Y: Array, design: Array, batches: Indices, B: Array, ridge: float, rounds: int
) -> Array:
    """B after finding pairs and regressing their differences, in turn, until it stops moving."""
    axes = denoising_axes(Y - Y.mean(axis=0))
    scores = denoised(Y, axes)
    for _ in range(rounds):
        corrected = scores - matmul(design, denoised(B, axes))
        pairs = _mutual_pairs(corrected, batches)
        contrasts = pairs.sum(axis=1)[:, None] * design - pairs @ design
        normal = matmul(contrasts.T, design) + ridge * np.eye(len(B))
        step = lstsq(normal, matmul(contrasts.T, Y) - matmul(normal, B), cond=1e-9)[0]
        B = B + step
        if matmul(design, denoised(step, axes)).std() < _SETTLED * corrected.std():
            break
    return B


@dataclass(frozen=True, eq=False)
class Shifts:
    """A row y with the design c is shifted by cB + Σₖ rₖ(y − cB) (c − mₖ) Bₖ.

    B holds for all rows. The Bₖ let an effect differ between kinds of row: rₖ is a soft assignment
    to k-means cluster k, in which the design has the mean mₖ.
    """

    overall: Array
    centres: Array
    softness: float
    means: Array
    local: Array

    @classmethod
    def of(cls, Y: Array, design: Array, batches: Indices, n_numbers: int) -> "Shifts":
        """Fit the shifts to the differences within pairs of like rows, where the signal cancels.

        So batches with different shares of the kinds of row are not forced together, as their
        plain means would be. Pairs are mutual nearest neighbours (Haghverdi et al., 2018). The
        design is centred, and its first `n_numbers` columns are numbers; `batches` numbers each
        combination of the categories in the rest.
        """
        rows = _sample(batches)
        Y, design, batches = Y[rows], design[rows], batches[rows]
        guesses = _guesses(Y - Y.mean(axis=0), design - design.mean(axis=0), batches, n_numbers)
        ends = [_settled(Y, design, batches, guess, 0.0, _MOST_ROUNDS) for guess in guesses]
        B = ends[0]
        if len(ends) > 1:
            cautious, plain = (_mismatch(Y - matmul(design, end), batches) for end in ends)
            B = ends[1] if plain < _CLEARLY_BETTER * cautious else B
        Y, p = Y - matmul(design, B), design.shape[1]
        count = min(_MOST_CLUSTERS, len(Y) // _CLUSTER_ROWS, _MOST_TERMS // p)
        if count < 2 or not batches.any():
            return cls(B, Y[:1], 1.0, np.zeros((1, p)), np.zeros(B.shape))
        from sklearn.cluster import KMeans  # It takes 0.1 s to import, and few fits get here.

        clusters = KMeans(count, n_init=1, random_state=0).fit(
            denoised(Y, denoising_axes(Y - Y.mean(0)))
        )
        members = np.eye(count)[clusters.labels_]
        members /= np.maximum(members.sum(axis=0), 1)
        softness = _SOFTNESS * clusters.inertia_ / len(Y) + 1e-300
        found = cls(B, matmul(members.T, Y), softness, matmul(members.T, design), np.empty(0))
        start = np.zeros((count * p, Y.shape[1]))
        return replace(
            found, local=_settled(Y, found._terms(Y, design), batches, start, _RIDGE, _LOCAL_ROUNDS)
        )

    def _terms(self, Y: Array, design: Array) -> Array:
        """rₖ(y)·(c − mₖ), from the observed entries of rows that have lost their overall shift."""
        squares = np.stack([np.nansum((Y - centre) ** 2, axis=1) for centre in self.centres], 1)
        terms = softmax(-squares / self.softness, axis=1)[:, :, None] * (
            design[:, None] - self.means
        )
        return np.asarray(terms.reshape(len(Y), -1))

    def __call__(self, Y: Array, design: Array, are_shifted: bool) -> Array:
        """Each row's shift. Without BLAS, it is exactly the same in any batch of rows."""
        shifts = np.einsum("ip,pd->id", design, self.overall)
        for rows in blocks(len(Y), 4096):
            terms = self._terms(Y[rows] - are_shifted * shifts[rows], design[rows])
            shifts[rows] += np.einsum("ip,pd->id", terms, self.local)
        return np.asarray(shifts)
