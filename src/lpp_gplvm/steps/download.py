"""Rule `download`: one file of a built-in data set."""

from pathlib import Path

from lpp_gplvm.data.download import fetch
from lpp_gplvm.steps.job import Job, run


def main(job: Job) -> None:
    target, site = Path(job.output.file), job.params.site
    address = f"{site.pop('address').rstrip('/')}/{target.name}"
    fetch(target, address, job.params.sha256, **site)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
