"""What every map-making estimator shares."""

import os
from typing import Any, ClassVar

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.models.storage import save


class SaveMixin:
    """Gives an estimator `save`."""

    def save(self, path: str | os.PathLike[str], metadata: dict[str, Any] | None = None) -> None:
        """Write the fitted model to one file, which `lpp_gplvm.load` opens.

        The file of a GP-LVM or of a regression contains the training rows.

        Parameters
        ----------
        path : str or path-like
            The file to write, whole or not at all.
        metadata : dict, default=None
            JSON values, which come back as `load(path).metadata_`. None keeps what a loaded model
            has.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM, load
        >>> Y = load_iris().data
        >>> LPPGPLVM().fit(Y).save("iris.model", metadata={"unit": "cm"})
        >>> load("iris.model").metadata_
        {'unit': 'cm'}
        """
        check_is_fitted(self)
        save(self, path, getattr(self, "metadata_", {}) if metadata is None else metadata)


class Reducer(SaveMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer that takes sparse input, answers in float64 and can be saved."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {}
    _allows_nan: ClassVar[bool] = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self._allows_nan
        return tags

    def _checked_places(self, X: Any) -> Array:
        check_is_fitted(self)
        places: Array = check_array(X, dtype=float, order="C", input_name="X")
        if places.shape[1] != self._n_features_out:
            raise ValueError(
                f"X has {places.shape[1]} columns, but the map has {self._n_features_out}."
            )
        return places

    def _names(self) -> Any:
        """The names of the training columns, or None."""
        return getattr(self, "feature_names_in_", None)

    def _labelled_like(self, given: Any, rows: Array, columns: Any = None) -> Any:
        """The rows as they are or, if `given` is a DataFrame, as a DataFrame with its index."""
        if not hasattr(given, "iloc"):
            return rows
        return type(given)(
            rows, index=given.index, columns=self._names() if columns is None else columns
        )
