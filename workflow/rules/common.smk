# The plan, and the glue that turns one of its tasks into a rule's directives.

import json
import re
import sys
import time

import yaml
from snakemake.settings.types import DeploymentMethod

from lpp_gplvm.steps.planning.code import PACKAGE
from lpp_gplvm.steps.planning.configuration import load_settings
from lpp_gplvm.steps.planning.failures import causes
from lpp_gplvm.steps.planning.lock import lock_folder
from lpp_gplvm.steps.planning.plan import Plan
from lpp_gplvm.steps.planning.tasks import Tasks


def or_exit(function, *arguments, **named):
    """A user's mistake gets one line, without a traceback."""
    try:
        return function(*arguments, **named)
    except ValueError as error:
        sys.exit(str(error))


PLAN = or_exit(Plan, or_exit(load_settings, DEFAULTS, config))
TASKS = Tasks(PLAN)
OUT = PLAN.output
STARTED = time.time()

ENVIRONMENT = "../envs/lpp-gplvm.yaml"
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if USES_CONDA else sys.executable
# The job travels on standard input, which has no limit on length and which no shell interprets.
RUN_STEP = "printf '%s\\n' {params.order:q} {params.files:q} | {params.launcher:q} {log:q}"
CAPTIONS = yaml.safe_load((Path(DEFAULTS).parent / "workflow/report/captions.yaml").read_bytes())


def task(name, wildcards):
    return or_exit(TASKS.of, name, **dict(wildcards.items()))


def inputs(name):
    def files(wildcards):
        requested = set(workflow.dag_settings.targets)
        if name != "figure" and requested and requested <= {"figures", "redraw"}:
            # Snakemake takes a file as it is, however stale, if its rule lacks an input.
            return {"absent": f"{OUT}/only-drawing"}
        return task(name, wildcards).inputs

    return unpack(files)


def threads_of(name):
    return lambda wildcards: task(name, wildcards).threads


def params(name):
    """Snakemake reruns a job when `order` changes, but not the two that take `input`."""

    def files(wildcards, input, output):
        described = {
            "inputs": dict(input.items()),
            "outputs": dict(output.items()),
            "site": task(name, wildcards).site,
        }
        return json.dumps(described)

    return {
        "order": lambda wildcards: task(name, wildcards).order(),
        "files": files,
        "launcher": lambda wildcards, input: [PYTHON, "-P", str(PACKAGE / "steps" / "__main__.py")],
    }


def needs(name):
    def need(resource):
        return lambda wildcards, attempt: task(name, wildcards).need.at(attempt)[resource]

    return {resource: need(resource) for resource in ("mem_mb", "runtime")}


def if_short(name, group):
    """Long jobs stay out of groups, which would make their neighbours wait."""
    return lambda wildcards: group if task(name, wildcards).need.is_short else None


def one_of(names):
    """A wildcard constraint; with no names it matches nothing."""
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"


def names_in(folder):
    return one_of(name for its_folder, name in PLAN.products if its_folder == folder)


def methods_saved(is_saved):
    return one_of(fit.name for fit in PLAN.fits.values() if fit.method.is_saved == is_saved)


def as_rst(text):
    """Users' text, with nothing left that reStructuredText would act on."""
    return re.sub(r"([^\w\s]|_)", r"\\\1", " ".join(text.split()))


def caption(folder):
    def text(wildcards, input):
        product = PLAN.products[folder, wildcards.name]
        return f"{as_rst(product.title)}. {as_rst(product.description)} {CAPTIONS[product.caption]}"

    return text


def reported(path, folder):
    """Mark an output for the report, under its target's name."""
    return report(
        path,
        caption="../report/caption.rst",
        category=lambda wildcards: Path(wildcards.name).parent.name.replace("_", " ").capitalize(),
        labels=lambda wildcards: {"Name": Path(wildcards.name).name, "Kind": folder[:-1]},
    )


wildcard_constraints:
    dataset=r"\w+",
    experiment=one_of(PLAN.experiments),
    draw=r"[^/]+/seed\d+",
    method=r"[^/]+",
    trial=r"[a-z]+(-[\d.e-]+)?",
