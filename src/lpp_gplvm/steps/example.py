"""Rules `regress` and `project`: the two small examples, which need no data set."""

from pkgutil import resolve_name

from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.steps.job import Job


def run(job: Job) -> None:
    tables = resolve_name(job.settings["function"])(**job.settings["options"])
    for name, table in tables.items():
        write_csv(table, job.output(name), "%.6g")
