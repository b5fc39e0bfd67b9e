"""Rules `plot_…`: one figure, as PNG and PDF, drawn from tables alone."""

from lpp_gplvm.plots.style import journal_style, save
from lpp_gplvm.steps.job import Job, run
from lpp_gplvm.steps.results import call_on_results


def main(job: Job) -> None:
    with journal_style(**job.params.style):
        save(call_on_results(job), job.output)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
