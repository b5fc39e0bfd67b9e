"""What the model decodes, tabulated for the page: over a grid, and at the rows' own places."""

from dataclasses import dataclass
from math import isqrt
from typing import Any, Protocol

import numpy as np

from lpp_gplvm.data.tables.scaling import ColumnScaling
from lpp_gplvm.evaluation.view import Array, view_grid

# These keep the page at a size that a browser opens in about a second.
MAX_GRID_VALUES = 3_000_000
MAX_ANCHOR_VALUES = 1_000_000
GRID_SIDES = (12, 96)
MOST_ANCHORS = 10_000
MOST_FEATURES = 1000
# Every feature is decoded, whether it is kept or not.
MAX_DECODED_VALUES = 40_000_000


class Decoder(Protocol):
    @property
    def embedding_(self) -> Array: ...

    def inverse_transform(self, X: Any, return_std: bool = ...) -> Any: ...

    def uncertainty(self, X: Any) -> Array: ...


def in_blocks(places: Array, width: int) -> list[Array]:
    """So few places at a time that their decoded rows take little memory."""
    return np.array_split(places, min(len(places), 1 + len(places) * width // MAX_GRID_VALUES))


@dataclass(frozen=True, eq=False)
class Decoded:
    """The `mean` and `std` of some `features` at side² grid nodes, and then at the `anchors`.

    Anchors are rows. A map of one or two dimensions has a grid, and as anchors all rows or, if
    they are too many, none. A map of more has no grid, and as many anchors as fit.
    """

    features: Array
    side: int
    anchors: Array
    mean: Array
    std: Array

    @classmethod
    def of(
        cls, model: Decoder, width: int, is_image: bool, scaling: ColumnScaling | None
    ) -> "Decoded":
        embedding = np.asarray(model.embedding_)
        is_whole = is_image or width <= MOST_FEATURES
        features = np.arange(width) if is_whole else _most_varying(model, width)

        def places_within(values: int) -> int:
            return max(1, min(values // len(features), MAX_DECODED_VALUES // width))

        if embedding.shape[1] <= 2:
            side = int(np.clip(isqrt(places_within(MAX_GRID_VALUES)), *GRID_SIDES))
            fit = len(embedding) <= min(MOST_ANCHORS, places_within(MAX_ANCHOR_VALUES))
            anchors = np.arange(len(embedding) if fit else 0)
            places = np.vstack([view_grid(embedding, side), embedding[anchors]])
        else:
            side, count = 0, min(MOST_ANCHORS, places_within(MAX_GRID_VALUES))
            anchors = np.sort(np.random.default_rng(0).permutation(len(embedding))[:count])
            places = embedding[anchors]
        parts = []
        for block in in_blocks(places, width):
            mean, std = model.inverse_transform(block, return_std=True)
            if scaling:
                mean, std = scaling.invert(mean), std * scaling.scale
            parts.append((mean[:, features], std[:, features]))
        mean, std = map(np.vstack, zip(*parts, strict=True))
        return cls(features, side, anchors, mean, std)


NOTHING_DECODED = Decoded(np.arange(0), 2, np.arange(0), np.empty((4, 0)), np.empty((4, 0)))


def _most_varying(model: Decoder, width: int) -> Array:
    places = np.random.default_rng(0).permutation(model.embedding_)[:500]
    decoded = map(model.inverse_transform, in_blocks(places, width))
    # The places are in random order, so each block's variance estimates that of all.
    variances = np.sum([rows.var(axis=0) for rows in decoded], axis=0)
    return np.argsort(-variances, kind="stable")[: MOST_FEATURES // 5]
