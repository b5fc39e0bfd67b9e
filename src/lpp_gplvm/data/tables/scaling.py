"""Centring and scaling of a table's columns, fitted once and stored with the model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Scaling:
    """The map y ↦ (y − offset) / scale, column by column."""

    mode: str
    offset: Floats
    scale: Floats

    @classmethod
    def fit(cls, values: NDArray[Any], mode: str) -> Self:
        """Give every column unit variance ("columns"), or only their mean variance ("global")."""
        if mode not in ("columns", "global"):
            raise ValueError(f"scale must be 'columns' or 'global', not {mode!r}")
        empty = np.isnan(values).all(axis=0)
        if empty.any():
            raise ValueError(f"feature {empty.argmax() + 1} has no value in any training row")
        offset = np.asarray(np.nanmean(values, axis=0, dtype=np.float64))
        variance = np.nanvar(values, axis=0, dtype=np.float64)
        # A constant column's variance is rounding error, which must not be blown up to 1.
        variance[np.nanmin(values, axis=0) == np.nanmax(values, axis=0)] = 0.0
        if mode == "global":
            variance[:] = variance.mean()
        return cls(mode, offset, np.sqrt(np.where(variance > 0, variance, 1.0)))

    def apply(self, values: NDArray[Any]) -> Floats:
        return np.asarray((values - self.offset) / self.scale)

    def invert(self, values: NDArray[Any]) -> Floats:
        return np.asarray(values * self.scale + self.offset)

    def to_dict(self) -> dict[str, Any]:
        return {"mode": self.mode, "offset": self.offset.tolist(), "scale": self.scale.tolist()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["mode"], np.array(stored["offset"]), np.array(stored["scale"]))
