"""`transform` and `impute`: a fitted model applied to another table."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lpp_gplvm
from lpp_gplvm.cli.output import places_frame, staged, whole_table
from lpp_gplvm.cli.recipe import MODEL_NAME, Recipe
from lpp_gplvm.data.tables.reader import Table
from lpp_gplvm.data.tables.writer import write_csv


def transform(options: Namespace) -> None:
    with staged(_csv_files(options.out), options.overwrite) as (scratch,):
        model, table, rows = _load(options)
        places, std = model.transform(rows, return_std=True)
        write_csv(places_frame(table, places, std), scratch)
    print(f"wrote {options.out}")


def impute(options: Namespace) -> None:
    targets = _csv_files(options.out, options.std)
    with staged(targets, options.overwrite) as scratch:
        model, table, rows = _load(options)
        gaps = np.isnan(table.values)
        results = model.impute(rows, return_std=True)
        for values, where, path in zip(results, (gaps, np.ones_like(gaps)), scratch, strict=False):
            write_csv(whole_table(table, values.to_numpy(), where), path)
    print(f"filled {gaps.sum():,} cell(s); wrote {' and '.join(map(str, targets))}")


def _csv_files(*paths: Path | None) -> list[Path]:
    given = [path for path in paths if path]
    for path in given:
        if path.suffix.lower() != ".csv":
            raise ValueError(f"{path}: the output is CSV, so its name must end in .csv")
    return given


def _load(options: Namespace) -> tuple[Any, Table, pd.DataFrame]:
    if options.table.is_dir() or options.table.suffix == ".model":
        raise ValueError(f"{options.table} is not a table; give the model first, then the table")
    path = options.model / MODEL_NAME if options.model.is_dir() else options.model
    path.stat()
    model = lpp_gplvm.load(path)
    recipe = Recipe.from_metadata(model.metadata_, path)
    table = recipe.read(options)
    print(*table.describe(), f"scale: {recipe.scale}, as stored in the model", sep="\n")
    return model, table, pd.DataFrame(table.values, columns=recipe.features, copy=False)
