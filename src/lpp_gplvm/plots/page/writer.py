"""Collect what the page shows, and say what that is."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.data.tables.cells import FORMULA_START, PLAIN_NUMBER
from lpp_gplvm.data.tables.scaling import ColumnScaling
from lpp_gplvm.evaluation.view import Array, shade, square_view
from lpp_gplvm.plots import palette
from lpp_gplvm.plots.page.decoding import NOTHING_DECODED, Decoded, Decoder
from lpp_gplvm.plots.page.document import Page, assemble
from lpp_gplvm.plots.page.packing import Blobs, exact_columns, rounded_rows, rows_that_fit

MAX_VALUE_BYTES = 64_000_000


def build_page(
    model: Decoder,
    *,
    title: str,
    values: Any,
    features: Sequence[str],
    ids: Sequence[Any],
    id_name: str = "ID",
    annotations: Sequence[Annotation] = (),
    image_shape: tuple[int, int] | None = None,
    scaling: ColumnScaling | None = None,
    units: str = "",
    decodes: bool = True,
    has_effects: bool = False,
) -> Page:
    """Make the page of a fitted model.

    `values` are its training rows in the units to show, or None. `scaling` leads from those to the
    units that the model was fitted in, and `units` says how they differ from the user's own.
    `decodes` is false if they are other columns than the model's. `has_effects` says that they
    still have the effects of covariates, which decoded values lack.
    """
    embedding, blobs = np.asarray(model.embedding_), Blobs()
    low, high = square_view(embedding)
    shading = shade(embedding, model.uncertainty) if embedding.shape[1] <= 2 else None
    content = {
        "title": title,
        "count": len(embedding),
        "dimensions": embedding.shape[1],
        "hasEffects": has_effects and decodes,
        "idName": id_name,
        "features": list(features),
        "imageShape": image_shape and [int(length) for length in image_shape],
        "square": {"left": low[0], "bottom": low[1], "width": high[0] - low[0]},
        "colours": _colours(),
        "formula": rf"^(?!{PLAIN_NUMBER}$)\s*{FORMULA_START}",
        "early": {
            "places": blobs.add(embedding.T.astype(np.float32)),
            "shading": None if shading is None else blobs.add(shading.astype(np.float32)),
            "annotations": [_packed_annotation(annotation, blobs) for annotation in annotations],
        },
    }
    n_early = len(blobs.texts)
    is_image = image_shape is not None
    decoded = Decoded.of(model, len(features), is_image, scaling) if decodes else NOTHING_DECODED
    sample = None if values is None else rows_that_fit(values, MAX_VALUE_BYTES)
    exact = None if values is None else exact_columns(values if sample is None else values[sample])
    if exact is None:
        scales = np.array([palette.Scale.of(column) for column in decoded.mean.T])
    else:
        scales = exact["scales"][decoded.features]
    content["late"] = {
        "ids": blobs.add(np.frombuffer(json.dumps(list(map(str, ids))).encode(), np.uint8)),
        "decoded": _packed_decoded(decoded, scales, is_image, blobs),
        "values": exact and blobs.add_all({**exact, "sample": sample}),
    }
    n_valued = 0 if values is None else len(embedding if sample is None else sample)
    contents = _describe(content, [it.name for it in annotations], n_valued, units, decoded)
    return assemble(content, blobs.texts, n_early, contents)


def _colours() -> dict[str, Any]:
    return {
        "ramp": [to_hex(color) for color in colormaps[palette.MEASUREMENTS](np.arange(0, 256, 2))],
        "plain": palette.colors(1)[0],
        "missing": palette.UNLABELLED,
        "sure": palette.SURE,
        "unsure": palette.UNSURE,
    }


def _packed_annotation(annotation: Annotation, blobs: Blobs) -> dict[str, Any]:
    name, classes = annotation.name, annotation.classes
    if classes is None:
        scale = palette.Scale.of(annotation.values)
        return blobs.add_all({"name": name, "values": annotation.values, "scale": scale})
    return {
        "name": name,
        "classes": classes,
        "palette": palette.colors(min(len(classes), palette.MOST_COLORS)),
        "codes": blobs.add(annotation.codes.astype(np.min_scalar_type(len(classes)))),
    }


def _packed_decoded(
    decoded: Decoded, scales: Array, is_image: bool, blobs: Blobs
) -> dict[str, Any]:
    ranges = scales[:, :2].copy()
    if is_image:  # All pixels share one scale of grey.
        ranges[:] = ranges.min(), ranges.max()
    spreads = np.ptp(ranges, axis=1)
    spreads[spreads == 0] = 1.0
    mean = rounded_rows(decoded.mean, spreads, np.uint8 if is_image else np.uint16)
    return {
        "side": decoded.side,
        "features": blobs.add(decoded.features.astype(np.int32)),
        "anchors": blobs.add(decoded.anchors.astype(np.int32)),
        "ranges": blobs.add(ranges),
        "mean": blobs.add_all(mean),
        "std": None if is_image else blobs.add_all(rounded_rows(decoded.std, spreads, np.uint16)),
    }


def _describe(
    content: dict[str, Any], annotations: list[str], n_valued: int, units: str, decoded: Decoded
) -> str:
    """What the page contains of the user's data."""
    per_row = ["place", "ID", *map(repr, annotations)]
    whose = "every row" if n_valued == content["count"] else f"{n_valued:,} rows drawn at random"
    kind = "picture" if content["imageShape"] else "exact feature values"
    values = f"the {kind} of {whose}{units and f' ({units})'}" if n_valued else "no feature values"
    where = [f"on a {decoded.side} × {decoded.side} grid"] * bool(decoded.side)
    where += [f"at {len(decoded.anchors):,} rows' places"] * bool(len(decoded.anchors))
    answers = f"what the model decodes {' and '.join(where)}"
    if not len(decoded.features):
        answers = "no decoded values"
    elif len(decoded.features) < len(content["features"]):
        answers += f", for the {len(decoded.features)} features that vary most"
    return (
        f"The page embeds each row's {', '.join(per_row[:-1])} and {per_row[-1]}; {values}; the "
        f"features' names; and {answers}. It holds no other column."
    )
