"""The files that each target stands for, as paths under the output folder."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from lpp_gplvm.data.sources import SOURCES, mirror_folders
from lpp_gplvm.steps.planning.contrasts import CLAIM_TITLES
from lpp_gplvm.steps.planning.fits import Fits

# Targets that take in other targets' results.
_PARTS = {
    "claims": ["claims", "placement", *CLAIM_TITLES],
    "new_samples": ["new_samples", "placement"],
}
_TABLES = {
    "claims": ["verdicts"],
    "regression": ["parameters"],
    "targets": ["targets"],
    "dynamics": ["lost_frames"],
    "kernel_choice": ["ranking"],
    **{claim: ["differences"] for claim in CLAIM_TITLES},
}
# Each figure with a table that it is drawn from.
_FIGURES = {
    "regression": dict.fromkeys(("single", "panel", "learned", "likelihood"), "fits.csv"),
    "projection": {"figure1": "points.csv"},
    "relevance": {"relevances": "relevance.csv"},
    "dynamics": {"loops": "paths.csv"},
    "generation": {"strips": "images.csv"},
    "kernel_choice": {"kernels": "fits.csv"},
    **{claim: {"differences": "differences.csv"} for claim in CLAIM_TITLES},
}
_DRAWN_FROM = {
    "maps": "maps-{}.csv",
    "gallery": "maps-{}.csv",
    "convergence": "steps-{}.csv",
    "manifold": "decoded-{}.npz",
}


def files(fits: Fits, targets: Iterable[str]) -> list[str]:
    """The tables, figures and pages of these targets."""
    paths = []
    for name in parts(fits, targets):
        tables = _TABLES.get(name, [])
        if name in fits.experiments:
            tables = [*tables, "summary", *["leads"] * bool(fits.experiments[name].against)]
        paths += [f"tables/{name}/{table}.csv" for table in tables]
        paths += [f"figures/{name}/{figure}.png" for figure in _figures(fits, name)]
        paths += [f"pages/{name}/{data}/map.html" for it, data in fits.pages if it == name]
    return paths


def parts(fits: Fits, targets: Iterable[str]) -> list[str]:
    suites = fits.settings.suites.model_dump()
    members = [name for target in targets for name in suites.get(target, [target])]
    return [part for name in members for part in _PARTS.get(name, [name])]


def drawable(fits: Fits, output: str) -> list[str]:
    """The figures whose tables exist."""
    paths = [
        f"figures/{name}/{figure}.png"
        for name in [*fits.experiments, *_FIGURES]
        for figure, table in _figures(fits, name).items()
        if Path(output, "tables", name, table).exists()
    ]
    if not paths:
        raise ValueError(f"{output} has no tables to draw: run another target first")
    return paths


def headlines(fits: Fits) -> list[str]:
    """The names of the figures that go with the reference results."""
    # A figure drawn from arrays shows a data set's images, which are not ours to publish.
    known = [
        f"{name}/{figure}"
        for name in [*fits.experiments, *_FIGURES]
        for figure, table in _figures(fits, name).items()
        if table.endswith(".csv")
    ]
    for name in fits.settings.reference.figures:
        if name not in known:
            close = ", ".join(difflib.get_close_matches(name, known))
            raise ValueError(f"reference.figures: {name!r} is not on offer; closest: {close}")
    return fits.settings.reference.figures


def lacking_tables(fits: Fits) -> list[str]:
    """The experiments that need a table of the open suite which no mirror folder has."""
    mirrors = mirror_folders(fits.settings.mirrors)
    absent = {
        name
        for name, it in fits.datasets.items()
        if it.source and SOURCES[it.source].table and not SOURCES[it.source].find_table(mirrors)
    }
    return [name for name, it in fits.experiments.items() if absent & set(it.datasets)]


def _figures(fits: Fits, name: str) -> dict[str, str]:
    if name not in fits.experiments:
        return _FIGURES.get(name, {})
    experiment = fits.experiments[name]
    return {
        f"{kind}-{dataset}" if kind in ("maps", "manifold") else kind: table.format(dataset)
        for kind in experiment.figures
        for table in [_DRAWN_FROM.get(kind, "scores.csv")]
        for dataset in experiment.datasets
    }
