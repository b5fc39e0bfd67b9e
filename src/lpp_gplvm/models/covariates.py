"""Known effects on the rows, such as a batch, which are taken out before the map is fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.matching import Shifts

MOST_CATEGORIES = 1000
Categories = tuple[tuple[str, ...] | None, ...]


def _table(covariates: Any, n_rows: int | None, width: int = 1) -> pd.DataFrame:
    """The covariates with a column for each. A single row, or value, stands for all rows."""
    # A table of another library, such as Polars, has columns but no `iloc`.
    if hasattr(covariates, "columns") and not hasattr(covariates, "iloc"):
        covariates = {name: covariates[name].to_numpy() for name in covariates.columns}
    values = covariates.values() if isinstance(covariates, dict) else [covariates]
    is_one_row = all(map(np.isscalar, values)) or (width > 1 and np.ndim(covariates) == 1)
    table = pd.DataFrame([covariates] if is_one_row else covariates).infer_objects()
    if n_rows is not None and len(table) not in (1, n_rows):
        raise ValueError(f"covariates has {len(table)} rows, but the data has {n_rows}.")
    for name, column in table.items():
        if column.isna().any() or (column.dtype.kind == "f" and np.isinf(column).any()):
            raise ValueError(f"Covariate {name!r} has a missing or infinite value.")
    return table.set_axis(table.columns.astype(str), axis=1)


def _text(column: pd.Series) -> pd.Series:
    """The categories as text, with 1.0 written as 1 so that the two are the same category."""
    return column.map(str).astype(str).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def _design(table: pd.DataFrame, names: tuple[str, ...], categories: Categories) -> Array:
    """The design matrix. Columns are matched by name or, failing that, by position."""
    if set(names) <= set(table.columns):
        table = table[list(names)]
    elif table.shape[1] != len(names) or (len(names) > 1 and table.columns[0] != "0"):
        raise ValueError(f"The model was fitted with the covariates {list(names)}.")
    numbers, indicators = [], []
    for name, known, (_, column) in zip(names, categories, table.items(), strict=True):
        if known is None:
            numbers.append(column.to_numpy(float))
            continue
        codes = pd.Index(known).get_indexer(_text(column))
        if (codes < 0).any():
            raise ValueError(
                f"Covariate {name!r} has the category {_text(column)[codes < 0].iloc[0]!r}, "
                "whose effect is unknown: the fit did not see it. Fit again with those rows."
            )
        indicators.append(codes[:, None] == np.arange(len(known)))
    return np.column_stack([*numbers, *indicators]).astype(float)


@dataclass(frozen=True, eq=False)
class Effects:
    """How covariates shift the rows.

    The design matrix has a column for each covariate that is a number, and then one for each
    category of the others. `categories` lists each covariate's, or has None for a number. `centre`
    and `spread` standardise the design, and `model` predicts from it the shifts of the rows divided
    by `units`.
    """

    names: tuple[str, ...]
    categories: Categories
    centre: Array
    spread: Array
    units: Array
    model: Shifts

    @classmethod
    def of(cls, Y: Array, covariates: Any, units: Array) -> "Effects":
        """Learn the effects from rows without gaps, whose columns are comparable in these units."""
        if len(table := _table(covariates, None)) != len(Y):
            raise ValueError(f"covariates has {len(table)} rows, but the data has {len(Y)}.")
        categories = tuple(
            None if column.dtype.kind == "f" else tuple(sorted(_text(column).unique()))
            for _, column in table.items()
        )
        for name, known in zip(table.columns, categories, strict=True):
            if known and len(known) > min(MOST_CATEGORIES, len(Y) // 2):
                raise ValueError(
                    f"Covariate {name!r} has {len(known):,} categories in {len(Y):,} rows, too "
                    "many to estimate. If it is a measurement, give it as floats."
                )
        names, n_numbers = tuple(table.columns), categories.count(None)
        design = _design(table, names, categories)
        batches = np.unique(design[:, n_numbers:], axis=0, return_inverse=True)[1]
        centre = design.mean(axis=0)
        spread = np.where(np.ptp(design, axis=0), design.std(axis=0), np.inf)
        model = Shifts.of(Y / units, (design - centre) / spread, batches, n_numbers)
        return cls(names, categories, centre, spread, units, model)

    def shifts(self, Y: Array, covariates: Any, are_shifted: bool) -> Array:
        """What the covariates have added to these rows if `are_shifted`, or else would add."""
        design = _design(_table(covariates, len(Y), len(self.names)), self.names, self.categories)
        design = np.broadcast_to((design - self.centre) / self.spread, (len(Y), len(self.centre)))
        return self.model(Y / self.units, design, are_shifted) * self.units
