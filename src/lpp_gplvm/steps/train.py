"""Rules `train` and `train_other`: fit one method to one draw, without its labels."""

from collections.abc import Mapping
from typing import Any

from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.steps.job import Job, run


def main(job: Job) -> None:
    estimator, fitted = fit(job, job.input.split, int(job.wildcards.seed), job.params.arguments)
    if job.output.get("model"):
        estimator.save(job.output.model)
    fitted.save(job.output.map)


def fit(job: Job, split: str, seed: int, arguments: Mapping[str, Any]) -> tuple[Any, Fitted]:
    # Imported once `run` has set the threads and eased the garbage collector.
    from lpp_gplvm.evaluation.training import build, train

    estimator = build(job.params.estimator, arguments, seed, job.threads)
    before = [build(name, {}, seed, job.threads) for name in job.params.before]
    return estimator, train(estimator, before, *Split.load(split).given(), job.params.choose_gamma)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
