"""The colours of classes, measurements and uncertainty, for figures and the page alike."""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Okabe and Ito's colours, less their yellow and black.
_FEW = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
# Petroff's ten (arXiv:2107.02270), as Matplotlib ships them.
_TEN = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
MOST_COLORS = 64
UNLABELLED = "#444444"
MEASUREMENTS = "viridis"
SURE, UNSURE = "#ffffff", "#cccccc"


def colors(count: int) -> list[str]:
    """A colour for each class. Up to ten suit a colour-vision deficiency; past 64 they repeat."""
    palette = _FEW if count <= len(_FEW) else _TEN if count <= len(_TEN) else _many()
    return [palette[index % len(palette)] for index in range(count)]


@cache
def _many() -> tuple[str, ...]:
    """The ten, and then each time the colour that is furthest from all before it."""
    taken = np.array([list(bytes.fromhex(color[1:])) for color in (UNLABELLED, UNSURE, *_TEN)])
    spare = np.array(list(product(range(0, 241, 24), repeat=3)))
    brightness = spare @ [0.3, 0.59, 0.11]
    spare = spare[(brightness > 45) & (brightness < 190)]
    while len(taken) < MOST_COLORS + 2:
        distances = (spare[:, None] - taken) ** 2 @ [3, 4, 2]
        taken = np.vstack([taken, spare[distances.min(axis=1).argmax()]])
    return tuple(f"#{bytes(color).hex()}" for color in taken[2:].tolist())


class Scale(NamedTuple):
    """The ends of a colour scale, and the most extreme values, which may lie beyond them."""

    low: float
    high: float
    least: float
    most: float

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Scale":
        """A scale over all values but wild ones, which would leave the rest in one colour."""
        distinct = np.unique(values[np.isfinite(values)]).astype(float)
        if not len(distinct):
            return cls(0.0, 0.0, 0.0, 0.0)
        low, high = -_highest_tame(-distinct[::-1]), _highest_tame(distinct)
        return cls(low, high, float(distinct[0]), float(distinct[-1]))


def _highest_tame(distinct: NDArray[Any]) -> float:
    """The last sorted value within three times the central 90%'s span above that span."""
    last = len(distinct) - 1
    low, high = distinct[int(0.05 * last)], distinct[int(0.95 * last)]
    fence = high + 3 * (high - low) if high > low else np.inf
    return float(distinct[distinct.searchsorted(fence, "right") - 1])
