"""Rule `decode`: the images that a model decodes on a grid over its map."""

import numpy as np

import lpp_gplvm
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.view import view_grid
from lpp_gplvm.files import atomic_path
from lpp_gplvm.steps.job import Job, run

_IMAGES_PER_SIDE = 18


def main(job: Job) -> None:
    split, model = Split.load(job.input.split), lpp_gplvm.load(job.input.model)
    if split.image_shape is None or model.embedding_.shape[1] != 2:
        raise ValueError("the manifold figure needs images and a map with n_components: 2")
    places = view_grid(model.embedding_, _IMAGES_PER_SIDE, margin=0.0)
    images = split.scaling.invert(model.inverse_transform(places))
    with atomic_path(job.output.grid) as scratch:
        np.savez(
            scratch,
            images=images.reshape(_IMAGES_PER_SIDE, _IMAGES_PER_SIDE, *split.image_shape),
            uncertainty=model.uncertainty(places).reshape(_IMAGES_PER_SIDE, _IMAGES_PER_SIDE)
            * split.scale.mean(),
            embedding=model.embedding_,
            value_range=[np.nanmin(split.values), np.nanmax(split.values)],
        )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
