"""`transform` and `impute`: a fitted model applied to another table."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import lpp_gplvm
from lpp_gplvm.cli.output import places_frame, staged, whole_table
from lpp_gplvm.cli.recipe import MODEL_NAME, Recipe, covariates, named_rows
from lpp_gplvm.data.tables.reader import Table
from lpp_gplvm.data.tables.writer import write_csv


def transform(options: Namespace) -> None:
    with staged(_csv_files(options.out), options.overwrite) as (scratch,):
        model, table, rows = _load(options)
        places, std = model.transform(rows, return_std=True, covariates=covariates(table))
        write_csv(places_frame(table, places, std), scratch)
    print(f"wrote {options.out}")


def impute(options: Namespace) -> None:
    targets = _csv_files(options.out, options.std)
    with staged(targets, options.overwrite) as scratch:
        model, table, rows = _load(options)
        if table.is_matrix:
            raise ValueError(
                f"{options.table}: impute fills the gaps of a table, not of an AnnData, 10x or "
                "sparse matrix, whose zeros are data"
            )
        gaps = np.isnan(table.values)
        results = model.impute(rows, return_std=True, covariates=covariates(table))
        for values, where, path in zip(results, (gaps, np.ones_like(gaps)), scratch, strict=False):
            write_csv(whole_table(table, np.asarray(values), where), path)
    print(f"filled {gaps.sum():,} cell(s); wrote {' and '.join(map(str, targets))}")


def _csv_files(*paths: Path | None) -> list[Path]:
    given = [path for path in paths if path]
    for path in given:
        if path.suffix.lower() != ".csv":
            raise ValueError(f"{path}: the output is CSV, so its name must end in .csv")
    return given


def _load(options: Namespace) -> tuple[Any, Table, Any]:
    if (options.table / MODEL_NAME).exists() or options.table.suffix == ".model":
        raise ValueError(f"{options.table} is not a table; give the model first, then the table")
    path = options.model / MODEL_NAME if options.model.is_dir() else options.model
    path.stat()
    model = lpp_gplvm.load(path)
    recipe = Recipe.from_metadata(model.metadata_, path)
    table = recipe.read(options)
    print(*table.describe(), f"scale: {recipe.scale}, as stored in the model", sep="\n")
    # The reader has matched the columns by name, and a sparse matrix cannot carry names.
    warnings.filterwarnings("ignore", "X (has|does not have valid) feature names")
    return model, table, named_rows(table, recipe.features)
