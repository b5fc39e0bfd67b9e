"""Rule `layouts`: the coordinates, uncertainty and convergence of one draw's maps, as tables."""

from pathlib import Path

import numpy as np
import pandas as pd

import lpp_gplvm
from lpp_gplvm.data.splits import Split
from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.evaluation.fitted import HISTORY, Fitted
from lpp_gplvm.evaluation.view import shade
from lpp_gplvm.steps.job import Job, run

_SHADING_SIDE = 56


def main(job: Job) -> None:
    split = Split.load(job.input.split)
    models = {Path(path).parent: path for path in job.input.models}
    points = {"id": split.parts(split.ids)[0], "label": split.parts(split.labels)[0]}
    shading, steps = {}, []
    for method, path in zip(job.params.methods, job.input.maps, strict=True):
        fitted = Fitted.load(path)
        for axis, coordinates in zip("xy", fitted.embedding.T, strict=False):
            points[f"{method}.{axis}"] = coordinates
        if fitted.history is not None:
            steps += [(method, step + 1, *row) for step, row in enumerate(fitted.history)]
            if Path(path).parent in models and fitted.embedding.shape[1] == 2:
                uncertainty = lpp_gplvm.load(models[Path(path).parent]).uncertainty
                shading[method] = shade(fitted.embedding, uncertainty, _SHADING_SIDE).ravel()
    cells = {"cell.index": np.arange(_SHADING_SIDE**2)}
    write_csv(pd.DataFrame(points), job.output.maps, "%.5g")
    write_csv(pd.DataFrame(cells | shading), job.output.shading, "%.4g")
    write_csv(pd.DataFrame(steps, columns=["method", "step", *HISTORY]), job.output.steps, "%.6g")


if __name__ == "__main__":
    run(main, globals()["snakemake"])
