"""Rule `gather`: an experiment's scores as one tidy table, and how each of its fits was made."""

import json
from pathlib import Path

import pandas as pd

from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.evaluation.vocabulary import MARKS
from lpp_gplvm.steps.job import Job, run

_COLUMNS = ["dataset", "setting", "method", "variant", "seed", "measure", "k", "value", *MARKS]


def main(job: Job) -> None:
    parts = [json.loads(Path(path).read_bytes()) for path in job.input.scores]
    scores = [dict.fromkeys(MARKS, False) | row for part in parts for row in part["scores"]]
    write_csv(pd.DataFrame(scores, columns=_COLUMNS), job.output.scores, "%.6g")
    fits = pd.DataFrame(row for part in parts for row in part["fits"])
    write_csv(fits.convert_dtypes(), job.output.fits)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
