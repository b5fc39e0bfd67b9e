# The settings, the list of fits, and the look-ups that the rules make in them.

import os
import re
import sys
import time
from functools import cache

from snakemake.cli import parse_args
from snakemake.settings.types import DeploymentMethod

from lpp_gplvm.data.sources import SOURCES, mirror_folders
from lpp_gplvm.data.tables.tenx_files import is_tenx, tenx_files
from lpp_gplvm.steps.planning import resources as estimate
from lpp_gplvm.steps.planning import targets
from lpp_gplvm.steps.planning.code import MODELS, PACKAGE, estimator_hash, source_hash
from lpp_gplvm.steps.planning.configuration import load_settings
from lpp_gplvm.steps.planning.contrasts import CLAIM_TITLES, contrasts
from lpp_gplvm.steps.planning.failures import causes
from lpp_gplvm.steps.planning.fits import Fits
from lpp_gplvm.steps.planning.lock import lock_folder
from lpp_gplvm.steps.planning.schema import EXAMPLES_AND_CLAIMS, READER_KEYS, SCORE_FIGURES, Drawing
from lpp_gplvm.steps.provenance import file_hash


def or_exit(function, *arguments):
    """A user's mistake gets one line, without a traceback."""
    try:
        return function(*arguments)
    except ValueError as error:
        sys.exit(str(error))


def one_of(names):
    """A wildcard constraint; with no names it matches nothing."""
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


SETTINGS = or_exit(load_settings, DEFAULTS, config)
FITS = or_exit(Fits, SETTINGS)
DATASETS, METHODS, EXPERIMENTS = FITS.datasets, FITS.methods, FITS.experiments
OUT = os.path.normpath(Path(SETTINGS.output).expanduser())
RUN = f"{OUT}/runs/{{dataset}}/seed{{seed}}"
STEPS = PACKAGE / "steps"
ENVIRONMENT = "../envs/lpp-gplvm.yaml"
REQUESTED = set(parse_args(sys.argv[1:])[1].targets) if "figures" in sys.argv else set()
ONLY_DRAWING = REQUESTED - {"redraw"} == {"figures"}
# `everything` and `targets` do without the tables that users make themselves.
LEFT_OUT = targets.lacking_tables(FITS)
JUDGED = sorted({goal.experiment for goal in SETTINGS.goals} - set(LEFT_OUT))
STARTED = time.time()

# Scripts inherit this path, so an estimator may live beside the Snakefile or in the working folder.
sys.path += [str(workflow.basedir), os.getcwd()]


wildcard_constraints:
    dataset=one_of(DATASETS),
    seed=r"0|[1-9]\d*",
    method=one_of(METHODS),
    experiment=one_of(EXPERIMENTS),
    claim=one_of(CLAIM_TITLES),
    folder="figures|redrawn",


def files_of(target):
    def files(wildcards):
        parts = targets.parts(FITS, [target])
        skipped = [name for name in parts if name in LEFT_OUT and target == "everything"]
        if skipped:
            logger.warning(f"Left out for lack of the open suite's tables: {', '.join(skipped)}")
        kept = [name for name in parts if name not in skipped]
        return [f"{OUT}/{path}" for path in targets.files(FITS, kept)]

    return files


# Settings, by a job's wildcards


def dataset_setting(key):
    return lambda wildcards: getattr(DATASETS[wildcards.dataset], key)


def dataset_settings(*keys):
    return lambda wildcards: DATASETS[wildcards.dataset].model_dump(include=set(keys))


def method_setting(key):
    return lambda wildcards: getattr(METHODS[wildcards.method], key)


def experiment_setting(key):
    return lambda wildcards: getattr(EXPERIMENTS[wildcards.experiment], key)


@cache
def arguments_of(name):
    """A method's `params`, tried on its estimator, so that a misspelt one stops the planning."""
    method = METHODS[name]
    in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    # Under conda, another library's estimator need not be installed here.
    if method.params and not workflow.remote_exec and (method.is_saved or not in_conda):
        from lpp_gplvm.evaluation.training import build

        try:
            build(method.estimator, method.params, 0, 1)
        except ValueError as error:
            sys.exit(f"Error in the configuration: methods.{name}: {error}")
    return dict(sorted(method.params.items()))


def method_code(name):
    return estimator_hash(METHODS[name].estimator, *METHODS[name].before)


def titles(entries, names):
    return {name: entries[name].title or name for name in names}


def development(names):
    """Those of the data sets on which the defaults were tuned."""
    return [name for name in names if DATASETS[name].development]


def method_titles(wildcards):
    return titles(METHODS, EXPERIMENTS[wildcards.experiment].methods)


def method_colors(wildcards):
    return {name: METHODS[name].color for name in method_titles(wildcards) if METHODS[name].color}


def dataset_titles(wildcards):
    return titles(DATASETS, EXPERIMENTS[wildcards.experiment].datasets)


def dataset_title(wildcards):
    return DATASETS[wildcards.dataset].title or wildcards.dataset


def heading(wildcards):
    experiment = EXPERIMENTS[wildcards.experiment]
    title = experiment.title or wildcards.experiment
    return f"{title}. {experiment.description}".rstrip(". ")


def sweep_title(wildcards):
    sweep = EXPERIMENTS[wildcards.experiment].sweep
    return sweep and (sweep.title or sweep.parameter)


def is_categorical(wildcards):
    return getattr(EXPERIMENTS[wildcards.experiment].sweep, "categorical", False)


# Input files


def dataset_files(wildcards):
    dataset = DATASETS[wildcards.dataset]
    if dataset.file:
        path = Path(dataset.file).expanduser()
        try:
            return list(map(str, tenx_files(path) if is_tenx(path) else [path]))
        except ValueError as error:
            sys.exit(f"{path}: {error}")
    source = SOURCES[dataset.source]
    if source.table:
        found = source.find_table(mirror_folders(SETTINGS.mirrors))
        advice = "'The open suite' in docs/experiments.md says how to make it"
        return [str(found or sys.exit(f"No mirror folder has {source.table}; {advice}."))]
    return [f"{OUT}/downloads/{dataset.source}/{name}" for name in source.files]


def content_hash(wildcards):
    """Copying an older file over a user's changes its content but not its age."""
    files = dataset_files(wildcards) if DATASETS[wildcards.dataset].file else []
    return " ".join(file_hash(path) for path in map(Path, files) if path.is_file()) or None


def download_address(wildcards):
    folder = SETTINGS.download.addresses.get(wildcards.source, SOURCES[wildcards.source].address)
    return f"{folder.rstrip('/')}/{wildcards.file}"


def without_rerun(value):
    """A parameter whose change reruns nothing. Snakemake tracks no function that takes `input`."""
    return lambda wildcards, input: value(wildcards) if callable(value) else value


def scored_fits(wildcards):
    """An experiment's fits of one data set and seed."""
    return [run.fit for run in scored_runs(wildcards)]


def scored_runs(wildcards):
    return FITS.of_draw(wildcards.experiment, wildcards.dataset, int(wildcards.seed))


def queried_fits(wildcards):
    """The fits whose models, and not just their maps, the experiment's kind needs."""
    return [] if EXPERIMENTS[wildcards.experiment].kind == "scores" else scored_fits(wildcards)


def run_description(run):
    method = METHODS[run.fit.method]
    return run.setting, run.method, " > ".join([*method.before, method.estimator]), method.params


def pictured_fits(wildcards):
    """The fits whose maps the experiment's figures show."""
    return [run.fit for run in FITS.pictured(wildcards.experiment, wildcards.dataset)]


def shaded_fits(wildcards):
    """The pictured fits whose uncertainty is drawn behind their maps."""
    has_shading = "maps" in EXPERIMENTS[wildcards.experiment].figures
    return [fit for fit in pictured_fits(wildcards) if has_shading and METHODS[fit.method].decodes]


def paged_fits(wildcards):
    """The one fit that the interactive page shows."""
    return [FITS.pages[wildcards.experiment, wildcards.dataset]]


def in_runs(name, fits):
    """The path of a file in the folder of each fit's draw."""
    return [f"{RUN}/{name}".format(**fit._asdict()) for fit in fits]


def of_each(name, fits):
    """An input function for that file of every fit that `fits(wildcards)` lists."""
    return lambda wildcards: in_runs(name, fits(wildcards))


def of_first(name, fits):
    return lambda wildcards: in_runs(name, fits(wildcards))[0]


def draws_of(wildcards):
    experiment = wildcards.experiment
    seeds = dict.fromkeys((run.dataset, run.fit.seed) for run in FITS.runs[experiment])
    return [f"{OUT}/scores/{experiment}/{dataset}/seed{seed}.json" for dataset, seed in seeds]


def claim_scores(wildcards):
    experiments = ["claims", "placement"] if wildcards.claim == "new_samples" else ["claims"]
    return [f"{OUT}/tables/{name}/scores.csv" for name in experiments]


def reference_tables(wildcards):
    paths = targets.files(FITS, SETTINGS.reference.include)
    return [f"{OUT}/{path}" for path in paths if path.startswith("tables/")]


def table(name):
    """The path of a table to draw from: this run's or, for `redraw`, the reference's."""

    def path(wildcards):
        root = SETTINGS.reference.folder if wildcards.folder == "redrawn" else OUT
        return f"{root}/tables/{name}".format(**wildcards)

    return path


def table_of_each_dataset(stem):
    return lambda wildcards: [
        table(f"{{experiment}}/{stem}-{name}.csv")(wildcards) for name in dataset_titles(wildcards)
    ]


# Output files


def reported(path, name, kind):
    """Mark an output for the report. `name` is "TARGET/STEM", and may hold wildcards."""

    def parts(wildcards):
        return name.format(**wildcards).split("/")

    return report(
        path,
        caption="../report/caption.rst",
        category=lambda wildcards: parts(wildcards)[0].replace("_", " ").capitalize(),
        labels=lambda wildcards: {"Name": parts(wildcards)[1], "Kind": kind},
    )


def png_and_pdf(name):
    path = f"{OUT}/{{folder}}/{name}"
    return {"png": reported(f"{path}.png", name, "figure"), "pdf": f"{path}.pdf"}


def csv_tex_and_html(name):
    path = f"{OUT}/tables/{name}"
    html = reported(f"{path}.html", name, "table")
    return {"csv": f"{path}.csv", "tex": f"{path}.tex", "html": html}


# What a job asks a cluster for


def request_to_read(wildcards):
    return estimate.for_reading(DATASETS[wildcards.dataset])


def request_to_fit(fit):
    return estimate.for_fit(DATASETS[fit.dataset], METHODS[fit.method])


def request_to_score(wildcards):
    return estimate.in_turn(
        estimate.for_scoring(DATASETS[fit.dataset]) for fit in scored_fits(wildcards)
    )


def request_to_decode(wildcards):
    return estimate.in_turn(map(request_to_fit, pictured_fits(wildcards)))


def requested(request=lambda wildcards: estimate.Request()):
    """A rule's `resources`. With `turn`, the Slurm profile runs a group's jobs one by one."""

    def amount(resource):
        return lambda wildcards, attempt: request(wildcards).on_attempt(attempt)[resource]

    return {"mem_mb": amount("mem_mb"), "runtime": amount("runtime"), "turn": 1}


def if_short(request, group):
    """Long jobs stay out of groups, which would make their neighbours wait."""
    return lambda wildcards: group if request(wildcards).is_short else None
