"""Rule `page`: the interactive map of one data set."""

import logging

import lpp_gplvm
from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.data.splits import Split
from lpp_gplvm.plots.page.writer import build_page
from lpp_gplvm.steps.job import Job, run


def main(job: Job) -> None:
    split = Split.load(job.input.split)
    values, labels, ids = (split.parts(it)[0] for it in (split.values, split.labels, split.ids))
    shape, names = split.image_shape, split.features
    page = build_page(
        lpp_gplvm.load(job.input.model),
        title=job.params.title,
        values=values,
        features=[f"column {at + 1}" for at in range(values.shape[1])]
        if names is None
        else names.tolist(),
        ids=ids.tolist(),
        annotations=[Annotation.of("label", labels)] if any(labels) else [],
        image_shape=None if shape is None else (int(shape[0]), int(shape[1])),
        scaling=split.scaling,
    )
    page.save(job.output.page)
    logging.getLogger("lpp_gplvm").info(page.contents)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
