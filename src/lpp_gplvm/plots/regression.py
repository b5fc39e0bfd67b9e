"""Figures of the ten-point regression example."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lpp_gplvm.plots.palette import colors
from lpp_gplvm.plots.style import legend_below, panels, plain_log_axis


def predictions(
    points: pd.DataFrame, fits: pd.DataFrame, curves: pd.DataFrame, *, use: str
) -> Figure:
    """The mean and its bands for each fit with this `use`."""
    chosen = fits[fits["use"] == use]
    columns = min(2, len(chosen))
    figure, grid = panels(math.ceil(len(chosen) / columns), columns, 2.3, sharex=True, sharey=True)
    for axes, fit in zip(grid.ravel(), chosen.itertuples(), strict=False):
        handles = _draw_fit(axes, points, curves[curves["fit"] == fit.fit])
        axes.set_title(_describe(fit))
    for axes in grid.ravel():
        axes.set(xlabel="x", ylabel="t")
        axes.label_outer()
    legend_below(figure, handles)
    return figure


def likelihood(surface: pd.DataFrame, fits: pd.DataFrame) -> Figure:
    """The log marginal likelihood over (σ, β), with its optimum and the fixed settings."""
    heights = surface.pivot(index="beta", columns="sigma", values="log_likelihood")
    figure, grid = panels(1, 1, 3.0)
    axes = grid[0, 0]
    levels = np.ceil(heights.max().max()) - np.arange(12, -1, -1)
    filled = axes.contourf(
        heights.columns, heights.index, heights, levels, cmap="cividis", extend="min"
    )
    figure.colorbar(filled, label="Log marginal likelihood")
    fixed = fits[fits["use"] != "learned"]
    best = fits[(fits["use"] == "learned") & (fits["kernel"] == "Gaussian")].iloc[0]
    marks: dict[str, Any] = {"linestyle": "", "mfc": "white", "mec": "black", "mew": 0.6}
    handles: dict[str, Line2D] = {}
    (handles["Fixed settings"],) = axes.plot(
        fixed["sigma"], fixed["beta"], marker="o", ms=5, **marks
    )
    (handles[f"Optimum: σ = {best.sigma:.3g}, β = {best.beta:.3g}"],) = axes.plot(
        best.sigma, best.beta, marker="*", ms=11, **marks
    )
    axes.set(xlabel="Kernel width σ", ylabel="Noise precision β")
    plain_log_axis(axes, "x")
    plain_log_axis(axes, "y")
    legend_below(figure, handles)
    return figure


def _draw_fit(axes: Axes, points: pd.DataFrame, curve: pd.DataFrame) -> dict[str, Any]:
    x, mean, color = curve["x"], curve["mean"], colors(1)[0]
    handles: dict[str, Any] = {}
    (handles["Data"],) = axes.plot(points["x"], points["t"], "o", color="black", zorder=3)
    (handles["Mean"],) = axes.plot(x, mean, color=color)
    bands = {"± 2 SD, new t": ("std", "#d9eaf4"), "± 2 SD, function": ("function_std", "#a6cee4")}
    for label, (column, tint) in bands.items():
        half = 2 * curve[column]
        handles[label] = axes.fill_between(x, mean - half, mean + half, color=tint, linewidth=0)
    axes.margins(x=0)
    return handles


def _describe(fit: Any) -> str:
    if fit.use != "learned":
        return f"β = {fit.beta:g}, σ = {fit.sigma:g}"
    thetas = ", ".join(f"{getattr(fit, f'theta{index}'):.2g}" for index in range(4))
    values = f"σ = {fit.sigma:.3g}" if fit.kernel == "Gaussian" else f"θ = ({thetas})"
    likelihood = f"log likelihood {fit.log_likelihood:.2f}".replace("-", "−")
    return f"{fit.kernel.capitalize()} kernel, {likelihood}\nβ = {fit.beta:.3g}, {values}"
