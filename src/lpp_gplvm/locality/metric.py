"""What "near" means: coordinates in which a metric's neighbours are those of a plain distance."""

from dataclasses import dataclass, replace

import numpy as np

from lpp_gplvm.gp.arrays import Array, row_dots
from lpp_gplvm.gp.blas import matmul
from lpp_gplvm.locality.outliers import pulled_in

METRICS = ("euclidean", "cosine", "correlation", "manhattan")


@dataclass(frozen=True, eq=False)
class Metric:
    """Cosine and correlation distances are half the squared distance between unit vectors.

    They depend on the data's own zero, so a scaled row z first becomes z·frame + offset, which has
    the inner products of the row that it came from. Without a frame, that is z + offset.
    """

    name: str = "euclidean"
    offset: Array | None = None
    frame: Array | None = None
    centre: Array | float = 0.0

    @classmethod
    def of(cls, name: str, rows: Array, offset: Array, axes: Array | None = None) -> "Metric":
        """The metric for rows that stand for rows·axes + offset, or without axes rows + offset."""
        if name in ("euclidean", "manhattan"):
            return cls(name)
        metric = cls(name, offset)
        if axes is not None:
            basis = np.vstack([axes, offset])
            basis -= basis.mean(axis=1, keepdims=True) * (name == "correlation")
            factor = np.linalg.qr(basis.T).R.T
            metric = cls(name, factor[-1], factor[:-1])
        return replace(metric, centre=metric.coordinates(rows).mean(axis=0))

    @property
    def is_manhattan(self) -> bool:
        return self.name == "manhattan"

    def coordinates(self, rows: Array, radius: float = np.inf) -> Array:
        """Far rows are held to the `radius`, unless only their directions count.

        A row without a direction, such as one of zeros, is equally far from all others.
        """
        if self.offset is None:
            return pulled_in(rows, radius)
        vectors = (rows if self.frame is None else matmul(rows, self.frame)) + self.offset
        if self.name == "correlation" and self.frame is None:
            vectors -= vectors.mean(axis=1, keepdims=True)
        lengths = np.sqrt(row_dots(vectors, vectors))
        lengths[lengths <= 1e-12 * (1 + np.abs(self.offset).max())] = np.inf
        return np.asarray(vectors / lengths[:, None] - self.centre)
