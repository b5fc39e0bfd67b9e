"""Rule `download`: one file of a built-in data set."""

from pathlib import Path

from lpp_gplvm.data.download import fetch
from lpp_gplvm.steps.job import Job, run


def main(job: Job) -> None:
    target, given = Path(job.output.file), job.params
    fetch(target, given.address, given.sha256, given.mirrors, given.timeout, given.attempts)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
