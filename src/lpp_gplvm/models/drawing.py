"""Checking what users give `plot` and `page` to colour and name the rows by."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.models.training_rows import column_names, training_rows


def column_titles(model: Any, X: Any = None) -> list[str]:
    return [it if isinstance(it, str) else f"column {it}" for it in column_names(model, X).tolist()]


def checked_dimensions(asked: Sequence[int] | None, count: int, most: int) -> list[int]:
    """The dimensions to show of a map that has `count`."""
    shown = list(range(min(count, 2)) if asked is None else asked)
    if not 0 < len(set(shown) & set(range(count))) == len(shown) <= most:
        raise ValueError(
            f"dimensions must be up to {most} different numbers from 0 to {count - 1}, not {asked}."
        )
    return [int(dimension) for dimension in shown]


def annotations_of(model: Any, color: Any) -> list[Annotation]:
    """From nothing, a feature's name, one column, or a table of columns."""
    if color is None:
        return []
    if isinstance(color, str):
        names, rows = column_titles(model), training_rows(model)
        if color not in names or rows is None:
            raise ValueError(
                f"The model holds no feature called {color!r}; give color a value for each row."
            )
        return [Annotation(color, rows[:, names.index(color)])]
    if isinstance(color, Mapping | pd.DataFrame):
        columns = list(color.items())
    else:
        columns = [("label" if getattr(color, "name", None) is None else color.name, color)]
    count = len(model.embedding_)
    return [Annotation.of(str(name), _one_each(cells, count, "color")) for name, cells in columns]


def row_ids(count: int, ids: Any, X: Any, color: Any) -> Any:
    if ids is not None:
        return _one_each(ids, count, "ids")
    indexed = [it for it in (getattr(X, "obs", X), color) if hasattr(it, "iloc")]
    return indexed[0].index if indexed else range(count)


def _one_each(cells: Any, count: int, name: str) -> Any:
    if np.shape(cells) != (count,):
        raise ValueError(
            f"{name} needs one value for each of the {count:,} training rows, "
            f"but has the shape {np.shape(cells)}."
        )
    return cells
