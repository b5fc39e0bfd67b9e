"""The workflow's cost for a target, and how much of it is not fitting.

    python benchmarks/workflow.py [TARGET] [OTHER_CHECKOUT] [SNAKEMAKE ARGUMENTS]

With another checkout, such as an earlier release, the two take turns on the same target.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd


def measure(checkout, target, arguments):
    """Wall and processor seconds of a run in an empty folder, and the seconds inside its fits."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    command = [sys.executable, "-m", "lpp_gplvm.cli", "run", target, *arguments]
    with tempfile.TemporaryDirectory() as folder:
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        after, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - started
        scores = pd.concat(map(pd.read_csv, Path(folder).glob("results/tables/*/scores.csv")))
        jobs = len(list(Path(folder).glob("results/logs/**/*.log")))
    fits = scores.query("measure == 'seconds'").drop_duplicates(["dataset", "method", "value"])
    return jobs, len(fits), wall, sum(after[:2]) - sum(before[:2]), fits["value"].sum()


if __name__ == "__main__":
    target, *arguments = sys.argv[1:] or ["demo"]
    checkouts = [Path(__file__).parents[1]]
    if arguments and not arguments[0].startswith("-"):
        checkouts.append(Path(arguments.pop(0)).resolve())
    print("| Checkout | Jobs | Fits | Wall, s | Processor, s | In fits, s | The rest, s |")
    print("|---" * 7 + "|")
    for checkout in checkouts:
        jobs, fits, wall, processor, fitting = measure(checkout, target, arguments)
        seconds = " | ".join(f"{it:.1f}" for it in (wall, processor, fitting, processor - fitting))
        print(f"| {checkout.name} | {jobs} | {fits} | {seconds} |", flush=True)
