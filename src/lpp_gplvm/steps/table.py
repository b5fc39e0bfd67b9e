"""Rules `tabulate_…`: one table, as CSV, LaTeX and HTML."""

from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.evaluation.tables.typeset import to_html, to_latex
from lpp_gplvm.steps.job import Job, run
from lpp_gplvm.steps.provenance import write_text
from lpp_gplvm.steps.results import call_on_results


def main(job: Job) -> None:
    table = call_on_results(job)
    write_csv(table.numbers, job.output.csv, "%.6g")
    write_text(job.output.tex, to_latex(table, job.params.heading))
    write_text(job.output.html, to_html(table, job.params.heading))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
