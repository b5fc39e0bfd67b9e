"""Scores along an axis: the number of neighbours, a swept setting, or an interval's level."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lpp_gplvm.evaluation.tables.summary import over_seeds
from lpp_gplvm.evaluation.vocabulary import COVERAGE_LEVELS, MEASURES, RECALL_AT, row_title
from lpp_gplvm.plots.style import (
    PAGE_WIDTH,
    legend_below,
    method_looks,
    panels,
    plain_log_axis,
    wrapped,
)

Titles = Mapping[str, str]


def accuracy(scores: pd.DataFrame, *, methods: Titles, colors: Titles, datasets: Titles) -> Figure:
    """Error rates against k, on a scale that separates both the best methods and the worst."""
    rows = over_seeds(scores, ["k"]).assign(x=lambda frame: frame["k"])
    measures = ["accuracy", "held_out_accuracy"]
    figure, grid = _curves(rows, measures, "Neighbours k", methods, colors, datasets, spread=False)
    for axes in grid.ravel():
        if axes.lines:
            _stretch_towards_one(axes)
            if title := axes.get_ylabel():
                axes.set_ylabel(f"{title}\n(axis stretched towards 1)")
            axes.set_xticks(sorted(rows["k"].unique()))
            axes.tick_params("x", labelsize="x-small")
    return figure


def recall(scores: pd.DataFrame, *, methods: Titles, colors: Titles, datasets: Titles) -> Figure:
    """Recall against the neighbourhood's size: a panel for each data set, after their mean."""
    rows = over_seeds(scores)
    rows["size"] = rows["measure"].map({f"recall_{size}": size for size in RECALL_AT})
    rows = rows.dropna(subset="size")
    shown = [(title, rows[rows["dataset"] == name]) for name, title in datasets.items()]
    shown = [("Mean", rows)] * (len(shown) > 1) + shown
    columns = min(4, len(shown))
    figure, grid = panels(math.ceil(len(shown) / columns), columns, 1.6, 0.7, sharex=True)
    looks = method_looks(list(methods), colors)
    for axes, (title, here) in zip(grid.ravel(), shown, strict=False):
        for method, line in here.groupby("method"):
            axes.plot(line.groupby("size")["mean"].mean(), **looks[method])
        axes.set(xscale="log", title=wrapped(title, 100 // columns))
        axes.set_xticks(RECALL_AT, map(str, RECALL_AT))
        axes.set_xticks([], minor=True)
    for unused in grid.ravel()[len(shown) :]:
        unused.set_axis_off()
    for axes in grid[-1]:
        axes.set_xlabel("Neighbours K")
    figure.supylabel("Recall at K", fontsize="medium")
    legend_below(figure, {methods[name]: Line2D([], [], **look) for name, look in looks.items()})
    return figure


def sweep(
    scores: pd.DataFrame,
    *,
    measures: Sequence[str],
    axis: str,
    methods: Titles,
    colors: Titles,
    datasets: Titles,
    categorical: bool,
) -> Figure:
    rows = over_seeds(scores)
    settings = list(scores["setting"].unique())
    numbers = pd.to_numeric(pd.Series(settings), errors="coerce")
    is_even = categorical or numbers.isna().any() or numbers.min() <= 0
    places = np.arange(len(settings)) if is_even else numbers.to_numpy()
    rows["x"] = rows["setting"].map(dict(zip(settings, places, strict=True)))
    figure, grid = _curves(rows, measures, axis, methods, colors, datasets, joined=not categorical)
    for axes in grid.ravel():
        if not is_even and places.max() >= 10 * places.min():
            axes.set_xscale("log")
        axes.set_xticks(places, settings)
        axes.set_xticks([], minor=True)
        if categorical:
            axes.set_xlim(-0.5, len(places) - 0.5)
            for place in places[1::2]:
                axes.axvspan(place - 0.5, place + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
    if len(places) > 6:
        figure.set_figwidth(PAGE_WIDTH)
    return figure


def coverage(scores: pd.DataFrame, *, methods: Titles, colors: Titles, datasets: Titles) -> Figure:
    rows = over_seeds(scores)
    levels = {f"coverage_{level}": level / 100 for level in COVERAGE_LEVELS}
    rows = rows.assign(x=rows["measure"].map(levels), measure="coverage_90").dropna(subset="x")
    figure, grid = _curves(rows, ["coverage_90"], "Nominal coverage", methods, colors, datasets)
    for axes in grid.ravel():
        axes.axline((0.7, 0.7), slope=1, color="#888888", linestyle=":", zorder=0)
        axes.set(xticks=list(levels.values()), ylabel="")
    grid[0, 0].set_ylabel("Share of held-out values inside")
    return figure


def _curves(
    rows: pd.DataFrame,
    measures: Sequence[str],
    axis: str,
    methods: Titles,
    colors: Titles,
    datasets: Titles,
    joined: bool = True,
    spread: bool = True,
) -> tuple[Figure, Any]:
    """Medians with the seeds' range: a column for each data set, or with one, for each measure."""
    rows = rows[rows["measure"].isin(measures) & (rows["variant"] == "")]
    measures = [name for name in measures if name in set(rows["measure"])]
    datasets = {name: datasets[name] for name in datasets if name in set(rows["dataset"])}
    if rows.empty:
        figure, grid = panels(1, 1, 0.5, extra=0)
        grid[0, 0].set_axis_off()
        grid[0, 0].text(0.5, 0.5, "These scores need labelled data.", ha="center")
        return figure, grid
    looks = method_looks(list(rows["method"].unique()), colors)
    if not joined:
        looks = {name: look | {"linestyle": ""} for name, look in looks.items()}
    pairs = [(measure, dataset) for measure in measures for dataset in datasets]
    columns = len(datasets) if len(datasets) > 1 else 2 if len(pairs) == 4 else len(pairs)
    figure, grid = panels(len(pairs) // columns, columns, 2.1, 0.35 + 0.05 * len(looks))
    for axes, (measure, dataset) in zip(grid.ravel(), pairs, strict=True):
        here = rows[(rows["measure"] == measure) & (rows["dataset"] == dataset)]
        for index, (method, look) in enumerate(looks.items()):
            line = here[here["method"] == method].sort_values("x")
            x = line["x"] + (0 if joined else 0.6 * ((index + 0.5) / len(looks) - 0.5))
            axes.plot(x, line["median"], **look)
            if spread:
                axes.vlines(x, line["min"], line["max"], color=look["color"], linewidth=0.7)
        if measure == "seconds":
            plain_log_axis(axes, "y")
        elif measure == "peak_mb":
            axes.set_ylim(0, 1.05 * here["max"].max())
        if len(datasets) == 1 or axes in grid[:, 0]:
            axes.set_ylabel(MEASURES[measure].title)
        axes.grid(axis="y", color="#e8e8e8", linewidth=0.5)
        axes.set_axisbelow(True)
    for axes in grid[-1]:
        axes.set_xlabel(wrapped(axis, 40))
    if len(datasets) == 1:
        figure.suptitle(wrapped(next(iter(datasets.values())), 90), fontsize="medium")
    else:
        for axes, title in zip(grid[0], datasets.values(), strict=True):
            axes.set_title(wrapped(title, 100 // columns))
    legend_below(
        figure, {row_title(methods, name): Line2D([], [], **looks[name]) for name in looks}
    )
    return figure, grid


def _stretch_towards_one(axes: Axes) -> None:
    """Position −√(1 − accuracy): 0.99 and 0.999 stay apart while 0.4 still fits."""
    low = min(np.min(np.asarray(line.get_ydata()), initial=0.99) for line in axes.lines)
    high = max(np.max(np.asarray(line.get_ydata()), initial=0.0) for line in axes.lines)
    axes.set_yscale("function", functions=(_stretched, lambda y: 1 + y * np.abs(y)))
    ticks = (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 1)
    axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    bottom, top = _stretched(np.array([low, high])) + np.array([-0.025, 0.025])
    axes.set_ylim(1 + bottom * abs(bottom), 1 + top * abs(top))


def _stretched(accuracy: Any) -> Any:
    return np.sign(accuracy - 1) * np.sqrt(np.abs(accuracy - 1))
