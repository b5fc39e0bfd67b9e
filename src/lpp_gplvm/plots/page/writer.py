"""Collect what the page shows, and write it out with its scripts."""

import os
from collections.abc import Sequence
from importlib.resources import files
from math import isqrt
from typing import Any, Protocol

import jinja2
import numpy as np
from numpy.typing import NDArray
from plotly.offline import get_plotlyjs
from scipy.spatial import KDTree

from lpp_gplvm.data.tables.scaling import ColumnScaling, Floats
from lpp_gplvm.files import atomic_path
from lpp_gplvm.plots.page.packing import pack
from lpp_gplvm.plots.palette import UNLABELLED, colors

# These keep the page at a size that a browser opens in seconds.
MAX_ROW_BYTES = 50_000_000
MAX_GRID_VALUES = 4_000_000
GRID_SIDES = (12, 128)
SPARSE_FEATURES = 100
# Every feature is decoded, shown or not.
MAX_DECODED_VALUES = 10 * MAX_GRID_VALUES
MARGIN = 0.08


class Decoder(Protocol):
    @property
    def embedding_(self) -> Floats: ...

    def inverse_transform(self, X: Any, return_std: bool = ...) -> Any: ...

    def uncertainty(self, X: Any) -> Floats: ...


def write_map_page(
    path: str | os.PathLike[str],
    model: Decoder,
    *,
    title: str,
    values: Any,
    features: Sequence[str] | None = None,
    ids: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    image_shape: tuple[int, int] | None = None,
    scaling: ColumnScaling | None = None,
) -> str:
    """Write the page, and return a sentence that says what it embeds.

    `values` are the model's training rows in the units to show, and `scaling` leads from those to
    the units that the model was fitted in. Of a sparse matrix, the page shows the features that
    vary most over the map.
    """
    embedding = np.asarray(model.embedding_)
    count, width = values.shape
    names = np.array(features or [f"column {at + 1}" for at in range(width)], dtype=object)
    shown: Any = slice(None)
    if not isinstance(values, np.ndarray):
        shown = shown if image_shape else _most_varying(model, width)
        values, names = values[:, shown].toarray(), names[shown]
    places = np.pad(embedding[:, :2], [(0, 0), (0, max(0, 2 - embedding.shape[1]))])
    nodes = min(MAX_GRID_VALUES // len(names), MAX_DECODED_VALUES // width)
    side = int(np.clip(isqrt(nodes), *GRID_SIDES))
    half_width = (0.5 + MARGIN) * (np.ptp(places, axis=0).max() or 1.0)
    centre = (places.min(axis=0) + places.max(axis=0)) / 2
    xs, ys = centre[:, None] + np.linspace(-half_width, half_width, side)
    grid = _latent_grid(embedding, xs, ys)
    parts = []
    for block in _blocks(grid, width):
        mean, std = model.inverse_transform(block, return_std=True)
        if scaling:
            mean, std = scaling.invert(mean), std * scaling.scale
        parts.append((mean[:, shown], std[:, shown]))
    mean, std = map(np.vstack, zip(*parts, strict=True))

    span = (float(np.nanmin(values)), float(np.nanmax(values))) if image_shape else None
    row_bytes = min(1 if image_shape else 2, MAX_ROW_BYTES // values.size)
    classes = set(() if labels is None else labels) - {""}
    content = {
        "ids": [str(name) for name in (range(1, count + 1) if ids is None else ids)],
        "labels": None if labels is None else [str(label) for label in labels],
        "features": names.tolist(),
        "imageShape": image_shape and [int(length) for length in image_shape],
        "palette": colors(min(len(classes) or 1, 10)),
        "unlabelled": UNLABELLED,
        "grid": {"side": side, "x": [xs[0], xs[-1]], "y": [ys[0], ys[-1]]},
        "matrices": {
            "places": pack(places, 4),
            "uncertainty": pack(model.uncertainty(grid)[:, None], 2),
            "mean": pack(mean, 1 if image_shape else 2, span),
            "std": None if image_shape else pack(std, 1),
            "rows": pack(values, row_bytes, span) if row_bytes else None,
        },
    }
    embeds = _describe(content)
    if len(names) < width:
        embeds += f" Of {width:,} features, it has the {len(names)} that vary most over the map."
    assets = files(__package__)
    template = jinja2.Template((assets / "page.html").read_text("utf-8"), autoescape=True)
    html = template.render(
        title=title,
        embeds=embeds,
        dimensions=embedding.shape[1],
        content=content,
        scripts=[get_plotlyjs(), (assets / "page.js").read_text("utf-8")],
    )
    with atomic_path(path) as scratch:
        scratch.write_text(html, "utf-8", errors="replace")
    return embeds


def _blocks(places: Floats, width: int) -> list[Floats]:
    """So few places at a time that their decoded rows take little memory."""
    return np.array_split(places, 1 + len(places) * width // MAX_GRID_VALUES)


def _most_varying(model: Decoder, width: int) -> NDArray[np.intp]:
    places = np.random.default_rng(0).permutation(model.embedding_)[:500]
    decoded = map(model.inverse_transform, _blocks(places, width))
    # The places are in random order, so each block's variance estimates that of all.
    variances = np.sum([rows.var(axis=0) for rows in decoded], axis=0)
    return np.argsort(-variances, kind="stable")[:SPARSE_FEATURES]


def _latent_grid(embedding: Floats, xs: Floats, ys: Floats) -> Floats:
    """The grid's places, x fastest. Dimensions past the second are those of the nearest row."""
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    if embedding.shape[1] <= 2:
        return grid[:, : embedding.shape[1]]
    nearest = KDTree(embedding[:, :2]).query(grid)[1]
    return np.hstack([grid, embedding[nearest, 2:]])


def _describe(content: dict[str, Any]) -> str:
    per_row = ["place", "ID"]
    if content["labels"] is not None:
        per_row.append("label")
    has_rows = content["matrices"]["rows"] is not None
    if has_rows:
        per_row.append("picture" if content["imageShape"] else "rounded feature values")
    side = content["grid"]["side"]
    return (
        f"The page embeds each row's {', '.join(per_row[:-1])} and {per_row[-1]}, the features' "
        f"names, and what the model decodes on a {side} × {side} grid. It holds no other column"
        f"{'' if has_rows else ', and the feature values are too many to fit'}."
    )
