"""For each rule, what a job with given wildcards reads, is told and needs."""

import json
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lpp_gplvm.data.sources import SOURCES
from lpp_gplvm.steps.planning import resources
from lpp_gplvm.steps.planning.code import code_hash
from lpp_gplvm.steps.planning.plan import Plan
from lpp_gplvm.steps.planning.products import Product
from lpp_gplvm.steps.planning.resources import Need
from lpp_gplvm.steps.planning.runs import Draw, Fit
from lpp_gplvm.steps.planning.schema import READER_KEYS, DataSet, Experiment
from lpp_gplvm.steps.provenance import file_hash

Inputs = dict[str, str | list[str]]


@dataclass(frozen=True)
class Task:
    """One job. `uses` names the code that its step loads by name rather than by import."""

    step: str
    inputs: Inputs
    settings: dict[str, Any]
    need: Need = field(default_factory=Need)
    uses: tuple[str, ...] = ()
    threads: int = 1
    site: dict[str, Any] = field(default_factory=dict)

    def order(self) -> str:
        """All that decides the result, bar the inputs: the job reruns when this changes."""
        code = code_hash(f"lpp_gplvm.steps.{self.step}", *self.uses)
        return json.dumps({"step": self.step, "code": code, "settings": self.settings})


class Tasks:
    """A method for each rule, whose arguments are the rule's wildcards."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.settings, self.output = plan, plan.settings, plan.output
        self.of = cache(self._of)

    def _of(self, rule: str, **wildcards: str) -> Task:
        task: Task = getattr(self, rule)(**wildcards)
        return task

    def download(self, source: str, file: str) -> Task:
        download = self.settings.download
        site = {
            "address": download.addresses.get(source, SOURCES[source].address),
            "mirrors": self.settings.mirrors,
            **download.model_dump(include={"timeout", "attempts"}),
        }
        return Task("download", {}, {"sha256": SOURCES[source].files[file]}, site=site)

    def read(self, dataset: str) -> Task:
        it = self.settings.datasets[dataset]
        settings = it.model_dump(include={"source", "scale", "image_shape"})
        if it.source:
            files = [
                f"{self.output}/downloads/{it.source}/{name}" for name in SOURCES[it.source].files
            ]
        else:
            path = Path(it.file or "").expanduser()
            files, reader = [str(path)], it.model_dump(include=set(READER_KEYS))
            reader["id_column"] = reader.pop("id")
            # Copying an older file over this one changes its content but not its age.
            settings |= {"reader": reader, "sha256": path.is_file() and file_hash(path)}
        return Task("read", {"files": files}, settings, resources.for_reading(it))

    def preprocess(self, draw: str) -> Task:
        it = self.plan.draws[draw]
        settings = {"seed": it.seed, "published": self._data(it).published, **it.drawing}
        inputs: Inputs = {"dataset": f"{self.output}/data/{it.dataset}.npz"}
        return Task("preprocess", inputs, settings, resources.for_reading(self._data(it)))

    def train(self, draw: str, method: str) -> Task:
        fit = self.plan.fits[f"{draw}/{method}"]
        settings = fit.method.model_dump(include={"estimator", "before", "choose_gamma"})
        settings |= {"params": dict(sorted(fit.method.params.items())), "seed": fit.draw.seed}
        need = resources.for_fit(self._data(fit.draw), fit)
        uses = (fit.method.estimator, *fit.method.before)
        return Task("train", self._split(fit.draw), settings, need, uses, fit.method.threads)

    def evaluate(self, draw: str, method: str, trial: str) -> Task:
        fit, task = self.plan.fits[f"{draw}/{method}"], self.baselines(draw, trial)
        task.inputs["map"] = self._file(fit, "map")
        if trial != "scores":
            task.inputs["model"] = self._file(fit, "model")
        return task

    def baselines(self, draw: str, trial: str) -> Task:
        it, scoring, (kind, _, gaps) = (
            self.plan.draws[draw],
            self.settings.scoring,
            trial.partition("-"),
        )
        options = {
            "scores": scoring.model_dump(),
            "placement": {"neighborhood": scoring.neighborhood},
            "imputation": {"hide": float(gaps or 0), "seed": it.seed},
        }
        settings = {"kind": kind, "options": options.get(kind, {})}
        need, uses = (
            resources.for_scoring(self._data(it), it),
            f"lpp_gplvm.evaluation.trials.{kind}",
        )
        return Task("evaluate", self._split(it), settings, need, (uses,))

    def gather(self, experiment: str) -> Task:
        trial = _trial(self.plan.experiments[experiment])
        # A dictionary keeps order and drops repeats: methods share their draw's baselines.
        rivals, fits = {}, {}
        for run in self.plan.runs[experiment]:
            draw, folder = run.fit.draw, f"{self.output}/runs"
            rivals[draw.dataset, run.setting, "", draw.seed] = f"{folder}/{draw.name}/{trial}.json"
            fits[draw.dataset, run.setting, run.method, draw.seed] = (
                f"{folder}/{run.fit.folder}/{trial}.json"
            )
        paths = {path: index for index, path in enumerate(dict.fromkeys((rivals | fits).values()))}
        runs = [(*run, paths[path]) for run, path in (rivals | fits).items()]
        return Task(
            "gather", {"scores": list(paths)}, {"runs": runs}, resources.for_summary(len(runs))
        )

    def layouts(self, experiment: str, dataset: str) -> Task:
        runs = self.plan.pictured(experiment, dataset)
        inputs: Inputs = {
            "maps": [self._file(run.fit, "map") for run in runs],
            "models": [self._file(run.fit, "model") for run in runs if run.fit.method.decodes],
        }
        return self._from_fit("layouts", runs[0].fit, inputs, methods=[run.method for run in runs])

    def decode(self, experiment: str, dataset: str) -> Task:
        fit = self.plan.pictured(experiment, dataset)[0].fit
        return self._from_fit("decode", fit, {"model": self._file(fit, "model")})

    def page(self, experiment: str, dataset: str) -> Task:
        fit, title = self.plan.page_fit(experiment, dataset), self.settings.datasets[dataset].title
        return self._from_fit(
            "page", fit, {"model": self._file(fit, "model")}, title=title or dataset
        )

    def regress(self) -> Task:
        return _example("regression", self.settings.regression.model_dump())

    def project(self) -> Task:
        return _example("projection", {})

    def table(self, name: str) -> Task:
        product = self.plan.products["tables", name]
        return _from_tables("table", product, self.output, title=product.title)

    def figure(self, folder: str, name: str) -> Task:
        root = self.output if folder == "figures" else self.settings.reference.folder
        style = self.settings.style.model_dump()
        return _from_tables("figure", self.plan.products["figures", name], root, style=style)

    def check(self) -> Task:
        check = self.settings.check
        roots = {"fresh": self.output, "reference": self.settings.reference.folder}
        inputs: Inputs = {
            key: f"{it}/tables/{check.experiment}/scores.csv" for key, it in roots.items()
        }
        return Task("check", inputs, check.model_dump(exclude={"experiment"}))

    def reference(self) -> Task:
        names = self.plan.reference_files()
        # The copies are not declared as outputs, or `check` and `redraw` would overwrite what they
        # read. Snakemake cannot tell whether they are there, so the time makes this always run.
        settings = {"folder": self.settings.reference.folder, "names": names, "time": time.time()}
        return Task("reference", {"files": [f"{self.output}/{name}" for name in names]}, settings)

    def _from_fit(self, step: str, fit: Fit, inputs: Inputs, **settings: Any) -> Task:
        need = resources.for_fit(self._data(fit.draw), fit)
        return Task(step, self._split(fit.draw) | inputs, settings, need)

    def _data(self, draw: Draw) -> DataSet:
        return self.settings.datasets[draw.dataset]

    def _split(self, draw: Draw) -> Inputs:
        return {"split": f"{self.output}/runs/{draw.name}/split.npz"}

    def _file(self, fit: Fit, name: str) -> str:
        return f"{self.output}/runs/{fit.folder}/{name}.npz"


def _trial(experiment: Experiment) -> str:
    return f"imputation-{experiment.gaps}" if experiment.kind == "imputation" else experiment.kind


def _example(name: str, options: dict[str, Any]) -> Task:
    module = f"lpp_gplvm.evaluation.{name}"
    return Task(
        "example", {}, {"function": f"{module}:{name}_tables", "options": options}, uses=(module,)
    )


def _from_tables(step: str, product: Product, root: str, **settings: Any) -> Task:
    inputs: Inputs = {
        name: f"{root}/tables/{it}"
        if isinstance(it, str)
        else [f"{root}/tables/{one}" for one in it]
        for name, it in product.inputs.items()
    }
    lists = [name for name, it in inputs.items() if isinstance(it, list)]
    settings |= {"function": product.function, "options": product.options, "lists": lists}
    return Task(step, inputs, settings, uses=(product.function.partition(":")[0],))
