"""Rule `reference`: copy tables, and headline figures with the tables behind them, to commit."""

import os
import shutil
from pathlib import Path

from lpp_gplvm.files import atomic_path
from lpp_gplvm.steps.job import Job, run
from lpp_gplvm.steps.provenance import read_record, verified_hashes, write_text


def main(job: Job) -> None:
    folder, sources = Path(job.params.folder), list(job.input)
    for figure in map(Path, job.input.figures):
        sources += verified_hashes(figure.parent / it for it in read_record(figure)["inputs"])
    copies = {os.path.relpath(source, job.params.results): source for source in sources}
    for name, source in copies.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(folder / name) as scratch:
            shutil.copyfile(source, scratch)

    # Only what an earlier run of this rule listed is ever removed.
    listing = folder / "files.txt"
    listed = listing.read_text("utf-8").splitlines() if listing.exists() else []
    for stale in set(listed) - set(copies):
        (folder / stale).unlink(missing_ok=True)
    write_text(listing, "".join(f"{name}\n" for name in sorted(copies)))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
