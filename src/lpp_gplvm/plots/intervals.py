"""Figures with a row for each method: scores by seed, and paired differences."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from lpp_gplvm.evaluation.tables.claims import rival_title
from lpp_gplvm.evaluation.vocabulary import MEASURES, row_title
from lpp_gplvm.plots.style import PAGE_WIDTH, legend_below, looks, method_looks, panels, wrapped

Titles = Mapping[str, str]


def dots(
    scores: pd.DataFrame,
    *,
    measures: Sequence[str],
    methods: Titles,
    colors: Titles,
    datasets: Titles,
) -> Figure:
    """A dot for each seed, and a bar at their median."""
    rows = scores[(scores["k"] == 1) & scores["measure"].isin(measures)]
    measures = [name for name in measures if name in set(rows["measure"])]
    names = list(dict.fromkeys(zip(rows["method"], rows["variant"], strict=True)))
    styles = method_looks([method for method, _ in names], colors)
    figure, grid = panels(len(datasets), len(measures), 0.65 + 0.2 * len(names), 0.1, sharey=True)
    figure.set_figwidth(PAGE_WIDTH)
    for row, (dataset, title) in zip(grid, datasets.items(), strict=True):
        row[0].set_title(wrapped(title, 50), loc="left")
        for axes, measure in zip(row, measures, strict=True):
            here = rows[(rows["dataset"] == dataset) & (rows["measure"] == measure)]
            for name, values in here.groupby(["method", "variant"])["value"]:
                y, color = names.index(name), styles[name[0]]["color"]
                axes.plot(values, np.full(len(values), y), "o", color=color, alpha=0.7, mew=0)
                axes.plot(values.median(), y, "|", color="black", markersize=8)
            _label_rows(axes, [row_title(methods, *name) for name in names], measure == "errors")
            axes.set_xlabel(wrapped(MEASURES[measure].title, 80 // len(measures)))
    return figure


def differences(table: pd.DataFrame, *, methods: Titles, datasets: Titles) -> Figure:
    """Mean paired differences with their 95% intervals: a row of panels for each model."""
    measures, models = list(table["measure"].unique()), list(table["method"].unique())
    table = table.assign(against=[rival_title(methods, row) for row in table.itertuples()])
    rivals = table.groupby("method")["against"].nunique().max()
    styles = looks(list(datasets))
    figure = Figure(figsize=(PAGE_WIDTH, 0.7 + len(models) * (0.55 + 0.3 * rivals)))
    grid = figure.subplots(len(models), len(measures), squeeze=False, sharey="row")
    for row, model in zip(grid, models, strict=True):
        own = table[table["method"] == model]
        names = list(own["against"].unique())
        row[0].set_title(wrapped(f"{methods[model]}, minus each rival", 70), loc="left")
        for axes, measure in zip(row, measures, strict=True):
            axes.axvline(0, color="#888888", linewidth=0.7)
            for index, (dataset, look) in enumerate(styles.items()):
                here = own[(own["measure"] == measure) & (own["dataset"] == dataset)]
                y = here["against"].map(names.index) + 0.6 * ((index + 0.5) / len(styles) - 0.5)
                axes.hlines(y, here["low"], here["high"], color=look["color"])
                axes.plot(here["difference"], y, linestyle="", **look)
            _label_rows(axes, names)
    for axes, measure in zip(grid[-1], measures, strict=True):
        side = "←" if MEASURES[measure].lower_is_better else "→"
        axes.set_xlabel(f"{wrapped(MEASURES[measure].title, 80 // len(measures))}\nbetter {side}")
    legend_below(figure, {datasets[name]: Line2D([], [], **styles[name]) for name in styles})
    return figure


def _label_rows(axes: Axes, names: Sequence[str], is_count: bool = False) -> None:
    axes.set_yticks(range(len(names)), [wrapped(name, 60) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params("y", length=0)
    axes.xaxis.set_major_locator(
        MaxNLocator(3, steps=[1, 2, 5, 10], integer=is_count, min_n_ticks=2 - is_count)
    )
    axes.grid(axis="y", color="#e8e8e8", linewidth=0.5)
    axes.set_axisbelow(True)
