"""Known effects on the rows, such as a batch, as the GP's mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.matching import Shifts

MOST_CATEGORIES = 1000
Categories = tuple[tuple[str, ...] | None, ...]


def _table(covariates: Any, n_rows: int | None, width: int = 1) -> pd.DataFrame:
    """One column for each covariate. A single row, or a single value, stands for all rows."""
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
    """Categories are compared as text, in which 1.0 is 1."""
    return column.map(str).astype(str).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def _design(table: pd.DataFrame, names: tuple[str, ...], categories: Categories) -> Array:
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
    """The shifts of rows in these `units`, from their standardised design.

    The design has a column for each covariate that is a number, then one for each category of the
    others. `categories` is None for a number.
    """

    names: tuple[str, ...]
    categories: Categories
    centre: Array
    spread: Array
    units: Array
    model: Shifts

    @classmethod
    def of(cls, Y: Array, covariates: Any, units: Array) -> "Effects":
        """Learn the effects on complete rows, whose columns are comparable in these units."""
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
        """What the covariates have added to these rows or, unless `are_shifted`, would add."""
        design = _design(_table(covariates, len(Y), len(self.names)), self.names, self.categories)
        design = np.broadcast_to((design - self.centre) / self.spread, (len(Y), len(self.centre)))
        return self.model(Y / self.units, design, are_shifted) * self.units
