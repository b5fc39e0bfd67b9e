"""The rows that a fit works on, and what it derives from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from lpp_gplvm.gp.arrays import Array, Indices, Mask
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.locality import starts
from lpp_gplvm.locality.denoising import N_AXES, WIDE, denoised, denoising_axes
from lpp_gplvm.locality.graph import (
    Graph,
    heat_weights,
    normalised,
    rank_weights,
)
from lpp_gplvm.locality.metric import Metric
from lpp_gplvm.locality.neighbors import NeighborIndex
from lpp_gplvm.locality.outliers import pulled_in
from lpp_gplvm.locality.priors import Prior
from lpp_gplvm.locality.timeline import Timeline
from lpp_gplvm.locality.unrolling import unrolled
from lpp_gplvm.predict.atlas import Atlas

START_NAMES = ("pca", "lpp", "graph", "layout", "random")


@dataclass(eq=False)
class Training:
    """The rows of one fit, with the graph, the start and all else that follows from them.

    `values` are the distinct rows, scaled and filled; the user's row i is number `slots[i]`.
    Equal rows share a point, or the likelihood would grow without bound as the noise fell.
    """

    values: Array
    radius: float
    scale: float
    gaps: Mask | None
    slots: Indices
    metric: Metric
    denoise: bool | int
    n_components: int
    n_neighbors: int
    given_graph: Any
    timeline: Timeline | None
    random: np.random.RandomState

    @cached_property
    def rows(self) -> Array:
        """What the GP sees: the values, with far rows pulled in."""
        return pulled_in(self.values, self.radius)

    @cached_property
    def axes(self) -> Array | None:
        """The principal axes that denoise the rows, or None if they stay as they are."""
        if self.denoise is False:
            return None
        return denoising_axes(self.metric.coordinates(self.values, self.radius), self.denoise)

    @cached_property
    def denoised(self) -> Array:
        """The coordinates in which neighbours are sought."""
        return denoised(self.metric.coordinates(self.values, self.radius), self.axes)

    @cached_property
    def index(self) -> NeighborIndex:
        return NeighborIndex.build(self.denoised, self.metric.is_manhattan)

    def graph_agreement(self) -> float:
        """The share of the metric's nearest few neighbours that the user's graph has too."""
        assert self.own_graph is not None
        sample = np.arange(0, len(self.values), len(self.values) // 200 + 1)
        index = NeighborIndex(self.denoised, None, self.metric.is_manhattan)
        near = index.query(self.denoised[sample], 4).indices[:, 1:]
        return float(np.mean(self.own_graph[sample.repeat(near.shape[1]), near.ravel()] > 0))

    @cached_property
    def condensed(self) -> Array:
        """`denoised` or, if that is wide, its leading principal scores, to save time."""
        if self.denoised.shape[1] <= WIDE:
            return self.denoised
        count = max(N_AXES, self.n_components)
        return denoised(self.denoised, denoising_axes(self.denoised, count))

    @cached_property
    def _sheet(self) -> Array | None:
        """The rows' coordinates along a curved sheet, if they lie on one."""
        flat = unrolled(self.condensed, self.n_components, self.random)
        return None if flat is None else flat - flat.mean(axis=0)

    @property
    def layout_space(self) -> Array:
        """Where long distances are measured: along a curved sheet, or else straight."""
        return self.denoised if self._sheet is None else self._sheet

    @cached_property
    def _copies(self) -> Graph:
        """The matrix that copies distinct rows to the user's rows."""
        n = len(self.slots)
        return sparse.csr_array((np.ones(n), self.slots, np.arange(n + 1)))

    @cached_property
    def own_graph(self) -> Graph | None:
        """The user's graph, if there is one, between the distinct rows."""
        if self.given_graph is None:
            return None
        W = check_array(self.given_graph, accept_sparse="csr", dtype=float, input_name="graph")
        W, n = sparse.csr_array(W), len(self.slots)
        if W.shape != (n, n):
            raise ValueError(f"graph must be {n} × {n}, one row per sample, not {W.shape}.")
        merged = sparse.csr_array(self._copies.T @ W @ self._copies)
        if (W.data < 0).any() or merged.sum() <= merged.trace():
            raise ValueError("graph must hold non-negative weights, and join some distinct rows.")
        return normalised(merged)

    @cached_property
    def heat_graph(self) -> Graph:
        if self.own_graph is not None:
            return self.own_graph
        return heat_weights(self.index.neighbors(self.n_neighbors))

    def rank_graph(self) -> Graph:
        if self.own_graph is not None:
            return self.own_graph
        return rank_weights(self.index.neighbors(self.n_neighbors).indices)

    def start(self, init: Any) -> Array:
        """The map to descend from: a named start, or the user's array."""
        q = self.n_components
        if not isinstance(init, str):
            X = check_array(init, dtype=float, input_name="init")
            if X.shape != (len(self.slots), q):
                raise ValueError(f"init must have shape {(len(self.slots), q)}, not {X.shape}.")
            if not np.ptp(X, axis=0).all():
                raise ValueError("init must vary along every axis, or the map cannot unfold.")
            return np.ascontiguousarray(X[np.unique(self.slots, return_index=True)[1]])
        if init == "lpp":
            return starts.lpp_start(self.denoised, self.heat_graph, q, self.random)
        if init == "graph":
            return starts.graph_start(self.denoised, self.rank_graph(), q, self.random)
        if init == "layout":
            space = self.condensed if self._sheet is None else self._sheet
            return starts.layout_start(space, q, self.random)
        if init == "pca":
            return starts.pca_start(self.denoised, q, self.random)
        return starts.random_start(len(self.rows), q, self.random)

    def atlas(self, process: Process, solver: str) -> Atlas:
        """The result of a fit that ended at this process, whose fills may have moved."""
        atlas = Atlas(
            X=process.X,
            rows=self.values if self.gaps is None else self.values + (process.Y - self.rows),
            counts=np.bincount(self.slots),
            gaps=self.gaps,
            radius=self.radius,
            metric=self.metric,
            axes=self.axes,
            cells=self.index.cells,
            kernel=process.kernel,
            noise=process.noise,
            solver=solver,
            n_neighbors=self.n_neighbors,
        )
        if self.gaps is None:
            vars(atlas)["index"] = self.index  # An opened file would build the same one.
        return atlas

    def adapted(self, prior: Prior, weight: float = 1.0) -> Prior:
        """A user's prior, which sees one point for each of the user's rows."""

        def on_distinct_rows(X: Array) -> tuple[float, Array]:
            value, gradient = prior(X[self.slots])
            if np.shape(gradient) != (len(self.slots), X.shape[1]):
                raise ValueError("prior must return a value, and a gradient of the shape of X.")
            if np.isnan(value) or np.isnan(gradient).any():
                raise ValueError("prior returned NaN.")
            return weight * float(value), weight * (self._copies.T @ gradient)

        return on_distinct_rows
