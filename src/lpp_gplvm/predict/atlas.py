"""A fitted map with the rows behind it: all that is needed to decode it and to place new rows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Posterior, Process
from lpp_gplvm.gp.solvers.choice import choose_solver, trial_solver
from lpp_gplvm.locality.denoising import denoised
from lpp_gplvm.locality.metric import Metric
from lpp_gplvm.locality.neighbors import Cells, NeighborIndex
from lpp_gplvm.locality.outliers import pulled_in
from lpp_gplvm.predict.filling import Filler

Made = TypeVar("Made")


@dataclass(frozen=True, eq=False)
class Atlas:
    """The point X[i] stands for `counts[i]` training rows, which equal `rows[i]`.

    `rows` are scaled, with the entries in `gaps` filled in. The map and the GP see them pulled in
    to `radius`. Neighbours are found in the `metric`'s coordinates, along `axes` unless that is
    None, and through the index's `cells` if it has any.
    """

    X: Array
    rows: Array
    counts: Indices
    gaps: Mask | None
    radius: float
    metric: Metric
    axes: Array | None
    cells: Cells | None
    kernel: Kernel
    noise: float
    solver: str
    n_neighbors: int

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone: everything cached follows from them."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def cached(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """What `make` gives, made once for each key."""
        made: dict[Hashable, Made] = vars(self).setdefault("_made", {})
        if key not in made:
            made[key] = make()
        return made[key]

    @cached_property
    def targets(self) -> Array:
        return pulled_in(self.rows, self.radius)

    @cached_property
    def posterior(self) -> Posterior:
        process = Process(self.X, self.targets, self.kernel, self.noise)
        return choose_solver(self.solver, process, precise=True).posterior(process)

    @cached_property
    def filler(self) -> Filler:
        observed = self.rows if self.gaps is None else np.where(self.gaps, np.nan, self.rows)
        return Filler(observed, self.counts)

    @cached_property
    def index(self) -> NeighborIndex:
        return NeighborIndex(self.searched(self.rows), self.cells, self.metric.is_manhattan)

    def searched(self, rows: Array) -> Array:
        """Scaled, complete rows as the index sees them."""
        return denoised(self.metric.coordinates(rows, self.radius), self.axes)

    @cached_property
    def map_index(self) -> NeighborIndex:
        return NeighborIndex(self.X)

    @cached_property
    def spacing(self) -> float:
        """The typical distance from a point of the map to its nearest neighbour."""
        squares = _nearest_other(self.map_index)
        return max(float(np.sqrt(np.median(squares))), 1e-9 * float(self.X.std()))

    @cached_property
    def isolation(self) -> float:
        """The squared distance within which 99% of training rows have a neighbour."""
        return float(np.quantile(_nearest_other(self.index), 0.99)) + 1e-300

    def without(self, held: Indices) -> "Atlas":
        """The atlas less some of its points, with a quicker posterior that suits trials."""
        kept = np.delete(np.arange(len(self.X)), held)
        rest = replace(
            self,
            X=self.X[kept],
            rows=self.rows[kept],
            counts=self.counts[kept],
            gaps=None if self.gaps is None else self.gaps[kept],
            cells=self.cells and replace(self.cells, of_row=self.cells.of_row[kept]),
        )
        process = Process(rest.X, rest.targets, self.kernel, self.noise)
        vars(rest)["posterior"] = trial_solver(self.solver, process).posterior(process)
        return rest


def _nearest_other(index: NeighborIndex) -> Array:
    """For a sample of the rows, the squared distance to the nearest other."""
    return index.query(index.rows[:: len(index.rows) // 1000 + 1], 2).squared_distances[:, -1]
