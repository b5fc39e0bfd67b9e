"""Reading the workflow's own tables back, to hand them to a function."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from lpp_gplvm.data.tables.cells import clean
from lpp_gplvm.steps.job import Job

_TEXT = (
    *("dataset", "setting", "method", "variant", "id", "label"),
    *("claim", "rival", "rival_variant"),
)


def read_result(path: Path) -> Any:
    if path.suffix == ".npz":
        with np.load(path) as stored:
            return dict(stored)
    header = pd.read_csv(path, nrows=0).columns
    # Text such as "NA" or "007" stays as it is; only in numbers is an empty cell missing.
    numbers = {name: [""] for name in header if name not in _TEXT}
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=numbers
    )
    return table.assign(**{name: table[name].map(clean) for name in header if name in _TEXT})


def call_on_results(job: Job) -> Any:
    """Call the job's function with its options and, under their names, its input tables."""
    tables: dict[str, Any] = {}
    for name in job.inputs:
        found = [read_result(path) for path in job.input_list(name)]
        tables[name] = found if name in job.settings["lists"] else found[0]
    return resolve_name(job.settings["function"])(**tables, **job.settings["options"])
