"""The tables and figures of each target: which function makes them, from which tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lpp_gplvm.steps.planning.contrasts import CLAIM_TITLES, contrasts
from lpp_gplvm.steps.planning.schema import Experiment, Settings

_TABLES, _PLOTS = "lpp_gplvm.evaluation.tables", "lpp_gplvm.plots"
Names = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Product:
    """`name` is "target/stem", `inputs` are paths under tables/, and `caption` is a key."""

    name: str
    title: str
    caption: str
    function: str
    inputs: Mapping[str, str | list[str]]
    options: dict[str, Any] = field(default_factory=dict)
    description: str = ""

    @property
    def folder(self) -> str:
        return "figures" if self.function.startswith(_PLOTS) else "tables"

    @property
    def sources(self) -> list[str]:
        return [
            path for it in self.inputs.values() for path in ([it] if isinstance(it, str) else it)
        ]


def all_products(settings: Settings, experiments: Mapping[str, Experiment]) -> Iterator[Product]:
    for name, experiment in experiments.items():
        yield from _of_experiment(settings, name, experiment)
    yield from _of_claims(settings)
    yield _targets(settings, experiments)
    yield from _of_examples()


def _titles(settings: Settings, methods: Iterable[str], datasets: Iterable[str]) -> Names:
    return {
        "methods": {name: settings.methods[name].title or name for name in methods},
        "datasets": {name: settings.datasets[name].title or name for name in datasets},
    }


def _development(settings: Settings, names: Names) -> dict[str, list[str]]:
    return {
        "development": [name for name in names["datasets"] if settings.datasets[name].development]
    }


def _of_experiment(settings: Settings, name: str, experiment: Experiment) -> Iterator[Product]:
    title, sweep = experiment.title or name, experiment.sweep
    names = _titles(settings, experiment.methods, experiment.datasets)
    colors = {
        it: settings.methods[it].color for it in experiment.methods if settings.methods[it].color
    }
    looks, scores = {**names, "colors": colors}, {"scores": f"{name}/scores.csv"}
    axis = sweep and (sweep.title or sweep.parameter)
    measures = {"measures": experiment.measures}

    def product(stem: str, function: str, inputs: Any, options: Any, of: str = "") -> Product:
        kind, full_title = stem.split("-")[0], f"{title}: {of}" if of else title
        return Product(
            f"{name}/{stem}", full_title, kind, function, inputs, options, experiment.description
        )

    development = _development(settings, names)
    yield product(
        "summary",
        f"{_TABLES}.summary:summary",
        scores,
        {**measures, **names, **development, "axis": axis},
    )
    for kind in experiment.figures:
        if kind in ("accuracy", "coverage"):
            yield product(kind, f"{_PLOTS}.curves:{kind}", scores, looks)
        elif kind == "dots":
            yield product(kind, f"{_PLOTS}.intervals:dots", scores, looks | measures)
        elif kind == "sweep" and sweep:
            options = {**looks, **measures, "axis": axis, "categorical": sweep.categorical}
            yield product(kind, f"{_PLOTS}.curves:sweep", scores, options)
        elif kind == "convergence":
            steps = {"steps": [f"{name}/steps-{dataset}.csv" for dataset in experiment.datasets]}
            yield product(kind, f"{_PLOTS}.layouts:convergence", steps, names)
    for dataset, shown in names["datasets"].items():
        if "maps" in experiment.figures:
            tables = {part: f"{name}/{part}-{dataset}.csv" for part in ("maps", "shading")}
            options = {"methods": names["methods"], "title": shown}
            yield product(
                f"maps-{dataset}", f"{_PLOTS}.layouts:side_by_side", tables, options, shown
            )
        if "manifold" in experiment.figures:
            tables = {"grid": f"{name}/decoded-{dataset}.npz"}
            options = {"title": f"{shown}, decoded by {names['methods'][experiment.methods[0]]}"}
            yield product(
                f"manifold-{dataset}", f"{_PLOTS}.layouts:manifold", tables, options, shown
            )


def _of_claims(settings: Settings) -> Iterator[Product]:
    names = _titles(settings, settings.claims.methods, settings.claims.datasets)
    for target, title in CLAIM_TITLES.items():
        sources = ["claims", "placement"] if target == "new_samples" else ["claims"]
        scores = {"scores": [f"{source}/scores.csv" for source in sources]}
        options = {"contrasts": list(contrasts(settings.claims, target)), **names}
        name = f"{target}/differences"
        yield Product(name, title, target, f"{_TABLES}.claims:paired", scores, options)
        yield Product(
            name, title, target, f"{_PLOTS}.intervals:differences", {"table": f"{name}.csv"}, names
        )
    tables = {"differences": [f"{target}/differences.csv" for target in CLAIM_TITLES]}
    title = "Verdicts on the paper's claims"
    yield Product("claims/verdicts", title, "verdicts", f"{_TABLES}.claims:verdicts", tables, names)


def _targets(settings: Settings, experiments: Mapping[str, Experiment]) -> Product:
    used = {goal.experiment: experiments[goal.experiment] for goal in settings.goals}
    methods = [name for goal in settings.goals for name in (goal.method, *goal.bounds)]
    names = _titles(
        settings,
        (name for name in settings.methods if name in methods),
        (name for experiment in used.values() for name in experiment.datasets),
    )
    goals = [goal.model_dump() for goal in settings.goals]
    options = {"experiments": list(used), "goals": goals, **names, **_development(settings, names)}
    scores = {"scores": [f"{name}/scores.csv" for name in used]}
    function = f"{_TABLES}.targets:targets"
    return Product("targets/targets", "Quality targets", "targets", function, scores, options)


def _of_examples() -> Iterator[Product]:
    def tables(folder: str, *names: str) -> dict[str, str]:
        return {name: f"{folder}/{name}.csv" for name in names}

    plots, title = f"{_PLOTS}.regression", "GP regression"
    for use in ("single", "panel", "learned"):
        inputs = tables("regression", "points", "fits", "curves")
        yield Product(f"regression/{use}", title, use, f"{plots}:predictions", inputs, {"use": use})
    inputs = tables("regression", "surface", "fits")
    yield Product("regression/likelihood", title, "likelihood", f"{plots}:likelihood", inputs)
    function, inputs = f"{_TABLES}.regression:parameters", tables("regression", "fits")
    yield Product("regression/parameters", title, "parameters", function, inputs)
    function, inputs = (
        f"{_PLOTS}.projection:directions",
        tables("projection", "points", "directions"),
    )
    yield Product("projection/figure1", "The paper's Figure 1", "figure1", function, inputs)
