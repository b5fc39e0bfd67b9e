"""Which way each of some columns rises across the map, from the decoder's slope."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.evaluation.view import Array
from lpp_gplvm.plots.palette import Scale
from lpp_gplvm.plots.scatter import Paint, draw_map, name_axes

_CELLS = 10
_DRAWN_ROWS = 5000
_RIDGE = 0.01
_HALO: dict[str, Any] = {"s": 70, "color": "#f7c6a3", "linewidths": 0}
_SIDE = 3.0  # inches


def local_slopes(places: Array, values: Array, cell: float) -> tuple[Array, Array]:
    """The centre of the places in each cell of a grid, and each column's slope around it.

    A slope is that of the plane fitted to the values with the weights exp(−d²/2·cell²). The
    decoder's derivative at single points would mostly show its fall to the mean beyond the data.
    The slopes have the shape (cells, columns, 2).
    """
    cells = np.unique(np.floor(places / cell), axis=0, return_inverse=True)[1].ravel()
    centres = np.array([places[cells == at].mean(axis=0) for at in range(cells.max() + 1)])
    slopes = []
    for centre in centres:
        weights = np.exp(-np.sum((places - centre) ** 2, axis=1) / (2 * cell**2))
        weights /= weights.sum()
        offsets = places - weights @ places
        spread = (weights * offsets.T) @ offsets + _RIDGE * cell**2 * np.eye(2)
        slopes.append(np.linalg.solve(spread, (weights * offsets.T) @ values).T)
    return centres, np.array(slopes)


def plot_slopes(
    decode: Callable[[Array], Array],
    embedding: Array,
    dimensions: Sequence[int],
    group: Array,
    titles: Sequence[str],
) -> Figure:
    """A panel for each column that `decode` gives: its values, its slopes, and the group."""
    order = np.random.default_rng(0).permutation(len(embedding))
    drawn = np.union1d(order[:_DRAWN_ROWS], order[group[order]][: _DRAWN_ROWS // 10])
    places = np.pad(embedding[drawn][:, dimensions], [(0, 0), (0, 2 - len(dimensions))])
    values, cell = decode(embedding[drawn]), float(np.ptp(places, axis=0).max()) / _CELLS
    scales = [Scale.of(column) for column in values.T]
    tame = np.clip(values, [it.low for it in scales], [it.high for it in scales])
    centres, slopes = local_slopes(places, tame, cell)
    columns = min(len(titles), 3)
    rows = math.ceil(len(titles) / columns)
    size = (columns * (_SIDE + 0.6), rows * (_SIDE + 0.4) + 0.4)
    figure = pyplot.figure(figsize=size, layout="compressed")
    for at, title in enumerate(titles):
        axes = figure.add_subplot(rows, columns, at + 1)
        if len(dimensions) == 1:  # On a line, the curve itself shows the slope.
            axes.scatter(places[group[drawn], 0], tame[group[drawn], at], **_HALO)
            axes.scatter(places[:, 0], tame[:, at], s=6, color="black", linewidths=0)
        else:
            axes.scatter(places[group[drawn], 0], places[group[drawn], 1], **_HALO)
            paint = Paint.of(Annotation("", values[:, at]), len(drawn))
            draw_map(axes, places, paint, None, _SIDE)
            _draw_arrows(axes, centres, slopes[:, at], cell)
            paint.add_scale(figure, axes, shrink=0.8, pad=0.02)
        axes.set_title(title, fontsize="medium", parse_math=False)
        name_axes(axes, dimensions, embedding.shape[1])
    keys = {"the group": Line2D([], [], ls="", marker="o", color=_HALO["color"])}
    if len(dimensions) == 2:
        keys["the decoded value rises"] = Line2D([], [], ls="", marker=">", color="black")
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _draw_arrows(axes: Axes, centres: Array, slopes: Array, cell: float) -> None:
    lengths = np.linalg.norm(slopes, axis=1, keepdims=True)
    # The steepest tenth are cut to one cell, so that a cliff does not shrink all the others.
    arrows = cell * slopes / np.maximum(lengths, np.quantile(lengths, 0.9) + 1e-300)
    placing: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "middle"}
    axes.quiver(*centres.T, *arrows.T, **placing, width=0.009, edgecolor="white", linewidth=0.5)
