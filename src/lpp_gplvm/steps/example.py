"""Rules `regress` and `project`: the two small examples, which need no data set."""

from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.steps.job import Job, run
from lpp_gplvm.steps.results import call_on_results


def main(job: Job) -> None:
    for name, table in call_on_results(job).items():
        write_csv(table, job.output[name], "%.6g")


if __name__ == "__main__":
    run(main, globals()["snakemake"])
