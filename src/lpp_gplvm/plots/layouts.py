"""Figures of fitted maps, drawn from their tables: the maps, convergence and decoded images."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.evaluation.view import Array, square_view
from lpp_gplvm.plots.maps import draw_maps
from lpp_gplvm.plots.palette import colors
from lpp_gplvm.plots.scatter import SHADES
from lpp_gplvm.plots.style import PAGE_WIDTH, legend_below, panels, wrapped


def side_by_side(
    maps: pd.DataFrame, shading: pd.DataFrame, *, methods: Mapping[str, str], title: str
) -> Figure:
    side = math.isqrt(len(shading))
    drawn = [
        (
            method_title,
            maps.filter([f"{name}.x", f"{name}.y"]).to_numpy(),
            shading[name].to_numpy().reshape(side, side) if name in shading else None,
        )
        for name, method_title in methods.items()
        if f"{name}.x" in maps
    ]
    return draw_maps(drawn, Annotation.of("", maps["label"]), title)


def gallery(
    maps: Sequence[pd.DataFrame], *, methods: Mapping[str, str], datasets: Mapping[str, str]
) -> Figure:
    """A row for each method and a column for each data set, coloured by label."""
    figure = Figure(figsize=(0.4 + 1.3 * len(maps), 0.4 + 1.3 * len(methods)))
    grid = figure.subplots(len(methods), len(maps), squeeze=False)
    for column, table, title in zip(grid.T, maps, datasets.values(), strict=True):
        column[0].set_title(wrapped(title, 20))
        places = pd.to_numeric(table["label"], errors="coerce")
        codes, classes = pd.factorize(table["label"], sort=True)
        is_scale = places.notna().all() and len(classes) > 10
        paint = places if is_scale else np.array(colors(len(classes)))[codes]
        for axes, name in zip(column, methods, strict=True):
            points = table.reindex(columns=[f"{name}.x", f"{name}.y"], fill_value=0.0).to_numpy()
            axes.scatter(*points.T, s=1.5, c=paint, linewidths=0, rasterized=True)
            low, high = square_view(points)
            axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])
            axes.set_aspect("equal")
            axes.spines[:].set(visible=True, color="#888888")
    for axes, title in zip(grid[:, 0], methods.values(), strict=True):
        axes.set_ylabel(wrapped(title, 20))
    return figure


def convergence(
    steps: Sequence[pd.DataFrame], *, methods: Mapping[str, str], datasets: Mapping[str, str]
) -> Figure:
    """A panel for each data set and GP-LVM, since their objectives are not comparable."""
    names = [name for name in methods if name in set(steps[0]["method"])]
    figure, grid = panels(len(steps), max(1, len(names)), 1.25, extra=0.8)
    first, second = colors(2)
    curves = {
        "Objective": ("objective", {"color": first}),
        "Negative log likelihood": ("neg_log_likelihood", {"color": second, "linestyle": "--"}),
    }
    handles = {}
    for row, dataset, table in zip(grid, datasets.values(), steps, strict=True):
        row[0].set_ylabel(wrapped(dataset, 20))
        for axes, name in zip(row, names, strict=False):
            trace = table[table["method"] == name]
            stages = trace.groupby("stage")
            for number, (_, stage) in enumerate(stages):
                for label, (column, look) in curves.items():
                    (handles[label],) = axes.plot(stage["step"], stage[column], **look)
                if number:
                    axes.axvline(stage["step"].iloc[0] - 0.5, color="#dddddd", linewidth=0.5)
            if len(trace):
                took = f"{trace['seconds'].iloc[-1]:.1f} s"
                took = f"{len(stages)} objectives, {took}" if len(stages) > 1 else took
                axes.text(
                    0.97, 0.97, took, transform=axes.transAxes, ha="right", va="top", size="x-small"
                )
            low, high = axes.get_ylim()
            axes.set_ylim(low, high + 0.12 * (high - low))  # Room for the time.
            axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
            axes.yaxis.set_major_locator(MaxNLocator(4))
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))
            axes.tick_params(labelsize="x-small", pad=1)
    for top, bottom, name in zip(grid[0], grid[-1], names, strict=False):
        top.set_title(wrapped(methods[name], 100 // len(names)), fontsize="small")
        bottom.set_xlabel("Step")
    if handles:
        legend_below(figure, handles)
    else:
        grid[0, 0].set_title("No method here is a GP-LVM")
    return figure


def manifold(grid: Mapping[str, Array], *, dataset: str, methods: Mapping[str, str]) -> Figure:
    """Decoded images on a grid over the map, beside the training points and the uncertainty."""
    side, _, height, width = grid["images"].shape
    mosaic = grid["images"][::-1].transpose(0, 2, 1, 3).reshape(side * height, side * width)
    figure = Figure(figsize=(PAGE_WIDTH, 0.4 + 4.9 * min(height / width, 1.4)))
    pictures, places = figure.subplots(1, 2, width_ratios=[2.2, 1])
    low, high = grid["value_range"]
    pictures.imshow(mosaic, cmap="gray", vmin=low, vmax=high, interpolation="nearest")
    pictures.set_title(wrapped(f"{dataset}, decoded by {next(iter(methods.values()))}", 70))
    pictures.set_axis_off()

    corners = np.array(square_view(grid["embedding"], margin=0.5 / (side - 1)))
    shade = places.imshow(
        grid["uncertainty"], extent=corners.T.ravel(), origin="lower", cmap=SHADES
    )
    places.scatter(*grid["embedding"].T, s=2, linewidths=0, color=colors(1)[0])
    places.set(title="Training rows on the same grid", xticks=[], yticks=[])
    places.spines[:].set(visible=True, color="#888888")
    bar_axes = places.inset_axes((0, -0.08, 1, 0.04))
    figure.colorbar(shade, bar_axes, orientation="horizontal", label="Decoder's standard deviation")
    return figure
