"""Rule `table`: one table, as CSV, LaTeX and HTML."""

from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.evaluation.tables.typeset import to_html, to_latex
from lpp_gplvm.steps.job import Job, write_text
from lpp_gplvm.steps.results import call_on_results


def run(job: Job) -> None:
    table, title = call_on_results(job), job.settings["title"]
    write_csv(table.numbers, job.output("csv"), "%.6g")
    write_text(job.output("tex"), to_latex(table, title))
    write_text(job.output("html"), to_html(table, title))
