"""Maps as scatter plots, over the model's shaded uncertainty where it has one."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from lpp_gplvm.evaluation.view import shade, square_view
from lpp_gplvm.plots.palette import UNLABELLED
from lpp_gplvm.plots.style import PAGE_WIDTH, journal_style, legend_below, looks, save, wrapped

Array = NDArray[Any]
SHADES = LinearSegmentedColormap.from_list("uncertainty", ["white", "#cccccc"])
_LONGEST_LEGEND = 24
_DENSE = 5000


def save_map_figure(
    paths: Iterable[str | os.PathLike[str]],
    embedding: Array,
    labels: Sequence[str] | None = None,
    *,
    title: str = "",
    label_name: str | None = None,
    uncertainty: Callable[[Array], Array] | None = None,
) -> None:
    """Write one map to each path, in the format of its suffix."""
    shading = shade(embedding, uncertainty) if uncertainty and embedding.shape[1] == 2 else None
    if embedding.shape[1] > 2:
        title = f"{title} (first 2 of {embedding.shape[1]} dimensions)"
    with journal_style():
        save(draw_maps([(title, embedding, shading)], labels, label_name=label_name), paths)


def draw_maps(
    maps: Sequence[tuple[str, Array, Array | None]],
    labels: Sequence[str] | None,
    title: str = "",
    label_name: str | None = None,
) -> Figure:
    """Maps of the same rows, each (title, embedding, shading); two coordinates of each show."""
    count = len(maps[0][1])
    is_shaded = any(shading is not None for _, _, shading in maps)
    names = np.asarray([""] * count if labels is None else labels, dtype=str)
    styles = looks(sorted(np.unique(names[names != ""]).tolist(), key=_natural_order))
    scale = _colour_by_value(styles) if len(styles) > _LONGEST_LEGEND else None
    rows = 2 if len(maps) == 10 else math.ceil(len(maps) / 4)
    columns = math.ceil(len(maps) / rows)
    side = min(4.8, PAGE_WIDTH / columns)
    has_legend = 0 < len(styles) <= _LONGEST_LEGEND
    legend_height = 0.15 + 0.017 * sum(min(len(name), 45) + 8 for name in styles) / (side * columns)
    below = 0.6 if scale else has_legend * (legend_height + 0.25 * bool(label_name))
    height = rows * (side + 0.25) + below + 0.3 * bool(title)
    figure = Figure(figsize=(side * columns, height - 0.5 * is_shaded * rows / columns))
    grid = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes, (name, embedding, shading) in zip(grid, maps, strict=False):
        _draw_map(axes, embedding, names, styles, shading, side)
        axes.set_title(wrapped(name, int(15 * side)), fontsize="small" if side < 2 else "medium")
    for unused in grid[len(maps) :]:
        unused.set_axis_off()
    if is_shaded:
        bar = figure.colorbar(
            ScalarMappable(cmap=SHADES),
            ax=grid,
            shrink=0.6 if rows * side > 3 else 0.9,
            aspect=30,
            pad=0.015,
            fraction=0.03,
        )
        bar.set_ticks([0, 1], labels=["low", "high"])
        bar.set_label("Uncertainty", labelpad=-10, fontsize="small")
    if has_legend:
        handles = {name: Line2D([], [], linestyle="", **look) for name, look in styles.items()}
        if "" in names:
            handles["(no label)"] = Line2D([], [], linestyle="", marker="o", color=UNLABELLED)
        legend_below(figure, handles, handletextpad=0.1, markerscale=1.3, title=label_name)
    if scale:
        figure.colorbar(
            scale, ax=grid, location="bottom", shrink=0.6, aspect=30, pad=0.02, label=label_name
        )
    if title:
        figure.suptitle(wrapped(title, 90))
    return figure


def _colour_by_value(styles: Mapping[str, dict[str, Any]]) -> ScalarMappable | None:
    """If all names are numbers, recolour the styles along a scale, and return that."""
    try:
        values = np.array([float(name.replace(",", ".")) for name in styles])
    except ValueError:
        return None
    scale = ScalarMappable(cmap="viridis")
    for look, color in zip(
        styles.values(), scale.to_rgba(np.ma.masked_invalid(values)), strict=True
    ):
        look["color"] = to_hex(color)
    return scale


def _draw_map(
    axes: Axes,
    embedding: Array,
    names: Array,
    styles: Mapping[str, dict[str, Any]],
    shading: Array | None,
    side: float,
) -> None:
    if embedding.shape[1] == 1:
        embedding = np.column_stack([embedding, np.zeros(len(embedding))])
    low, high = square_view(embedding)
    if shading is not None:
        extent = (low[0], high[0], low[1], high[1])
        axes.imshow(shading, extent=extent, origin="lower", cmap=SHADES, interpolation="bicubic")
    area = float(np.clip(1100 * side**1.5 / len(embedding), 0.5, 16))
    dots: dict[str, Any] = {"s": area, "linewidths": 0, "rasterized": len(embedding) > _DENSE}
    styles = {"": {"color": UNLABELLED}, **styles}
    if len(embedding) > _DENSE or len(styles) > _LONGEST_LEGEND:
        # Shuffled, so that no class buries the others.
        order = np.random.default_rng(0).permutation(len(embedding))
        paint = [styles[name]["color"] for name in names[order]]
        axes.scatter(embedding[order, 0], embedding[order, 1], c=paint, **dots)
    else:
        for name, look in styles.items():
            axes.scatter(embedding[names == name, 0], embedding[names == name, 1], **dots, **look)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set(visible=True, color="#888888")


def _natural_order(name: str) -> list[tuple[int, str]]:
    """Sorts "class 2" before "class 10"."""
    return [
        (len(part) if part.isdigit() else 0, part.casefold()) for part in re.split(r"(\d+)", name)
    ]
