"""`run`: Snakemake on the packaged workflow, in the current folder."""

import os
import sys
from pathlib import Path
from typing import NoReturn

import lpp_gplvm

_CHOOSE_CORES = ("--cores", "-c", "--jobs", "-j", "--profile", "--executor", "-e")


def workflow_folder() -> Path:
    """The folder with the Snakefile: inside the package in a wheel, else the checkout."""
    package = Path(lpp_gplvm.__file__).parent
    return package / "pipeline" if (package / "pipeline").is_dir() else package.parents[1]


def run(arguments: list[str]) -> NoReturn:
    folder = workflow_folder()
    # Snakemake's lock outlives a killed run. The Snakefile takes one that the system frees.
    defaults = ["--snakefile", str(folder / "Snakefile"), "--rerun-incomplete", "--nolock"]
    # The default scheduler starts a solver each time a job ends, which costs more than it saves.
    defaults += ["--scheduler", "greedy"]
    if not any(argument.startswith(_CHOOSE_CORES) for argument in arguments):
        defaults += ["--cores", "all"]
    # The packaged profiles go by the same relative path in any folder.
    arguments = [
        str(folder / argument)
        if argument.startswith("workflow/profiles/") and not Path(argument).exists()
        else argument
        for argument in arguments
    ]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *defaults, *arguments])
