"""Rule `download`: one file of a built-in data set."""

import os

from lpp_gplvm.data.download import fetch
from lpp_gplvm.steps.job import Job


def run(job: Job) -> None:
    target, site = job.output("file"), job.site
    from_environment = filter(None, os.environ.get("LPP_GPLVM_MIRROR", "").split(os.pathsep))
    fetch(
        target,
        f"{site['address'].rstrip('/')}/{target.name}",
        job.settings["sha256"],
        [*from_environment, *site["mirrors"]],
        site["timeout"],
        site["attempts"],
    )
