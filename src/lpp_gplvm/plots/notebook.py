"""A map on the user's own Axes, in the user's own style."""

from collections.abc import Sequence
from typing import Any

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.evaluation.view import Array
from lpp_gplvm.plots.scatter import Paint, add_shading_key, draw_map, name_axes
from lpp_gplvm.plots.style import wrapped

_ELLIPSE_DEVIATIONS = 2
_LEGEND_LINES = 20


def plot_map(
    axes: Axes | None,
    embedding: Array,
    dimensions: Sequence[int],
    annotation: Annotation | None,
    shading: Array | None,
    new: tuple[Array, Array] | None,
) -> Axes:
    """Draw the chosen dimensions. `new` holds further places and their standard deviations."""
    projection = "3d" if len(dimensions) == 3 else "rectilinear"
    if axes is None:
        axes = pyplot.figure(figsize=(7, 5.5), layout="compressed").add_subplot(
            projection=projection
        )
    if (axes.name == "3d") != (projection == "3d"):
        raise ValueError(f"{len(dimensions)} dimensions need Axes with projection={projection!r}.")
    axes.computed_zorder = False  # type: ignore[attr-defined]  # In 3-D too, new rows stay on top.
    paint, figure = Paint.of(annotation, len(embedding)), axes.figure
    side = min(axes.bbox.width, axes.bbox.height) / figure.dpi
    draw_map(axes, embedding[:, dimensions], paint, shading, side)
    name_axes(axes, dimensions, embedding.shape[1])
    handles: dict[str, Any] = dict(paint.legend)
    if new is not None:
        places, deviations = (part[:, dimensions] for part in new)
        label = "new rows" if projection == "3d" else f"new rows ± {_ELLIPSE_DEVIATIONS} s.d."
        handles[label] = _draw_new_rows(axes, places, deviations)
    if shading is not None:
        add_shading_key(figure, axes, location="bottom", shrink=0.4, pad=0.02, fraction=0.04)
    if paint.scale:
        paint.add_scale(figure, axes, shrink=0.8, pad=0.02)
    if handles:
        beside = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "frameon": False}
        legend = axes.legend(
            list(handles.values()),
            [wrapped(name, 30) for name in handles],
            ncols=1 + (len(handles) - 1) // _LEGEND_LINES,
            fontsize="small",
            **({"loc": "upper right"} if paint.scale else {**beside, "title": paint.name or None}),
        )
        for text in (*legend.get_texts(), legend.get_title()):
            text.set_parse_math(False)
    return axes


def _draw_new_rows(axes: Axes, places: Array, deviations: Array) -> Any:
    """Crosses, with ellipses in two dimensions and bars in one. The view grows to hold them."""
    reach = _ELLIPSE_DEVIATIONS * deviations
    look: dict[str, Any] = {"color": "black", "marker": "+", "zorder": 3}
    if places.shape[1] == 1:
        return axes.errorbar(places[:, 0], 0 * places[:, 0], xerr=reach[:, 0], ls="", **look)
    if places.shape[1] == 2:
        ellipses = EllipseCollection(
            2 * reach[:, 0],
            2 * reach[:, 1],
            0,
            units="xy",
            offsets=places,
            offset_transform=axes.transData,
            facecolors="none",
            edgecolors="black",
            linewidths=0.6,
        )
        axes.add_collection(ellipses, autolim=False)
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        low, high = places.min(axis=0), places.max(axis=0)
        axes.set_xlim(min(left, low[0]), max(right, high[0]))
        axes.set_ylim(min(bottom, low[1]), max(top, high[1]))
    return axes.scatter(*places.T, s=18, linewidths=0.8, **look)  # type: ignore[misc]
