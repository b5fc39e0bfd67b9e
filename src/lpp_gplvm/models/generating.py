"""Making new rows from a fitted GP-LVM."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.gp.arrays import Array, require_memory
from lpp_gplvm.predict.generating import sampled
from lpp_gplvm.predict.geodesics import shortest_way


def _as_table(row: Any, name: str) -> Any:
    """One row, of any type that `transform` takes, with two dimensions."""
    if hasattr(row, "to_frame"):
        row = row.to_frame().T
    elif np.ndim(row) == 1:
        row = row.reshape(1, -1) if sparse.issparse(row) else np.ma.atleast_2d(row)
    if np.ndim(row) != 2 or np.shape(row)[0] != 1:
        raise ValueError(f"{name} must be one row, but has the shape {np.shape(row)}.")
    return row


class GeneratingMixin:
    """Gives a `LatentModel` `sample` and `interpolate`."""

    def sample(self: Any, n_samples: int = 1, random_state: Any = None) -> Array:
        """Draw new rows from where the training rows lie.

        Each is decoded from a place among the map's points, with noise like the residuals there.
        That can be close to a training row, so samples do not make data anonymous.

        Parameters
        ----------
        n_samples : int, default=1
            The number of rows.
        random_state : int, RandomState or None, default=None
            Seeds the draw.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The rows. They keep within each column's bounds, and have the average effect of any
            covariates.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> LPPGPLVM().fit(load_iris().data).sample(5, random_state=0).shape
        (5, 4)
        """
        check_is_fitted(self, "atlas_")
        n = int(check_scalar(n_samples, "n_samples", Integral, min_val=1))
        require_memory(n * (4 * self.n_features_in_ + 80), f"Drawing {n:,} rows", "draw fewer")
        scaled = sampled(self._decoder(), n, check_random_state(random_state))
        return np.asarray(self._in_data_units(scaled, None))

    def interpolate(
        self: Any,
        row_a: Any,
        row_b: Any,
        steps: int = 20,
        return_places: bool = False,
        covariates: Any = None,
    ) -> Any:
        """Decode the shortest way through the map from one row's place to another's.

        Length is the change in the decoded row, and counts for more where the decoder is unsure, so
        the way keeps to the data. Between separate clusters it passes near the mean row.

        Parameters
        ----------
        row_a, row_b : array-like of shape (n_features,) or (1, n_features)
            Training rows or new ones.
        steps : int, default=20
            The number of rows to return, including both ends, which are decoded too.
        return_places : bool, default=False
            Whether to give the way on the map as well.
        covariates : array-like of shape (2,) or (2, n_covariates), default=None
            The two rows' covariates, if the fit had any. The answer has the average effect.

        Returns
        -------
        rows : ndarray of shape (steps, n_features)
            The decoded rows, from `row_a`'s end to `row_b`'s.
        places : ndarray of shape (steps, n_components)
            Their places on the map, if `return_places` is set.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> LPPGPLVM().fit(Y).interpolate(Y[0], Y[100], steps=7).shape
        (7, 4)
        """
        count = int(check_scalar(steps, "steps", Integral, min_val=2))
        pair = [self._checked(_as_table(row_a, "row_a")), self._checked(_as_table(row_b, "row_b"))]
        dense = np.vstack([row.toarray() if sparse.issparse(row) else row for row in pair])
        given = sparse.csr_array(dense) if any(map(sparse.issparse, pair)) else dense
        rows = self.preparation_.forward(given, covariates)
        self._warn_of_far_rows(rows)
        places = shortest_way(self.atlas_.posterior, self._places(rows), count)
        decoded = self.inverse_transform(places)
        return (decoded, places) if return_places else decoded
