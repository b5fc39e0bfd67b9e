"""Experiments spelt out as draws of rows and fits. Experiments that need the same one share it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError

from lpp_gplvm.steps.planning.configuration import describe
from lpp_gplvm.steps.planning.schema import Drawing, Experiment, Method, Settings

_APPEARANCE = {"title", "color"}


@dataclass(frozen=True)
class Draw:
    dataset: str
    seed: int
    drawing: dict[str, Any]
    name: str


@dataclass(frozen=True)
class Fit:
    draw: Draw
    method: Method
    name: str

    @property
    def folder(self) -> str:
        return f"{self.draw.name}/{self.name}"


@dataclass(frozen=True)
class Run:
    """A fit as one experiment sees it: under a method's name, at one setting of its sweep."""

    setting: str
    method: str
    fit: Fit


def expand(settings: Settings, experiment: Experiment) -> Iterator[Run]:
    sweep = experiment.sweep
    for dataset in experiment.datasets:
        seeds = settings.seeds[: experiment.repeats or settings.datasets[dataset].repeats]
        for value in sweep.values if sweep else [""]:
            change = {sweep.parameter: value} if sweep else {}
            of_rows = {key: it for key, it in change.items() if key in Drawing.model_fields}
            params = experiment.params | ({} if of_rows else change)
            draws = [_draw(settings, experiment, dataset, seed, of_rows) for seed in seeds]
            for name in experiment.methods:
                method, variant = vary(settings, name, params)
                yield from (Run(str(value), name, Fit(draw, method, variant)) for draw in draws)


def vary(settings: Settings, name: str, params: dict[str, Any]) -> tuple[Method, str]:
    """A method with other parameters, and its name: that of an equal configured method, if any."""
    base = settings.methods[name]
    changed = {key: it for key, it in params.items() if (key, it) not in base.params.items()}
    if not changed:
        return base, name
    method = base.model_copy(update={"params": base.params | changed})
    definition = method.model_dump(exclude=_APPEARANCE)
    for other_name, other in settings.methods.items():
        if other.model_dump(exclude=_APPEARANCE) == definition:
            return other, other_name
    return method, name + _suffix(changed)


def _draw(
    settings: Settings, experiment: Experiment, dataset: str, seed: int, change: dict[str, Any]
) -> Draw:
    keys = set(Drawing.model_fields)
    given = settings.datasets[dataset].model_dump(include=keys)
    given |= experiment.model_dump(include=keys, exclude_unset=True)
    try:
        drawing = Drawing.model_validate(given | change).model_dump(exclude_defaults=True)
    except ValidationError as error:
        raise ValueError(f"Error in the configuration: sweep of {describe(error)}") from None
    return Draw(dataset, seed, drawing, f"{dataset}{_suffix(drawing)}/seed{seed}")


def _suffix(values: dict[str, Any]) -> str:
    """Such as "+train-500"; percent-encoded, so that any value makes a file name of its own."""
    return "".join(f"+{quote(f'{key}-{it}', safe='')}" for key, it in sorted(values.items()))
