"""`run`: Snakemake on the packaged workflow, in the current folder."""

import os
import re
import sys
from pathlib import Path
from typing import NoReturn

import lpp_gplvm
from lpp_gplvm.limits import core_limit, memory_limit

_CORES_OPTIONS = ("--cores", "-c", "--jobs", "-j")
# With these, jobs may run on other machines, whose limits are not this one's.
_ELSEWHERE_OPTIONS = ("--profile", "--workflow-profile", "--executor", "-e")


def workflow_folder() -> Path:
    """The folder with the Snakefile: inside the package in a wheel, else the checkout."""
    package = Path(lpp_gplvm.__file__).parent
    return package / "pipeline" if (package / "pipeline").is_dir() else package.parents[1]


def run(arguments: list[str]) -> NoReturn:
    """Replace this process with Snakemake."""
    if sys.platform == "win32":
        raise ValueError(
            "the workflow needs Linux or macOS, so on Windows run it under WSL; "
            "fit, transform and impute work here"
        )
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(arguments)])


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """The user's arguments with our defaults."""
    folder = workflow_folder()
    # The packaged profiles go by the same relative path in any folder.
    arguments = [
        str(folder / argument)
        if argument.startswith("workflow/profiles/") and not Path(argument).exists()
        else argument
        for argument in arguments
    ]
    is_local = not os.environ.get("SNAKEMAKE_PROFILE") and not _has(arguments, _ELSEWHERE_OPTIONS)
    if is_local:
        arguments = _with_memory_limit(arguments)
    if not _has(arguments, (*_CORES_OPTIONS, "--profile", "--executor", "-e")):
        arguments = ["--cores", "all", *arguments]
    # Snakemake's lock outlives a killed run. The Snakefile takes one that the system frees.
    defaults = ["--snakefile", str(folder / "Snakefile"), "--rerun-incomplete", "--nolock"]
    # The default scheduler starts a solver each time a job ends, which costs more than it saves.
    return [*defaults, "--scheduler", "greedy", *_with_cores_counted(arguments)]


def _has(arguments: list[str], options: tuple[str, ...]) -> bool:
    return any(argument.startswith(options) for argument in arguments)


def _with_cores_counted(arguments: list[str]) -> list[str]:
    """Put a number for `--cores all`, since Snakemake's own count ignores quotas."""
    counted = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        means_all = argument == "all" and before in ("--cores", "-c")
        if means_all or argument in ("--cores=all", "-c=all", "-call"):
            argument = argument.removesuffix("all") + str(core_limit())
        counted.append(argument)
    return counted


def _with_memory_limit(arguments: list[str]) -> list[str]:
    """Run only as many jobs at once as fit in memory, unless the user has set a budget."""
    if any(re.match(r"(--res\w*=)?mem(_mi?b)?=", argument) for argument in arguments):
        return arguments
    budget = f"mem_mb={memory_limit() // 10**6}"
    # Snakemake keeps only the last --resources, so the budget joins the user's if there is one.
    for at in reversed(range(len(arguments))):
        if arguments[at] in ("--resources", "--res"):
            return [*arguments[: at + 1], budget, *arguments[at + 1 :]]
    return [f"--resources={budget}", *arguments]
