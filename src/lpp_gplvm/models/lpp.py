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
    """Locality preserving projections: the linear map that keeps neighbours closest.

    With L the Laplacian of the graph of neighbours and Δ its degrees, each component t minimises
    tᵀYᵀLYt / tᵀYᵀΔYt (He and Niyogi, 2003).

    Parameters
    ----------
    n_components : int, default=2
        The number of the map's dimensions.
    n_neighbors : int, default=15
        The number of each row's neighbours in the graph.
    width : float or "auto", default="auto"
        The w in the edge weights exp(−‖yᵢ − yⱼ‖²/w). "auto" is the edges' mean squared length.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
        The centre of the training rows.
    components_ : ndarray of shape (n_components, n_features)
        The directions. The map is `(Y - mean_) @ components_.T`.
    eigenvalues_ : ndarray of shape (n_components,)
        Each component's cost, in rising order.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if `fit` was given a DataFrame whose names are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lpp_gplvm import LPP
    >>> Y = load_iris().data
    >>> LPP().fit_transform(Y).shape
    (150, 2)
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
        """Find the directions that keep the neighbours in X closest.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The training rows, without missing values. A sparse matrix is made dense.
        y : None, default=None
            Ignored.

        Returns
        -------
        self : object
            The fitted estimator.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPP
        >>> Y = load_iris().data
        >>> LPP(n_components=3).fit(Y).components_.shape
        (3, 4)
        """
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
        """Project rows on the map.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows, without missing values.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The rows' places on the map.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPP
        >>> Y = load_iris().data
        >>> LPP().fit(Y[:140]).transform(Y[140:]).shape
        (10, 2)
        """
        check_is_fitted(self)
        rows = checked_rows(self, X, fitting=False)
        return Projection(self.mean_, self.components_, self.eigenvalues_)(rows)
