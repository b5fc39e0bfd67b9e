"""Figures of one or more maps of the same rows, with their keys."""

import math
import os
from collections.abc import Callable, Iterable, Sequence

from matplotlib.figure import Figure

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.evaluation.view import Array, shade
from lpp_gplvm.plots.scatter import Paint, add_shading_key, draw_map, name_axes
from lpp_gplvm.plots.style import PAGE_WIDTH, journal_style, legend_below, save, wrapped

_MOST_DIMENSIONS = 16


def save_map_figure(
    paths: Iterable[str | os.PathLike[str]],
    embedding: Array,
    annotation: Annotation | None = None,
    *,
    title: str = "",
    uncertainty: Callable[[Array], Array] | None = None,
) -> None:
    """Write one map to each path. One of over two dimensions gets a panel for each pair shown."""
    count = embedding.shape[1]
    with journal_style():
        if count <= 2:
            shading = shade(embedding, uncertainty) if uncertainty else None
            figure = draw_maps([(title, embedding, shading)], annotation)
        else:
            pairs = _pairs(min(count, _MOST_DIMENSIONS))
            figure = draw_maps([("", embedding[:, at], None) for at in pairs], annotation, title)
            for axes, pair in zip(figure.axes, pairs, strict=False):
                name_axes(axes, pair, count)
        save(figure, paths)


def _pairs(count: int) -> list[list[int]]:
    if count == 3:
        return [[0, 1], [0, 2], [1, 2]]
    return [[at, at + 1] if at + 1 < count else [0, at] for at in range(0, count, 2)]


def draw_maps(
    maps: Sequence[tuple[str, Array, Array | None]], annotation: Annotation | None, title: str = ""
) -> Figure:
    """Maps of the same rows, each (title, embedding, shading); two coordinates of each show."""
    paint = Paint.of(annotation, len(maps[0][1]))
    is_shaded = any(shading is not None for _, _, shading in maps)
    rows = 2 if len(maps) == 10 else math.ceil(len(maps) / 4)
    columns = math.ceil(len(maps) / rows)
    side = min(4.8, PAGE_WIDTH / columns)
    characters = sum(len(wrapped(name, 45)) + 8 for name in paint.legend)
    legend_height = 0.15 + 0.017 * characters / (side * columns) + 0.25 * bool(paint.name)
    below = 0.6 * bool(paint.scale) + legend_height * bool(paint.legend)
    height = rows * (side + 0.25) + below + 0.3 * bool(title)
    figure = Figure(figsize=(side * columns, height - 0.5 * is_shaded * rows / columns))
    grid = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes, (name, embedding, shading) in zip(grid, maps, strict=False):
        draw_map(axes, embedding[:, :2], paint, shading, side)
        axes.set_title(wrapped(name, int(15 * side)), fontsize="small" if side < 2 else "medium")
    for unused in grid[len(maps) :]:
        unused.set_axis_off()
    if is_shaded:
        shrink = 0.6 if rows * side > 3 else 0.9
        add_shading_key(figure, grid, shrink=shrink, pad=0.015, fraction=0.03)
    if paint.legend:
        heading = None if paint.scale else paint.name or None
        legend_below(figure, paint.legend, handletextpad=0.1, markerscale=1.3, title=heading)
    if paint.scale:
        paint.add_scale(figure, grid, location="bottom", shrink=0.6, pad=0.02)
    if title:
        figure.suptitle(wrapped(title, 90))
    return figure
