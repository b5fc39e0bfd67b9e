"""Rule `reference`: copy tables and headline figures, with their provenance, to be committed."""

import shutil
from pathlib import Path

from lpp_gplvm.files import atomic_path
from lpp_gplvm.steps.job import Job, write_text
from lpp_gplvm.steps.provenance import record_path


def run(job: Job) -> None:
    folder = Path(job.settings["folder"])
    copies = {}
    for source, name in zip(job.input_list("files"), job.settings["names"], strict=True):
        copies[folder / name] = source
        if source.suffix == ".csv":
            copies[record_path(folder / name)] = record_path(source)
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(target) as scratch:
            shutil.copyfile(source, scratch)

    # Only what an earlier run of this rule listed is ever removed.
    listing = folder / "files.txt"
    earlier = listing.read_text().splitlines() if listing.exists() else []
    for stale in {folder / name for name in earlier} - set(copies):
        stale.unlink(missing_ok=True)
    names = "".join(f"{path.relative_to(folder)}\n" for path in sorted(copies))
    write_text(listing, names)
    write_text(job.output("listing"), names)
