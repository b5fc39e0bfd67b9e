"""Locality preserving projections as an estimator."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.graph import heat_weights
from lpp_gplvm.locality.neighbors import NeighborIndex
from lpp_gplvm.locality.projection import Projection, locality_preserving_projection
from lpp_gplvm.models.base import Reducer
from lpp_gplvm.models.inputs import checked_rows


class LPP(Reducer):
    """The linear map that keeps neighbours closest (He and Niyogi, 2003).

    Parameters
    ----------
    n_components : the map's dimensions.
    n_neighbors : neighbours per row in the graph.
    width : t in the edge weights exp(−‖yᵢ − yⱼ‖²/t); "auto" is the edges' mean squared length.

    Attributes
    ----------
    mean_, components_ : the map is (Y − mean_) @ components_.T.
    eigenvalues_ : each component's cost tᵀYᵀLYt.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "width": [Interval(Real, 0, None, closed="neither"), StrOptions({"auto"})],
    }

    def __init__(
        self, n_components: int = 2, *, n_neighbors: int = 15, width: float | str = "auto"
    ) -> None:
        self.n_components, self.n_neighbors, self.width = n_components, n_neighbors, width

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        rows = checked_rows(self, X, fitting=True)
        neighbors = NeighborIndex.build(rows).neighbors(self.n_neighbors)
        W = heat_weights(neighbors, None if self.width == "auto" else float(self.width))
        projection = locality_preserving_projection(rows, W, self.n_components)
        if (rank := len(projection.components)) < self.n_components:
            raise ValueError(
                f"The connected rows vary along only {rank} direction(s) (n_features = "
                f"{rows.shape[1]}), too few for n_components={self.n_components}."
            )
        self.mean_, self.components_, self.eigenvalues_ = projection
        self._n_features_out = self.n_components
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        rows = checked_rows(self, X, fitting=False)
        return Projection(self.mean_, self.components_, self.eigenvalues_)(rows)
