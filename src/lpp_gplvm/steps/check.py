"""Rule `check`: fail unless this run's scores agree with the reference results."""

import logging

from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.evaluation.tables.agreement import agreement
from lpp_gplvm.steps.job import Job, run
from lpp_gplvm.steps.results import read_result


def main(job: Job) -> None:
    fresh, reference = read_result(job.input.fresh), read_result(job.input.reference)
    table = agreement(fresh, reference, **job.params.tolerance)
    logging.getLogger("lpp_gplvm").info("\n%s", table.to_string(index=False))
    failed = table[~table["agrees"]]
    if len(failed):
        examples = "; ".join(
            f"{row.method} on {row.dataset} has {row.measure} {row.fresh:.3f}, "
            f"not {row.reference:.3f} ± {row.tolerance:.3f}"
            for row in failed.head(3).itertuples()
        )
        raise ValueError(
            f"{len(failed)} of {len(table)} scores differ from the reference: {examples}. "
            "The log lists them all."
        )
    write_csv(table, job.output.table, "%.6g")


if __name__ == "__main__":
    run(main, globals()["snakemake"])
