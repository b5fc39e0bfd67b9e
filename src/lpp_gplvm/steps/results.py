"""Reading the workflow's own tables back, to hand them to a function."""

from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from lpp_gplvm.data.tables.cells import clean
from lpp_gplvm.steps.job import Job

_TEXT_COLUMNS = (
    *("dataset", "setting", "method", "variant", "id", "label"),
    *("claim", "rival", "rival_variant"),
)


def read_result(path: str) -> Any:
    if Path(path).suffix == ".npz":
        with np.load(path) as stored:
            return dict(stored)
    header = pd.read_csv(path, nrows=0).columns
    # Text such as "NA" or "007" stays as it is; only in numbers is an empty cell missing.
    numbers = {name: [""] for name in header if name not in _TEXT_COLUMNS}
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT_COLUMNS, str), keep_default_na=False, na_values=numbers
    )
    return table.assign(
        **{name: table[name].map(clean) for name in header if name in _TEXT_COLUMNS}
    )


def call_on_results(job: Job) -> Any:
    """Call `params.function` with those of the rule's input tables and params that it names."""
    function = resolve_name(job.params.function)
    offered = dict(job.params.items()) | {
        name: read_result(it) if isinstance(it, str) else [read_result(path) for path in it]
        for name, it in job.input.items()
    }
    return function(**{it: offered[it] for it in signature(function).parameters if it in offered})
