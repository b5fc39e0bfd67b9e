"""`transform` and `impute`: a fitted model applied to another table."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lpp_gplvm
from lpp_gplvm.cli.output import places_frame, staged
from lpp_gplvm.cli.recipe import MODEL_NAME, Recipe
from lpp_gplvm.data.tables.reader import Table
from lpp_gplvm.data.tables.scaling import ColumnScaling, Floats
from lpp_gplvm.data.tables.writer import write_csv


def transform(options: Namespace) -> None:
    with staged(_csv_files(options.out), options.overwrite) as (scratch,):
        model, table, scaling = _load(options)
        places, std = model.transform(scaling.apply(table.values), return_std=True)
        write_csv(places_frame(table, places, std), scratch)
    print(f"wrote {options.out}")


def impute(options: Namespace) -> None:
    targets = _csv_files(options.out, options.std)
    with staged(targets, options.overwrite) as scratch:
        model, table, scaling = _load(options)
        missing = np.isnan(table.values)
        gappy = missing.any(axis=1)
        filled, std = table.values.copy(), np.zeros_like(table.values)
        if gappy.any():
            mean, spread = model.impute(scaling.apply(table.values[gappy]), return_std=True)
            # Only the gaps: scaling there and back would round the observed values.
            filled[missing] = scaling.invert(mean)[missing[gappy]]
            std[missing] = (spread * scaling.scale)[missing[gappy]]
        for values, path in zip((filled, std), scratch, strict=False):
            write_csv(_whole_table(table, values), path)
    print(f"filled {missing.sum():,} cells; wrote {' and '.join(map(str, targets))}")


def _csv_files(*paths: Path | None) -> list[Path]:
    given = [path for path in paths if path]
    for path in given:
        if path.suffix.lower() != ".csv":
            raise ValueError(f"{path}: the output is CSV, so its name must end in .csv")
    return given


def _load(options: Namespace) -> tuple[Any, Table, ColumnScaling]:
    path = options.model / MODEL_NAME if options.model.is_dir() else options.model
    path.stat()
    model = lpp_gplvm.load(path)
    recipe = Recipe.from_metadata(model.metadata_, path)
    table = recipe.read(options)
    print(*table.describe(), f"scale: {recipe.scaling.mode}, as stored in the model", sep="\n")
    return model, table, recipe.scaling


def _whole_table(table: Table, values: Floats) -> pd.DataFrame:
    """All of the file's columns in their order, with these values as the features."""
    return pd.DataFrame(
        {
            name: values[:, column] if isinstance(column, int) else column
            for name, column in table.columns.items()
        }
    )
