"""Rule `page`: the interactive map of one data set."""

import logging

import lpp_gplvm
from lpp_gplvm.data.splits import Split
from lpp_gplvm.plots.page.writer import write_map_page
from lpp_gplvm.steps.job import Job, run


def main(job: Job) -> None:
    split = Split.load(job.input.split)
    labels, shape = split.parts(split.labels)[0].tolist(), split.image_shape
    embedded = write_map_page(
        job.output.page,
        lpp_gplvm.load(job.input.model),
        title=job.params.title,
        values=split.parts(split.values)[0].astype(float),
        features=None if split.features is None else split.features.tolist(),
        ids=split.parts(split.ids)[0].tolist(),
        labels=labels if any(labels) else None,
        image_shape=None if shape is None else (int(shape[0]), int(shape[1])),
        scaling=split.scaling,
    )
    logging.getLogger("lpp_gplvm").info(embedded)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
