"""A fitted map with the rows behind it: all that is needed to decode it and to place new rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.linalg import lstsq

from lpp_gplvm.gp.arrays import Array, Mask
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Posterior, Process
from lpp_gplvm.gp.solvers.choice import choose_solver
from lpp_gplvm.locality.graph import heat_weights
from lpp_gplvm.locality.neighbors import Neighbors, graph_neighbors, nearest_neighbors
from lpp_gplvm.locality.projection import Projection, locality_preserving_projection
from lpp_gplvm.models.denoiser import denoised
from lpp_gplvm.models.gaps import Filler

Companion = TypeVar("Companion")


@dataclass(frozen=True, eq=False)
class Atlas:
    """`rows` are the distinct training rows, scaled, with the entries in `gaps` filled in.

    `axes` span the space in which neighbours are found; None means the rows' own columns.
    """

    X: Array
    rows: Array
    gaps: Mask | None
    axes: Array | None
    kernel: Kernel
    noise: float
    solver: str
    n_neighbors: int

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone: everything cached follows from them."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def companion(self, kind: Callable[..., Companion], *settings: Any) -> Companion:
        """`kind(self, *settings)`, made once, so that what it learns on first use is kept."""
        made: dict[Any, Companion] = vars(self).setdefault("_companions", {})
        if (kind, settings) not in made:
            made[kind, settings] = kind(self, *settings)
        return made[kind, settings]

    @cached_property
    def posterior(self) -> Posterior:
        process = Process(self.X, self.rows, self.kernel, self.noise)
        return choose_solver(self.solver, process, precise=True).posterior(process)

    @cached_property
    def filler(self) -> Filler:
        return Filler(self.rows)

    @cached_property
    def denoised(self) -> Array:
        return denoised(self.rows, self.axes)

    def neighbors_of(self, filled: Array) -> Neighbors:
        return nearest_neighbors(self.denoised, self.n_neighbors, denoised(filled, self.axes))

    @cached_property
    def spacing(self) -> float:
        """The typical distance from a point of the map to its nearest neighbour."""
        gaps = nearest_neighbors(self.X, 2, self.X[:: len(self.X) // 1000 + 1]).squared_distances
        return max(float(np.sqrt(np.median(gaps[:, 1]))), 1e-9 * float(self.X.std()))

    @cached_property
    def aligned_projection(self) -> tuple[Projection, Array, float]:
        """LPP's projection taken onto the map by affine least squares, and the variance τ² left.

        The result is (linear part, offset, τ²).
        """
        W = heat_weights(graph_neighbors(self.denoised, self.n_neighbors))
        lpp = locality_preserving_projection(self.denoised, W, self.X.shape[1])
        design = np.column_stack([lpp(self.denoised), np.ones(len(self.X))])
        affine = lstsq(design, self.X)[0]
        variance = float(np.mean((matmul(design, affine) - self.X) ** 2)) + self.spacing**2 / 100
        return lpp._replace(components=matmul(affine[:-1].T, lpp.components)), affine[-1], variance

    def split(self, most: int) -> tuple["Atlas", Array, Mask]:
        """An atlas without a sixth of the rows (at most `most`), those rows, and their gaps."""
        N = len(self.X)
        held, kept = np.split(np.random.default_rng(0).permutation(N), [min(N // 6 + 1, most)])
        gaps = (
            np.zeros((len(held), self.rows.shape[1]), bool)
            if self.gaps is None
            else self.gaps[held]
        )
        rest = replace(self, X=self.X[kept], rows=self.rows[kept], gaps=None)
        return rest, self.rows[held], gaps
