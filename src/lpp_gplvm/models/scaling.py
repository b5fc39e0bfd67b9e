"""Bringing rows to the scale that the models work in, and back."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from lpp_gplvm.gp.arrays import Array, Mask
from lpp_gplvm.locality.far_values import FAR_FACTOR, far_limit
from lpp_gplvm.locality.outliers import pulled_in, radii


def name_or_position(at: int, labels: Any) -> str:
    """How a message refers to a row or a column."""
    return f"{at} (counting from 0)" if labels is None else repr(np.asarray(labels).tolist()[at])


def checked_units(units: Any, width: int, names: Any = None) -> Array:
    """`column_scales` as an array. A pandas Series that names all the columns is read by name."""
    if names is not None and hasattr(units, "iloc") and set(names) <= set(units.index):
        units = units[list(names)]
    checked = np.ones(width) if units is None else np.array(units, dtype=float)
    if checked.shape != (width,) or not np.all((checked > 0) & np.isfinite(checked)):
        raise ValueError(f"column_scales must hold {width} positive numbers, one for each column.")
    return checked


def _farthest_column(scaled: Array, names: Any) -> str:
    at = int(np.nansum(np.abs(scaled), axis=0).argmax())
    return f"column {name_or_position(at, names)}"


@dataclass(frozen=True, eq=False)
class Scaling:
    """(y − mean) / (units · scale): the user's unit for each column, then one scale for all.

    A row that lies beyond `radius` counts towards the scale as if it lay at that distance.
    Otherwise one very far row would set the scale, and shrink all the others to a point. A column
    that was `constant` says nothing about where a row belongs, so `varying` ignores its values.
    """

    mean: Array
    units: Array
    scale: float
    radius: float
    constant: Mask

    @classmethod
    def of(cls, Y: Array, units: Any = None, names: Any = None) -> "Scaling":
        """Fit the scaling to rows that may have gaps. `names` label the columns in a warning."""
        complete, units = not np.isnan(Y.sum()), checked_units(units, Y.shape[1])
        centre = np.median(Y[:: len(Y) // 500 + 1], axis=0) if complete else np.nanmedian(Y, axis=0)
        offsets: Array = Y - centre
        offsets /= units
        distances = radii(offsets)
        limit = float(far_limit(distances))
        if len(far := np.flatnonzero(distances > limit)):
            warnings.warn(
                f"{len(far)} row(s) lie over {FAR_FACTOR:g} times further out than the rest, "
                f"most of all in {_farthest_column(offsets[far], names)}, "
                "and are mapped as if they lay at that distance.",
                stacklevel=2,
            )
            offsets = pulled_in(offsets, limit)
        shift = offsets.mean(axis=0) if complete else np.nanmean(offsets, axis=0)
        offsets -= shift
        scale = float(np.sqrt(np.mean(radii(offsets) ** 2)))
        radius = limit + np.sqrt(np.mean(shift**2))
        constant = np.fmin.reduce(Y, axis=0) == np.fmax.reduce(Y, axis=0)
        return cls(centre + shift * units, units, scale, float(radius / scale), constant)

    @property
    def widths(self) -> Array:
        """What each column is divided by."""
        return self.units * self.scale

    def standardised(self, Y: Array) -> Array:
        scaled = Y - self.mean
        scaled /= self.widths
        return scaled

    def varying(self, Y: Array) -> Array:
        """The standardised rows, with 0 in the columns that were constant in training."""
        scaled = self.standardised(Y)
        np.multiply(scaled, 0.0, out=scaled, where=self.constant)  # NaN stays NaN.
        return scaled

    def forward(self, Y: Array) -> Array:
        """The rows as the GP sees them: `varying`, with far rows pulled in to the radius."""
        return pulled_in(self.varying(Y), self.radius)

    def warn_of_far_rows(self, Y: Array, names: Any) -> None:
        if (far := radii(scaled := self.varying(Y)) > self.radius).any():
            warnings.warn(
                f"{far.sum()} row(s) lie far outside the training rows, most of all in "
                f"{_farthest_column(scaled[far], names)}; check its units.",
                stacklevel=3,
            )

    def backward(self, scaled: Array) -> Array:
        """The inverse of `standardised`."""
        return scaled * self.widths + self.mean
