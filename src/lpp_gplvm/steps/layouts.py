"""Rule `layouts`: the coordinates, uncertainty and convergence of one draw's maps, as tables."""

import numpy as np
import pandas as pd

from lpp_gplvm.data.splits import Split
from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.evaluation.fitted import HISTORY, Fitted
from lpp_gplvm.evaluation.view import shade
from lpp_gplvm.models.storage import load
from lpp_gplvm.steps.job import Job

_SHADING_SIDE = 56


def run(job: Job) -> None:
    split = Split.load(job.input("split"))
    models = {path.parent: path for path in job.input_list("models")}
    points = {"id": split.parts(split.ids)[0], "label": split.parts(split.labels)[0]}
    shading, steps = {}, []
    for method, path in zip(job.settings["methods"], job.input_list("maps"), strict=True):
        fitted = Fitted.load(path)
        for axis, coordinates in zip("xy", fitted.embedding.T, strict=False):
            points[f"{method}.{axis}"] = coordinates
        if fitted.history is not None:
            steps += [(method, step + 1, *row) for step, row in enumerate(fitted.history)]
            if path.parent in models and fitted.embedding.shape[1] == 2:
                uncertainty = load(models[path.parent]).uncertainty
                shading[method] = shade(fitted.embedding, uncertainty, _SHADING_SIDE).ravel()
    cells = {"cell.index": np.arange(_SHADING_SIDE**2)}
    write_csv(pd.DataFrame(points), job.output("maps"), "%.5g")
    write_csv(pd.DataFrame(cells | shading), job.output("shading"), "%.4g")
    write_csv(
        pd.DataFrame(steps, columns=["method", "step", *HISTORY]), job.output("steps"), "%.6g"
    )
