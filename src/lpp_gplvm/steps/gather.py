"""Rule `gather`: an experiment's scores as one tidy table, and how each of its fits was made."""

import json
from typing import Any

import pandas as pd

from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.steps.job import Job

_COLUMNS = [
    *("dataset", "setting", "method", "variant", "seed"),
    *("measure", "k", "value", "sampled", "gaps_filled"),
]


def run(job: Job) -> None:
    scores, fits = [], []
    paths = job.input_list("scores")
    for dataset, setting, method, seed, position in job.settings["runs"]:
        found = json.loads(paths[position].read_bytes())
        run = {"dataset": dataset, "setting": setting, "method": method, "seed": seed}
        fit = found["fit"]
        if fit:
            fits.append(run | _fit_row(fit))
        for name, rows in found["scores"].items():
            # A fit's scores come by variant, the baselines' by method.
            names = {"variant": name} if fit else {"method": name, "variant": ""}
            filled = {"gaps_filled": bool(fit and fit["gaps_filled"])}
            scores += [run | names | row | filled for row in rows]
    write_csv(pd.DataFrame(scores, columns=_COLUMNS), job.output("scores"), "%.6g")
    write_csv(pd.DataFrame(fits).convert_dtypes(), job.output("fits"))


def _fit_row(record: dict[str, Any]) -> dict[str, Any]:
    settings = record["settings"]
    (split_hash,) = record["inputs"].values()
    return {
        "estimator": " > ".join([*settings["before"], settings["estimator"]]),
        "params": json.dumps(settings["params"]),
        **{key: record[key] for key in ("solver", "steps", "log_likelihood")},
        **{key: record[key] for key in ("threads", "version", "code")},
        "input_sha256": split_hash,
        "libraries": " ".join(f"{name}={it}" for name, it in record["libraries"].items()),
    }
