"""One map on one Axes: its dots, its shading, and what their keys show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba, to_rgba_array
from matplotlib.lines import Line2D
from scipy import ndimage

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.evaluation.view import Array, square_view
from lpp_gplvm.plots.palette import MEASUREMENTS, SURE, UNLABELLED, UNSURE, Scale, colors
from lpp_gplvm.plots.style import looks

SHADES = LinearSegmentedColormap.from_list("uncertainty", [SURE, UNSURE])
_LONGEST_LEGEND = 40
_DENSE = 5000
_SHADING_ZOOM = 5


@dataclass(frozen=True, eq=False)
class Paint:
    """Each row's colour and marker, with a legend for classes or a scale for a measurement."""

    name: str
    colors: Array
    markers: Array
    legend: dict[str, Line2D]
    scale: Scale | None = None

    @classmethod
    def of(cls, annotation: Annotation | None, count: int) -> "Paint":
        if annotation is None:
            return cls("", to_rgba_array(colors(1))[np.zeros(count, int)], np.full(count, "o"), {})
        missing = np.isnan(annotation.values)
        if annotation.classes is None:
            scale = Scale.of(annotation.values)
            paint = cls(annotation.name, np.empty((count, 4)), np.full(count, "o"), {}, scale)
            paint.colors[:] = paint._mappable().to_rgba(annotation.values)
        else:
            paint = cls._of_classes(annotation, annotation.classes)
        if missing.any():
            paint.colors[missing] = to_rgba(UNLABELLED)
            paint.legend["(missing)" if paint.scale else "(no label)"] = _handle(color=UNLABELLED)
        return paint

    @classmethod
    def _of_classes(cls, annotation: Annotation, classes: list[str]) -> "Paint":
        codes = annotation.codes
        styles = [*looks(classes).values(), {"color": UNLABELLED, "marker": "o"}]
        if len(codes) > _DENSE or len(classes) > _LONGEST_LEGEND:
            styles = [{**look, "marker": "o"} for look in styles]  # Shapes would not show.
        sizes = np.bincount(codes, minlength=len(styles))[:-1]
        listed = np.sort(np.argsort(-sizes, kind="stable")[:_LONGEST_LEGEND])
        legend = {classes[at]: _handle(**styles[at]) for at in listed}
        if unlisted := len(classes) - len(listed):
            legend[f"and {unlisted:,} more"] = _handle(color="none")
        paints, markers = ([look[key] for look in styles] for key in ("color", "marker"))
        return cls(annotation.name, to_rgba_array(paints)[codes], np.array(markers)[codes], legend)

    def _mappable(self) -> ScalarMappable:
        assert self.scale is not None
        return ScalarMappable(Normalize(self.scale.low, self.scale.high), MEASUREMENTS)

    def add_scale(self, figure: Any, axes: Any, **placing: Any) -> None:
        """A colour bar, with a pointed end and a note where values lie beyond it."""
        assert self.scale is not None
        low, high, least, most = self.scale
        extend = ("neither", "min", "max", "both")[(least < low) + 2 * (most > high)]
        note = "" if extend == "neither" else f"\n(clipped; values span {least:g} to {most:g})"
        bar = figure.colorbar(self._mappable(), ax=axes, extend=extend, aspect=30, **placing)
        bar.set_label(self.name + note, parse_math=False)


def _handle(color: str, marker: str = "o") -> Line2D:
    return Line2D([], [], linestyle="", color=color, marker=marker)


def add_shading_key(figure: Any, axes: Any, **placing: Any) -> None:
    bar = figure.colorbar(ScalarMappable(cmap=SHADES), ax=axes, aspect=30, **placing)
    bar.set_ticks([0, 1], labels=["low", "high"])
    bar.set_label("Uncertainty", labelpad=-10, fontsize="small")


def draw_map(axes: Axes, places: Array, paint: Paint, shading: Array | None, side: float) -> None:
    """Draw places of one, two or three coordinates on Axes that are `side` inches wide."""
    places = np.pad(places, [(0, 0), (0, max(0, 2 - places.shape[1]))])
    low, high = square_view(places)
    if shading is not None:
        extent = (low[0], high[0], low[1], high[1])
        # Smoothed here, as Matplotlib would smooth it at the figure's resolution for every format.
        smooth = ndimage.zoom(shading, _SHADING_ZOOM, mode="nearest")
        axes.imshow(smooth, extent=extent, origin="lower", cmap=SHADES, interpolation="none")
    area = float(np.clip(1100 * side**1.5 / len(places), 0.5, 16))
    dots: dict[str, Any] = {"s": area, "linewidths": 0, "rasterized": len(places) > _DENSE}
    # Shuffled, so that no class buries the others.
    order = np.random.default_rng(0).permutation(len(places))
    for marker in np.unique(paint.markers).tolist():
        rows = order[paint.markers[order] == marker]
        axes.scatter(*places[rows].T, c=paint.colors[rows], marker=marker, **dots)  # type: ignore[misc]
    if places.shape[1] == 2:
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.spines[:].set(visible=True, color="#888888")
    axes.set(aspect="equal", **{f"{axis}ticks": [] for axis in "xyz"[: places.shape[1]]})


def name_axes(axes: Axes, dimensions: Sequence[int], count: int) -> None:
    """Say which of the map's `count` dimensions are shown, unless it is plain."""
    if count > 2 or list(dimensions) != sorted(dimensions) or len(dimensions) < count:
        for axis, dimension in zip("xyz", dimensions, strict=False):
            # Three-dimensional Axes keep room for tick labels, of which there are none.
            getattr(axes, f"set_{axis}label")(
                f"Dimension {dimension + 1} of {count}", labelpad=-12 if axes.name == "3d" else 4
            )
