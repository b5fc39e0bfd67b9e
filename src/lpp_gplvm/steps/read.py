"""Rule `read`: a built-in data set or a user's table, in one form."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from lpp_gplvm.data.builtin import READERS
from lpp_gplvm.data.dataset import Dataset
from lpp_gplvm.steps.job import Job, run

_log = logging.getLogger("lpp_gplvm")


def main(job: Job) -> None:
    if job.params.source:
        dataset = READERS[job.params.source]({it.name: it for it in map(Path, job.input.files)})
    else:
        dataset = _users_table(job)
    dataset = replace(dataset, scale=job.params.scale or dataset.scale)
    _log.info("%d rows, %d columns, scale: %s", *dataset.values.shape, dataset.scale)
    dataset.save(job.output.dataset)


def _users_table(job: Job) -> Dataset:
    from lpp_gplvm.data.tables.codes import NO_OTHER_CODE
    from lpp_gplvm.data.tables.reader import read_table

    options = dict(job.params.reader)
    if job.params.counts:
        options["missing"] = [*(options["missing"] or ()), NO_OTHER_CODE]
    table = read_table(Path(job.input.files[0]), id_column=options.pop("id"), **options)
    _log.info("\n".join(table.describe()))
    shape, width = job.params.image_shape or table.image_shape, table.values.shape[1]
    if shape and shape[0] * shape[1] != width:
        raise ValueError(f"image_shape is {shape[0]} × {shape[1]}, but there are {width} features")
    return Dataset(
        values=table.values,
        labels=np.array(table.labels or [""] * len(table.ids)),
        ids=np.array(table.ids),
        scale="global" if shape or job.params.counts else table.default_scale,
        features=np.array(table.features),
        image_shape=np.array(shape) if shape else None,
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
