"""The training rows that a fitted GP-LVM holds, back in the user's order and units."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from lpp_gplvm.gp.arrays import Array, Indices, Mask, row_dots
from lpp_gplvm.models.row_order import check_order, is_indexed_by_position
from lpp_gplvm.predict.contrast import Contrast, Summary

# Scaling and its inverse leave an error in the last digits, which would turn 9 into 9.000000001.
_DIGITS = 13


def _names_in(X: Any) -> Any:
    return getattr(X, "var_names", getattr(X, "columns", None))


def tidied(model: Any, X: Any) -> Any:
    """A DataFrame without its text, and with the fit's columns in the fit's order. Else X."""
    check_order(model, X, "X")
    if not isinstance(X, pd.DataFrame):
        return X
    numbers, fitted = X.select_dtypes(["number", "bool"]), getattr(model, "feature_names_in_", ())
    return numbers[list(fitted)] if set(fitted) == set(numbers.columns) else numbers


def has_other_columns(model: Any, X: Any) -> bool:
    """Whether X describes the training rows by columns that the model was not fitted to."""
    if X is None:
        return False
    given, fitted = _names_in(X), getattr(model, "feature_names_in_", None)
    are_renamed = given is not None and fitted is not None and list(given) != list(fitted)
    return are_renamed or np.shape(X)[1:] != (model.n_features_in_,)


def column_names(model: Any, X: Any = None) -> Any:
    """The columns' names in X or else in the fit; failing those, their positions."""
    if (given := _names_in(X)) is not None:
        return np.asarray(given)
    if has_other_columns(model, X):
        return np.arange(np.shape(X)[1])
    return getattr(model, "feature_names_in_", np.arange(model.n_features_in_))


def row_mask(model: Any, chosen: Any, name: str) -> Mask:
    """A mask of the training rows, from a mask or from positions."""
    check_order(model, chosen, name)
    if isinstance(chosen, pd.Index) and not is_indexed_by_position(model):
        raise ValueError(
            f"{name} is a pandas Index, but the training rows' labels are not their positions. "
            "Give a mask, such as table.index.isin(labels)."
        )
    if isinstance(getattr(chosen, "dtype", None), pd.BooleanDtype):
        chosen = chosen.to_numpy(bool, na_value=False)  # A row without a label is in no class.
    given, count = np.asarray(chosen), len(model.embedding_)
    if given.dtype == bool and given.shape == (count,):
        mask = given
    elif given.ndim == 1 and (given.dtype.kind in "iu" or not len(given)):
        mask = np.isin(np.arange(count), given)
        if mask.sum() < len(given):
            raise ValueError(
                f"{name} holds whole numbers, so they must be distinct positions from 0 to "
                f"{count - 1}. For a class, give a mask such as labels == 1."
            )
    else:
        raise ValueError(
            f"{name} must be True or False for each of the {count:,} training rows, or positions, "
            f"but has the shape {given.shape} and the type {given.dtype}."
        )
    if not mask.any():
        raise ValueError(f"{name} holds no row.")
    return mask


def _points(model: Any) -> Indices:
    """Each training row's point in the atlas, where equal rows are merged."""
    atlas = model.atlas_
    if len(atlas.X) == len(model.embedding_):
        return np.arange(len(atlas.X))
    return np.asarray(atlas.map_index.query(model.embedding_, 1).indices[:, 0])


def training_rows(model: Any, X: Any = None) -> Any:
    """X, or else the rows held, in the units of decoded rows. None if only components are held."""
    if X is not None:
        rows = X.X if hasattr(X, "var_names") else X
        rows = np.ma.filled(rows.astype(float), np.nan) if np.ma.isMaskedArray(rows) else rows
        rows = check_array(
            rows, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
        )
        rows = sparse.csr_array(rows) if sparse.issparse(rows) else rows
        if rows.shape[0] != len(model.embedding_):
            raise ValueError(
                f"X needs a line for each of the {len(model.embedding_):,} training rows, "
                f"but has {rows.shape[0]:,}."
            )
        if has_other_columns(model, X) or model.preparation_.total is None:
            return rows
        return model.preparation_.normalised(rows.astype(float))
    if model.preparation_.reduction is not None:
        return None
    atlas, scaling = model.atlas_, model.scaling_
    rows = scaling.backward(atlas.rows)
    sizes = np.maximum(np.abs(rows), np.abs(scaling.mean))
    powers = 10.0 ** (_DIGITS - np.ceil(np.log10(np.maximum(sizes, 1e-200))))
    powers = np.maximum(powers, 1.0)  # Whole numbers keep all their digits.
    rows = np.rint(rows * powers) / powers + 0.0
    return (rows if atlas.gaps is None else np.where(atlas.gaps, np.nan, rows))[_points(model)]


def contrast(model: Any, group: Mask, other: Mask, X: Any) -> Contrast:
    """Compare two groups on their values or, failing those, on their principal components."""
    if (rows := training_rows(model, X)) is not None:
        return Contrast.of(rows, group, other)
    scores = model.scaling_.backward(model.atlas_.rows)[_points(model)]
    return Contrast.of_normals(*(_summary(model, scores[side]) for side in (group, other)))


def _summary(model: Any, scores: Array) -> Summary:
    reduction = model.preparation_.reduction
    covariance = np.atleast_2d(np.cov(scores.T, bias=True))
    variances = row_dots(reduction.axes.T @ covariance, reduction.axes.T) + reduction.left
    mean = reduction.rows(scores.mean(axis=0, keepdims=True))[0]
    return Summary(np.full(len(mean), len(scores)), mean, np.sqrt(variances) * reduction.units)
