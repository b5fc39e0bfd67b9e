"""The figures of the demonstrations."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lpp_gplvm.plots.style import panels, plain_log_axis

_FAINTEST = 1e-4


def relevances(relevance: pd.DataFrame) -> Figure:
    """For each true dimension, every seed's relevances from the largest down."""
    figure, grid = panels(1, relevance["true"].nunique(), 1.9, 0.2)
    for axes, (true, fits) in zip(grid.flat, relevance.groupby("true"), strict=True):
        axes.axvspan(0.5, true + 0.5, color="0.9", linewidth=0)
        for _, fit in fits.groupby("seed"):
            axes.plot(
                fit["rank"], fit["relevance"].clip(lower=_FAINTEST), "o-", color="C0", ms=3, lw=0.6
            )
        axes.set(title=f"Data of dimension {true}", xlabel="Dimension of the map", yscale="log")
        axes.set(xticks=fits["rank"].unique(), ylim=(_FAINTEST / 2, 2))
        plain_log_axis(axes, "y")
    grid[0, 0].set_ylabel("Relevance ÷ the largest")
    return figure


def loops(paths: pd.DataFrame) -> Figure:
    """Each run's way over its map, shaded by time."""
    runs = paths.groupby(["frames", "method"], sort=False)
    figure, grid = panels(1, runs.ngroups, 1.8, 0.2)
    for axes, ((frames, method), path) in zip(grid.flat, runs, strict=True):
        axes.plot(path["x"], path["y"], color="0.6", lw=0.6, zorder=0)
        axes.scatter(path["x"], path["y"], c=np.arange(len(path)), s=5, linewidths=0)
        axes.set(title=f"{method}, {frames} frames", xticks=[], yticks=[])
        axes.set_aspect("equal", "datalim")
    return figure


def strips(images: pd.DataFrame) -> Figure:
    """A row of square images for each label."""
    rows = images.groupby("label", sort=False)
    figure, grid = panels(rows.ngroups, 1, 0.35, 0.1)
    for axes, (label, row) in zip(grid.flat, rows, strict=True):
        pixels = row.drop(columns="label").to_numpy()
        side = int(np.sqrt(pixels.shape[1]))
        tiles = np.pad(pixels.reshape(-1, side, side), ((0, 0), (0, 0), (0, 1)))
        axes.imshow(np.hstack(list(tiles)), cmap="gray_r")
        axes.set(xticks=[], yticks=[], frame_on=False)
        axes.set_ylabel(label, rotation=0, ha="right", va="center")
    return figure


def kernel_scores(fits: pd.DataFrame) -> Figure:
    """Each kernel's three scores, for each series."""
    heads = {
        "log_likelihood": "Log marginal likelihood",
        "loo_error": "Leave-one-out error",
        "forecast_error": "Forecast error",
    }
    figure, grid = panels(fits["dataset"].nunique(), len(heads), 1.6, 0.1)
    for row, (name, found) in zip(grid, fits.groupby("dataset", sort=False), strict=True):
        found = found.sort_values("log_likelihood")
        for axes, (column, head) in zip(row, heads.items(), strict=True):
            axes.plot(found[column], found["method"], "o", ms=4)
            axes.set(xlabel=head, visible=found[column].notna().any())
            axes.tick_params(labelleft=axes is row[0])
        row[0].set_title(name)
    return figure
