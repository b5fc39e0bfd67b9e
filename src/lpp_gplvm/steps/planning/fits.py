"""The list of fits: experiments spelt out. Experiments that need the same fit share it."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from pydantic import ValidationError

from lpp_gplvm.steps.planning.configuration import describe
from lpp_gplvm.steps.planning.contrasts import claim_experiments
from lpp_gplvm.steps.planning.schema import Drawing, Experiment, Settings

_APPEARANCE = {"title", "color"}


class Fit(NamedTuple):
    """The wildcards of `runs/{dataset}/seed{seed}/{method}/`."""

    dataset: str
    seed: int
    method: str


class Run(NamedTuple):
    """A fit as one experiment sees it: under the configured names, at one setting of its sweep."""

    dataset: str
    setting: str
    method: str
    fit: Fit


class Fits:
    """`datasets` and `methods` hold the configured ones, and variants named NAME+KEY-VALUE."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.datasets, self.methods = dict(settings.datasets), dict(settings.methods)
        self.experiments = settings.experiments | claim_experiments(settings)
        self.runs = {name: list(self._expand(it)) for name, it in self.experiments.items()}
        self.pages = {
            (name, dataset): self.pictured(name, dataset)[0].fit._replace(
                method=self._method(it.page, it.params)
            )
            for name, it in self.experiments.items()
            for dataset in it.datasets
            if it.page
        }

    def of_draw(self, experiment: str, dataset: str, seed: int) -> list[Run]:
        return [it for it in self.runs[experiment] if (it.dataset, it.fit.seed) == (dataset, seed)]

    def pictured(self, experiment: str, dataset: str) -> list[Run]:
        """The runs that maps show: those of the first seed, at the last setting of a sweep."""
        seed = self.runs[experiment][0].fit.seed
        runs = self.of_draw(experiment, dataset, seed)
        return [run for run in runs if run.setting == runs[-1].setting]

    def batches(self) -> Iterator[tuple[str, list[Fit]]]:
        """For experiments that say `together`, each method's fits that no other job makes."""
        apart = [name for name, it in self.experiments.items() if not it.together]
        taken = {run.fit for name in apart for run in self.runs[name]}
        for name, experiment in self.experiments.items():
            for method in experiment.methods if experiment.together else []:
                fits = [run.fit for run in self.runs[name] if run.method == method]
                if fits := [fit for fit in dict.fromkeys(fits) if fit not in taken]:
                    taken.update(fits)
                    yield f"{name}_{method}", fits

    def _expand(self, experiment: Experiment) -> Iterator[Run]:
        sweep, seeds = experiment.sweep, experiment.seeds or self.settings.seeds
        rows = experiment.model_dump(include=set(Drawing.model_fields), exclude_unset=True)
        for value in sweep.values if sweep else [""]:
            change = {sweep.parameter: value} if sweep else {}
            of_rows = {key: it for key, it in change.items() if key in Drawing.model_fields}
            params = experiment.params | ({} if of_rows else change)
            methods = {name: self._method(name, params) for name in experiment.methods}
            for dataset in experiment.datasets:
                drawn = self._dataset(dataset, rows | of_rows)
                for seed in seeds[: experiment.repeats or self.datasets[dataset].repeats]:
                    for name, method in methods.items():
                        yield Run(dataset, str(value), name, Fit(drawn, seed, method))

    def _dataset(self, name: str, rows: dict[str, Any]) -> str:
        """The name of a data set whose rows are drawn otherwise."""
        base = self.datasets[name]
        try:
            rows = Drawing.model_validate(rows).model_dump(exclude_unset=True)
        except ValidationError as error:
            raise ValueError(f"Error in the configuration: sweep of {describe(error)}") from None
        changed = {key: it for key, it in rows.items() if getattr(base, key) != it}
        self.datasets[name + _suffix(changed)] = base.model_copy(update=changed)
        return name + _suffix(changed)

    def _method(self, name: str, params: dict[str, Any]) -> str:
        """The name of a method with other parameters: that of an equal configured one, if any."""
        base = self.methods[name]
        changed = {key: it for key, it in params.items() if (key, it) not in base.params.items()}
        if not changed:
            return name
        method = base.model_copy(update={"params": base.params | changed})
        for other_name, other in self.settings.methods.items():
            if other.model_dump(exclude=_APPEARANCE) == method.model_dump(exclude=_APPEARANCE):
                return other_name
        self.methods[name + _suffix(changed)] = method
        return name + _suffix(changed)


def _suffix(values: dict[str, Any]) -> str:
    """Such as "+train-500"; percent-encoded, so that any value makes a file name of its own."""
    return "".join(f"+{quote(f'{key}-{it}', safe='')}" for key, it in sorted(values.items()))
