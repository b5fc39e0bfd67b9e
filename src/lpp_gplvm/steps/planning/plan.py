"""Everything that the configuration asks for, and the files that each target stands for."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path

from lpp_gplvm.steps.planning.contrasts import CLAIM_TITLES, claim_experiments
from lpp_gplvm.steps.planning.products import Product, all_products
from lpp_gplvm.steps.planning.runs import Fit, Run, expand, vary
from lpp_gplvm.steps.planning.schema import EXAMPLES_AND_CLAIMS, Settings

FORMATS = {"tables": ("csv", "tex", "html"), "figures": ("png", "pdf")}
# Targets that take in other targets' results.
_PARTS = {
    "claims": ["claims", "placement", *CLAIM_TITLES],
    "new_samples": ["new_samples", "placement"],
}


class Plan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.output = os.path.normpath(Path(settings.output).expanduser())
        self.experiments = settings.experiments | claim_experiments(settings.claims)
        self.runs = {name: list(expand(settings, it)) for name, it in self.experiments.items()}
        fits = [run.fit for runs in self.runs.values() for run in runs]
        fits += [self.page_fit(name, dataset) for name, dataset in self._pages(self.experiments)]
        self.fits = {fit.folder: fit for fit in fits}
        self.draws = {fit.draw.name: fit.draw for fit in fits}
        self.products = {
            (it.folder, it.name): it for it in all_products(settings, self.experiments)
        }
        self.suites: dict[str, list[str]] = settings.suites.model_dump()
        self.targets = list(
            dict.fromkeys([*self.suites, *settings.experiments, *EXAMPLES_AND_CLAIMS])
        )

    def pictured(self, experiment: str, dataset: str) -> list[Run]:
        """The runs that maps show: those of the first seed, at the last setting of a sweep."""
        runs = [run for run in self.runs[experiment] if run.fit.draw.dataset == dataset]
        last, seed = runs[-1].setting, runs[0].fit.draw.seed
        return [run for run in runs if (run.setting, run.fit.draw.seed) == (last, seed)]

    def page_fit(self, experiment: str, dataset: str) -> Fit:
        draw, it = self.pictured(experiment, dataset)[0].fit.draw, self.experiments[experiment]
        return Fit(draw, *vary(self.settings, it.page or "", it.params))

    def files(self, target: str) -> list[str]:
        """The paths that a target asks for."""
        names = [name for product in self._products_of([target]) for name in _outputs(product)]
        names += [
            f"pages/{name}/{data}/map.html" for name, data in self._pages(self._parts([target]))
        ]
        return [f"{self.output}/{name}" for name in names]

    def drawable(self) -> list[str]:
        """The figures whose tables exist."""
        paths = [
            f"{self.output}/{name}"
            for product in self.products.values()
            if product.folder == "figures"
            and all(Path(self.output, "tables", source).exists() for source in product.sources)
            for name in _outputs(product)
        ]
        if not paths:
            raise ValueError(f"{self.output} has no tables to draw: run another target first")
        return paths

    def headlines(self) -> list[Product]:
        """The figures that go with the reference results."""
        # A figure drawn from arrays shows a data set's images, which are not ours to publish.
        known = {
            name: product
            for (folder, name), product in self.products.items()
            if folder == "figures" and all(path.endswith(".csv") for path in product.sources)
        }
        for name in self.settings.reference.figures:
            if name not in known:
                close = ", ".join(difflib.get_close_matches(name, known))
                raise ValueError(f"reference.figures: {name!r} is not on offer; closest: {close}")
        return [known[name] for name in self.settings.reference.figures]

    def reference_files(self) -> list[str]:
        """Under the output folder: the included tables, the headline figures and their tables."""
        include, figures = self.settings.reference.include, self.headlines()
        tables = [product for product in self._products_of(include) if product.folder == "tables"]
        names = {name for product in [*tables, *figures] for name in _outputs(product)}
        names |= {f"tables/{path}" for product in [*tables, *figures] for path in product.sources}
        names |= {name.replace("/scores.csv", "/fits.csv") for name in names}
        return sorted(name for name in names if not name.endswith(".html"))

    def _parts(self, targets: Iterable[str]) -> list[str]:
        members = [name for target in targets for name in self.suites.get(target, [target])]
        return [part for name in members for part in _PARTS.get(name, [name])]

    def _products_of(self, targets: Iterable[str]) -> list[Product]:
        parts = self._parts(targets)
        return [
            product for product in self.products.values() if product.name.split("/")[0] in parts
        ]

    def _pages(self, names: Iterable[str]) -> list[tuple[str, str]]:
        paged = [name for name in names if name in self.experiments and self.experiments[name].page]
        return [(name, dataset) for name in paged for dataset in self.experiments[name].datasets]


def _outputs(product: Product) -> list[str]:
    return [f"{product.folder}/{product.name}.{suffix}" for suffix in FORMATS[product.folder]]
