"""Rules `train_EXPERIMENT_METHOD`: the fits of `train`, several in one process."""

from lpp_gplvm.steps.job import Job, run
from lpp_gplvm.steps.train import fit


def main(job: Job) -> None:
    fits = zip(job.input.splits, job.params.seeds, job.params.arguments, strict=True)
    for index, (split, seed, arguments) in enumerate(fits):
        estimator, fitted = fit(job, split, seed, arguments)
        if job.output.models:
            estimator.save(job.output.models[index])
        fitted.save(job.output.maps[index])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
