"""Nominal against actual coverage of each kind of error bar, beside the bars' widths."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lpp_gplvm.evaluation.tables.summary import over_seeds
from lpp_gplvm.evaluation.vocabulary import COVERAGE_LEVELS, row_title
from lpp_gplvm.plots.style import legend_below, looks, panels, wrapped


def calibration(
    scores: pd.DataFrame, *, methods: Mapping[str, str], datasets: Mapping[str, str]
) -> Figure:
    """A row of panels for each kind of bar: pooled coverage, coverage by column, and width."""
    rows = over_seeds(scores[scores["method"].isin(list(methods))])
    kinds, styles = rows.groupby(["method", "variant"], sort=False), looks(list(datasets))
    figure, grid = panels(kinds.ngroups, 3, 2.0, 0.7)
    nominal = np.array(COVERAGE_LEVELS) / 100
    for (pooled, by_column, width), (name, found) in zip(grid, kinds, strict=True):
        means = found.pivot(index="dataset", columns="measure", values="mean")
        for place, (dataset, look) in enumerate(styles.items()):
            row, color = means.loc[dataset], look["color"]
            actual = [row[f"coverage_{level}"] for level in COVERAGE_LEVELS]
            pooled.plot(nominal, actual, linewidth=0.6, **look)
            by_column.vlines(place, row["coverage_90_min"], row["coverage_90_max"], color, lw=0.6)
            by_column.vlines(place, row["coverage_90_low"], row["coverage_90_high"], color, lw=2.5)
            by_column.plot(place, row["coverage_90"], **look, mec="black", mew=0.4)
            width.plot(place, row["width_90"], **look)
        pooled.axline((0.7, 0.7), slope=1, color="black", linestyle=":")
        pooled.set(xticks=nominal, xticklabels=COVERAGE_LEVELS, ylabel="Actual coverage")
        pooled.set_title(wrapped(row_title(methods, *name), 90), loc="left")
        by_column.axhspan(0.85, 0.95, color="#eeeeee", linewidth=0, zorder=0)
        by_column.set(xticks=[], ylabel="Coverage at 90%, by column")
        width.set(xticks=[], ylim=(0, None), ylabel="Width, over the data's own")
    for axes, label in zip(grid[-1], ["Nominal coverage, %", "Data set", "Data set"], strict=True):
        axes.set_xlabel(label)
    legend_below(figure, {datasets[name]: Line2D([], [], **look) for name, look in styles.items()})
    return figure
