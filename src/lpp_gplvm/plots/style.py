"""The one look of every figure, and saving it."""

import os
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from lpp_gplvm.evaluation.vocabulary import BASELINES
from lpp_gplvm.files import atomic_path
from lpp_gplvm.plots.palette import colors

PAGE_WIDTH = 7.2  # inches: both columns of a journal page
_MARKERS = "os^DvP<X>h*"
# Matplotlib's own font covers Latin, Greek and Cyrillic; these add other scripts where installed.
_MORE_SCRIPTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("WenQuanYi Zen Hei", "Droid Sans Fallback", "Arial Unicode MS"),
)


def journal_style(font_size: float = 8.0, dpi: int = 300) -> AbstractContextManager[None]:
    """Draw and save inside this context. Text is never read as a formula."""
    installed = set(fontManager.get_font_names())
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(name for name in _MORE_SCRIPTS if name in installed)],
        "font.size": font_size,
        "text.parse_math": False,
        "text.usetex": False,
        "axes.titlesize": "medium",
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "figure.constrained_layout.use": True,
        "figure.titlesize": "large",
        "legend.fontsize": "small",
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        "savefig.dpi": dpi,
        **{f"{axis}tick.labelsize": "small" for axis in "xy"},
        **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    }
    return matplotlib.rc_context(settings)


def panels(
    rows: int, columns: int, height: float, extra: float = 0.5, **sharing: Any
) -> tuple[Figure, Any]:
    """A grid of panels, each `height` inches high, with `extra` inches for a legend."""
    figure = Figure(figsize=(min(PAGE_WIDTH, 1.2 + 3.0 * columns), rows * height + extra))
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def looks(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each name, so that colour is never the only cue."""
    return {
        name: {"color": color, "marker": _MARKERS[index % len(_MARKERS)]}
        for index, (name, color) in enumerate(zip(names, colors(len(names)), strict=True))
    }


def method_looks(methods: Sequence[str], chosen: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """The `chosen` colours where there are any; baselines are dashed, and the first is black."""
    styles = looks(list(dict.fromkeys(methods)))
    greys = cycle(["black", "#777777", "#aaaaaa"])
    for name, look in styles.items():
        if name in BASELINES:
            look.update(color=next(greys), linestyle="--", markerfacecolor="white")
        look["color"] = chosen.get(name, look["color"])
    return styles


def legend_below(figure: Figure, handles: Mapping[str, Any], **options: Any) -> None:
    """One legend for all panels, in as many columns as fit."""
    widest = min(max(map(len, handles), default=0), 45)
    characters = figure.get_figwidth() * 165 / matplotlib.rcParams["font.size"]
    figure.legend(
        list(handles.values()),
        [wrapped(name, 45) for name in handles],
        loc="outside lower center",
        ncols=max(1, int(characters // (widest + 8))),
        columnspacing=1.2,
        **options,
    )


def plain_log_axis(axes: Axes, which: str) -> None:
    """A logarithmic axis labelled 0.1, 1, 10, since formulas are switched off."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter(
        lambda value, _: f"{value:,g}" if high < 60 * low and f"{value:e}"[0] in "25" else ""
    )


def wrapped(text: str, width: int) -> str:
    """A few lines, broken at the comma where that gives two.

    Long text loses its middle, since names often differ only at their end.
    """
    if len(text) > 3 * width:
        text = f"{text[: 2 * width - 1]}…{text[-width:]}"
    head, _, tail = text.partition(", ")
    if len(text) > width > max(len(head), len(tail)):
        return f"{head},\n{tail}"
    return textwrap.fill(text, width, break_on_hyphens=False)


def save(figure: Figure, paths: Iterable[str | os.PathLike[str]]) -> None:
    """Write the figure in each path's format; a PDF carries no date, so that reruns are equal."""
    for path in paths:
        metadata = {"CreationDate": None} if Path(path).suffix == ".pdf" else None
        with atomic_path(path) as scratch:
            figure.savefig(scratch, metadata=metadata)
        figure.set_layout_engine("none")  # Laying out once is enough, and half the cost.
