"""Rule `preprocess`: one draw of training and held-out rows, which all methods share."""

from lpp_gplvm.data.dataset import Dataset
from lpp_gplvm.data.splits import make_split
from lpp_gplvm.steps.job import Job, run


def main(job: Job) -> None:
    dataset = Dataset.load(job.input.dataset)
    make_split(dataset, int(job.wildcards.seed), **job.params.rows).save(job.output.split)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
