"""Checking what users give `plot` and `page` to colour and name the rows by."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.models.row_order import check_order
from lpp_gplvm.models.training_rows import column_names, training_rows


def column_titles(model: Any, X: Any = None) -> list[str]:
    return [it if isinstance(it, str) else f"column {it}" for it in column_names(model, X).tolist()]


def checked_dimensions(asked: Sequence[int] | None, count: int, most: int) -> list[int]:
    """The dimensions to show of a map that has `count`."""
    if asked is None:
        return list(range(min(count, 2)))
    shown = list(asked) if np.ndim(asked) else []
    if not 0 < len(set(shown) & set(range(count))) == len(shown) <= most:
        raise ValueError(
            f"dimensions must be a list of up to {most} different numbers from 0 to {count - 1}, "
            f"not {asked}."
        )
    return [int(dimension) for dimension in shown]


def annotations_of(model: Any, color: Any, X: Any) -> list[Annotation]:
    """From nothing, a feature's name, one column, or a table of columns."""
    if not isinstance(color, str):
        return [
            Annotation.of(name, _one_each(model, cells, "color")) for name, cells in _columns(color)
        ]
    names, rows = column_titles(model, X), training_rows(model, X)
    if color not in names or rows is None:
        raise ValueError(
            f"There is no feature called {color!r}. Give the table or AnnData that has it as X, "
            "or give color a value for each row."
        )
    column = rows[:, [names.index(color)]]
    return [
        Annotation(
            color, (column.toarray() if sparse.issparse(column) else column).ravel().astype(float)
        )
    ]


def _columns(color: Any) -> list[tuple[str, Any]]:
    if color is None:
        return []
    if isinstance(color, Mapping | pd.DataFrame):
        return [(str(name), cells) for name, cells in color.items()]
    if hasattr(color, "columns"):
        return [(name, color[name].to_numpy()) for name in color.columns]
    name = getattr(color, "name", None)
    return [("label" if name is None else str(name), color)]


def row_ids(model: Any, ids: Any, X: Any, color: Any) -> Any:
    """The given IDs, or else the first pandas index at hand, or else the rows' positions."""
    if ids is not None:
        return _one_each(model, ids, "ids")
    at_hand = [getattr(X, "obs", X), *(cells for _, cells in _columns(color))]
    return next((it.index for it in at_hand if hasattr(it, "iloc")), range(len(model.embedding_)))


def _one_each(model: Any, cells: Any, name: str) -> Any:
    check_order(model, cells, name)
    if np.shape(cells) != (count := len(model.embedding_),):
        raise ValueError(
            f"{name} needs one value for each of the {count:,} training rows, "
            f"but has the shape {np.shape(cells)}."
        )
    return cells
