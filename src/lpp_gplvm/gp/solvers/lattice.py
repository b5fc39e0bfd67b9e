"""The lattice solver: linear in N, for two dimensions and the RBF kernel.

The RBF kernel is the convolution of two narrower Gaussians, so k(X, X) ≈ vΦΦᵀ with one column of Φ
per node of a square lattice and S × S non-zeros in a row. Only nodes near a point exist, so empty
space and far outliers cost nothing.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np

from lpp_gplvm.gp import envelope
from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.envelope import Envelope
from lpp_gplvm.gp.kernels import RBF, Kernel
from lpp_gplvm.gp.solvers import stencil
from lpp_gplvm.gp.solvers.base import (
    LOG_2PI,
    Cost,
    Evidence,
    Posterior,
    Prediction,
    Process,
    Solver,
)
from lpp_gplvm.gp.threads import in_parallel, serial_blas

# At each stencil size, this spacing in lengthscales balances aliasing against truncation.
SPACING = {6: 0.85, 8: 0.72, 10: 0.62, 12: 0.56}
_ROW = 1 << 30  # A node's key is row · _ROW + column.
_PARALLEL_FROM = 4000  # Loops over fewer points than this stay on one thread.
_THREADED_FROM = 1e10  # So does BLAS, if the band takes fewer operations than this.


def _distinct(keys: Indices) -> Indices:
    keys = np.sort(keys, axis=None)
    return keys.compress(np.concatenate([[True], keys[1:] != keys[:-1]]))


class _Cells:
    """Points, in lengthscales, grouped by the first node of their stencil."""

    def __init__(self, X: Array, size: int) -> None:
        self.size, self.spacing = size, SPACING[size]
        X = np.clip(X, -1e8, 1e8)
        corner = np.floor(X / self.spacing) - (size // 2 - 1)
        self.offsets = np.ascontiguousarray(X - corner * self.spacing)
        keys = corner[:, 0].astype(np.intp) * _ROW + corner[:, 1].astype(np.intp)
        self.order = np.argsort(keys)
        keys = keys[self.order]
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        self.keys, self.bounds = keys[starts], np.append(starts, len(keys))

    def node_keys(self) -> Indices:
        """The nodes under any stencil, ascending."""
        steps = np.arange(self.size)
        return _distinct(_distinct(self.keys[:, None] + steps)[:, None] + _ROW * steps)

    def band_ends(self, node_keys: Indices) -> Indices:
        return np.searchsorted(node_keys, node_keys + (self.size - 1) * (_ROW + 1), side="right")

    def own_nodes(self, node_keys: Indices) -> Indices:
        """Each stencil's node numbers, when the lattice has them all."""
        steps = np.arange(self.size)
        row_starts = np.searchsorted(node_keys, self.keys + _ROW * steps[:, None]).T
        return np.ascontiguousarray((row_starts[:, :, None] + steps).reshape(len(self.keys), -1))

    def found_nodes(self, node_keys: Indices) -> Indices:
        """Each stencil's node numbers, with −1 for nodes that the lattice lacks."""
        steps = np.arange(self.size)
        wanted = self.keys[:, None] + (_ROW * steps[:, None] + steps).ravel()
        found = np.minimum(np.searchsorted(node_keys, wanted), len(node_keys) - 1)
        return np.where(node_keys[found] == wanted, found, -1)

    @cached_property
    def features(self) -> tuple[Array, Array]:
        value, slope = np.empty((2, len(self.offsets), 2, self.size))
        stencil.axis_features(self.offsets, self.spacing, value, slope)
        return value, slope

    def shares(self, count: int) -> list[slice]:
        """The cells in up to `count` runs with about as many points each."""
        if len(self.order) < _PARALLEL_FROM:
            return [slice(0, len(self.keys))]
        cuts = _distinct(np.searchsorted(self.bounds, np.linspace(0, len(self.order), count + 1)))
        return [slice(int(a), int(b)) for a, b in pairwise(cuts)]

    def groups(self, nodes: Indices, share: slice) -> tuple[Indices, Indices, Indices]:
        return self.order, self.bounds[share.start : share.stop + 1], nodes[share]


class LatticePosterior(Posterior):
    """With A = ΦᵀΦ + (σ²/v) I and U = A⁻¹ΦᵀY: mean = φᵀU and variance = σ² φᵀA⁻¹φ.

    A node that the lattice lacks keeps its prior, so the variance rises to v away from the map.
    """

    def __init__(self, process: Process, size: int) -> None:
        self.process, self._size = process, size
        self._axes, self.lengthscale, variance = _geometry(process)
        self.ridge = process.noise / variance
        self.cells = cells = self._cells(process.X)
        self._keys = cells.node_keys()
        self.nodes = cells.own_nodes(self._keys)
        ends = cells.band_ends(self._keys)
        self.inverse = A = Envelope(ends)
        self.weights = np.zeros((len(self._keys), process.Y.shape[1]))
        Y, value = np.require(process.Y, float, ["C", "W"]), cells.features[0]

        def add(share: slice) -> None:
            groups = cells.groups(self.nodes, share)
            stencil.accumulate(*groups, value, Y, A.data, A.stride, self.weights)

        for shares in self._rounds_without_shared_nodes():
            in_parallel(add, shares)
        A.diagonal[:] += self.ridge
        # BLAS's threads spin on after their work, which slows the loops over points that follow.
        with serial_blas() if envelope.flops(ends) < _THREADED_FROM else nullcontext():
            self.log_determinant = A.factorise()
            A.solve(self.weights)
            A.invert()

    def _rounds_without_shared_nodes(self) -> list[list[slice]]:
        """Two halves that threads can add at once, then the seam of cells between them."""
        keys, halves = self.cells.keys, self.cells.shares(2)
        if len(halves) < 2:
            return [halves]
        middle = keys[halves[1].start]
        low, high = np.searchsorted(keys, middle + np.array([-1, 1]) * (self._size // 2 * _ROW))
        rounds = [[slice(0, low), slice(high, len(keys))], [slice(low, high)]]
        return [[share for share in shares if share.stop > share.start] for shares in rounds]

    def _cells(self, X: Array) -> _Cells:
        return _Cells((X / self.lengthscale)[:, self._axes], self._size)

    def at(self, X: Array) -> Prediction:
        cells = self._cells(X)
        return self.within(cells, cells.found_nodes(self._keys))

    def batches(self, X: Array) -> list[np.ndarray]:
        order = self._cells(X).order
        return [order[block] for block in blocks(len(X), 1024)]

    def within(self, cells: _Cells, nodes: Indices) -> Prediction:
        """Predict at points whose cells and nodes are known already."""
        n, noise, Z = len(cells.order), self.process.noise, self.inverse
        mean, spread, dspread = np.empty((n, self.weights.shape[1])), np.empty(n), np.empty((n, 2))
        shares, basis = cells.shares(4), (*cells.features, self.weights)
        band = Z.data, Z.stride, 1 / self.ridge
        in_parallel(
            lambda s: stencil.predict(
                *cells.groups(nodes, s), *basis, *band, mean, spread, dspread
            ),
            shares,
        )

        def pullback(dmean: Array, dvariance: Array) -> Array:
            dX, dmean = np.empty((n, 2)), np.ascontiguousarray(dmean)
            in_parallel(
                lambda s: stencil.pull_mean(*cells.groups(nodes, s), *basis, dmean, dX), shares
            )
            dX += noise * dvariance[:, None] * dspread
            return np.ascontiguousarray(dX[:, self._axes]) / self.lengthscale

        return Prediction(mean, noise * np.maximum(spread, 0.0), pullback)


def _geometry(process: Process) -> tuple[list[int], Array, float]:
    """The axes with the wider one first, which narrows the band; the lengthscale; the variance."""
    kernel = process.kernel
    if not isinstance(kernel, RBF) or not Lattice.supports(kernel, process.X.shape[1]):
        raise ValueError(
            "The lattice solver needs two latent dimensions and a plain RBF kernel; "
            "use solver='auto', 'exact' or 'inducing'."
        )
    lengthscale = np.asarray(kernel.lengthscale)
    sample = process.X[:: len(process.X) // 512 + 1] / lengthscale
    first, second = np.abs(sample - sample.mean(axis=0)).mean(axis=0)
    return [0, 1] if first >= second else [1, 0], lengthscale, kernel.variance


@dataclass(frozen=True)
class Lattice(Solver):
    """Stencils of `size` × `size` nodes: 6, 8, 10 or 12, from fastest to most accurate."""

    name: ClassVar[str] = "lattice"
    size: int = 10

    @staticmethod
    def supports(kernel: Kernel, n_dimensions: int) -> bool:
        return type(kernel) is RBF and kernel.active_dims is None and n_dimensions == 2

    def evidence(self, process: Process) -> Evidence:
        """(D/2)[N log 2πσ² + log|A| − M log r] + tr Yᵀ(Y − ΦU)/2σ², for M nodes and r = σ²/v.

        Its gradient in Φ is D·ΦA⁻¹ − (Y − ΦU)Uᵀ/σ².
        """
        posterior = LatticePosterior(process, self.size)
        N, D, noise, ridge = len(process.X), process.D, process.noise, posterior.ridge
        U, M = posterior.weights, len(posterior.weights)
        dY, _, pullback = posterior.within(posterior.cells, posterior.nodes)
        np.subtract(process.Y, dY, out=dY)
        dY /= noise
        dX = -pullback(dY, np.full(N, -D / (2 * noise)))
        misfit = float(np.einsum("ij,ij->", process.Y, dY)) / 2
        complexity = N * (LOG_2PI + np.log(noise)) + posterior.log_determinant - M * np.log(ridge)
        dridge = D / 2 * (ridge * posterior.inverse.diagonal.sum() - M)
        dridge += ridge * row_dots(U, U).sum() / (2 * noise)
        dlength = -np.einsum("ij,ij->j", dX, process.X)
        shared = posterior.lengthscale.size == 1
        named = {"variance": -dridge, "lengthscale": dlength.sum() if shared else dlength}
        dnoise = float(N * D / 2 - misfit + dridge)
        value = float(D / 2 * complexity + misfit)
        return Evidence(value, dX, dY, process.kernel.flatten(named), dnoise)

    def posterior(self, process: Process) -> Posterior:
        return LatticePosterior(process, self.size)

    def cost(self, process: Process) -> Cost:
        axes, lengthscale, _ = _geometry(process)
        cells = _Cells((process.X / lengthscale)[:, axes], self.size)
        ends = cells.band_ends(cells.node_keys())
        (N, D), width = process.Y.shape, self.size**2
        solve = 4 * D * float(np.sum(ends - np.arange(len(ends)) + 32))
        loops = width * (width + 1.5 * D) * (6 * N + 100 * len(cells.keys))
        return Cost(envelope.flops(ends) + solve + loops, envelope.storage(ends) + 3 * N * D)
