"""Rule `figure`: one figure, as PNG and PDF, drawn from tables alone."""

from lpp_gplvm.plots.style import journal_style, save
from lpp_gplvm.steps.job import Job
from lpp_gplvm.steps.results import call_on_results


def run(job: Job) -> None:
    with journal_style(**job.settings["style"]):
        save(call_on_results(job), job.outputs.values())
