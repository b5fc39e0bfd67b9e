"""The part of the plane that a map's figure shows, and a model's uncertainty over it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def square_view(embedding: Array, margin: float = 0.06) -> tuple[Array, Array]:
    """The corners of a square around the first two coordinates. A missing second one is 0."""
    low, high = (np.append(end, 0.0)[:2] for end in (embedding.min(axis=0), embedding.max(axis=0)))
    half = (0.5 + margin) * (float((high - low).max()) or 1.0)
    return (low + high) / 2 - half, (low + high) / 2 + half


def view_grid(embedding: Array, side: int, margin: float = 0.06) -> Array:
    """side² places over the view, row by row from the bottom left."""
    axes = np.linspace(*square_view(embedding, margin), side)
    grid = np.stack(np.meshgrid(axes[:, 0], axes[:, 1]), axis=-1).reshape(-1, 2)
    return grid[:, : embedding.shape[1]]


def shade(embedding: Array, uncertainty: Callable[[Array], Array], side: int = 64) -> Array:
    """The uncertainty over the view of a map of one or two dimensions, as a square image.

    It is capped at its level far from all data. Otherwise a wild row's surroundings would take
    all the dark shades, and empty space would look sure.
    """
    inside = uncertainty(view_grid(embedding, side))
    far = uncertainty(view_grid(embedding, 2, margin=10)).min()
    return np.asarray(np.minimum(inside, max(far, np.quantile(inside, 0.25)))).reshape(side, side)
