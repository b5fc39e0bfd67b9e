"""Rule `read`: a built-in data set or a user's table, in one form."""

import logging
from dataclasses import replace

import numpy as np

from lpp_gplvm.data.builtin import READERS
from lpp_gplvm.data.dataset import Dataset
from lpp_gplvm.steps.job import Job

_log = logging.getLogger(__name__)


def run(job: Job) -> None:
    settings = job.settings
    if settings["source"]:
        dataset = READERS[settings["source"]]({path.name: path for path in job.input_list("files")})
    else:
        dataset = _users_table(job)
    dataset = replace(dataset, scale=settings["scale"] or dataset.scale)
    _log.info("%d rows, %d columns, scale: %s", *dataset.values.shape, dataset.scale)
    dataset.save(job.output("dataset"))


def _users_table(job: Job) -> Dataset:
    from lpp_gplvm.data.tables.reader import read_table

    table = read_table(job.input("files"), **job.settings["reader"])
    _log.info("\n".join(table.describe()))
    shape, width = job.settings["image_shape"] or table.image_shape, table.values.shape[1]
    if shape and shape[0] * shape[1] != width:
        raise ValueError(f"image_shape is {shape[0]} × {shape[1]}, but there are {width} features")
    return Dataset(
        values=table.values,
        labels=np.array(table.labels or [""] * len(table.values)),
        ids=np.array(table.ids),
        scale="global" if shape else table.default_scale,
        features=np.array(table.features),
        image_shape=np.array(shape) if shape else None,
    )
