"""Checking users' rows, and bringing them to the scale that the models work in."""

import hashlib
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.validation import validate_data

from lpp_gplvm.gp.arrays import Array, Indices, Mask, blocks, require_memory
from lpp_gplvm.locality.denoising import WIDE
from lpp_gplvm.locality.outliers import pulled_in, radii

Digests = NDArray[np.uint64]

_OUTLIER_FACTOR = 10.0


def checked_rows(
    estimator: Any, Y: Any, *, fitting: bool, allow_nan: bool = False, keep_sparse: bool = False
) -> Any:
    """Y as a float64 array, or an error that names what is wrong with it.

    With `keep_sparse`, wide sparse rows without gaps stay sparse. An AnnData stands for its X.
    """
    if hasattr(Y, "obsm"):
        Y = Y.X
    if np.ma.isMaskedArray(Y):
        Y = np.ma.filled(Y.astype(float), np.nan)
    rows = validate_data(
        estimator,
        Y,
        reset=fitting,
        accept_sparse=["csr"],
        dtype=np.float64,
        order="C",
        ensure_all_finite="allow-nan" if allow_nan else True,
        ensure_min_samples=2 if fitting else 1,
    )
    N, D = rows.shape
    if keep_sparse and sparse.issparse(rows) and D > WIDE and not np.isnan(rows.data.sum()):
        rows = sparse.csr_array(rows, copy=not rows.has_canonical_format)
        rows.sum_duplicates()
        if fitting:
            _refuse_flat(np.vstack([rows.min(axis=0).toarray(), rows.max(axis=0).toarray()]))
        return rows
    require_memory(4 * N * D, f"A table of {N:,} × {D:,}", "use fewer rows or columns")
    dense: Array = rows.toarray() if sparse.issparse(rows) else rows
    if allow_nan and (gaps := np.isnan(dense)).any():
        _refuse_empty("Row", gaps.all(axis=1), Y.index if hasattr(Y, "iloc") else None)
        if fitting:
            _refuse_empty("Column", gaps.all(axis=0), getattr(Y, "columns", None))
    if fitting:
        _refuse_flat(dense)
    return dense


def _refuse_flat(rows: Array) -> None:
    """Squared distances have to fit in a float."""
    spread = float(np.max(np.fmax.reduce(rows, axis=0) / 2 - np.fmin.reduce(rows, axis=0) / 2))
    if spread == 0:
        raise ValueError("The rows are all equal, so there is nothing to map.")
    if not 1e-140 < spread < 1e140:
        raise ValueError(f"Differences near {spread:.0e} are too small or too large; rescale.")


def _named(at: int, labels: Any) -> str:
    return f"{at} (counting from 0)" if labels is None else repr(np.asarray(labels).tolist()[at])


def _refuse_empty(kind: str, empty: Any, labels: Any) -> None:
    if empty.any():
        name = _named(int(np.argmax(empty)), labels)
        raise ValueError(f"{kind} {name} has no observed value; remove it.")


def digests(Y: Array) -> Digests:
    """A 64-bit fingerprint of each row, equal for equal rows."""
    joined = b"".join(
        hashlib.sha256(row.data).digest()[:8]
        for block in blocks(len(Y), 1024)
        for row in np.where(np.isnan(Y[block]), np.nan, Y[block] + 0.0)  # One NaN, one zero.
    )
    return np.frombuffer(joined, dtype="<u8").copy()


def distinct_rows(fingerprints: Digests) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, in order, and each row's place among those."""
    _, first, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[inverse]


def _farthest_column(scaled: Array, names: Any) -> str:
    at = int(np.nansum(np.abs(scaled), axis=0).argmax())
    return f"column {_named(at, names)}"


def checked_units(units: Any, width: int, names: Any = None) -> Array:
    """A pandas Series that names all the columns is read by name."""
    if names is not None and hasattr(units, "iloc") and set(names) <= set(units.index):
        units = units[list(names)]
    checked = np.ones(width) if units is None else np.array(units, dtype=float)
    if checked.shape != (width,) or not np.all((checked > 0) & np.isfinite(checked)):
        raise ValueError(f"column_scales must hold {width} positive numbers, one for each column.")
    return checked


@dataclass(frozen=True, eq=False)
class Scaling:
    """(y − mean) / (units · scale): the user's unit for each column, then one scale for all.

    Rows count towards the scale as if held to a `radius`. One row a million times further out than
    the rest would otherwise set it, and shrink all the others to a point. A column that was
    `constant` says nothing about where a row belongs, so new rows are held to its value.
    """

    mean: Array
    units: Array
    scale: float
    radius: float
    constant: Mask

    @classmethod
    def of(cls, Y: Array, units: Any = None, names: Any = None) -> "Scaling":
        complete, units = not np.isnan(Y.sum()), checked_units(units, Y.shape[1])
        centre = np.median(Y[:: len(Y) // 500 + 1], axis=0) if complete else np.nanmedian(Y, axis=0)
        offsets: Array = Y - centre
        offsets /= units
        distances = radii(offsets)
        typical = float(np.quantile(distances[distances > 0], 0.99, method="lower"))
        if len(far := np.flatnonzero(distances > _OUTLIER_FACTOR * typical)):
            warnings.warn(
                f"{len(far)} row(s) lie over {_OUTLIER_FACTOR:g} times further out than the rest, "
                f"most of all in {_farthest_column(offsets[far], names)}, "
                "and are mapped as if they lay at that distance.",
                stacklevel=2,
            )
            offsets = pulled_in(offsets, _OUTLIER_FACTOR * typical)
        shift = offsets.mean(axis=0) if complete else np.nanmean(offsets, axis=0)
        offsets -= shift
        scale = float(np.sqrt(np.mean(radii(offsets) ** 2)))
        radius = _OUTLIER_FACTOR * typical + np.sqrt(np.mean(shift**2))
        constant = np.fmin.reduce(Y, axis=0) == np.fmax.reduce(Y, axis=0)
        return cls(centre + shift * units, units, scale, float(radius / scale), constant)

    @property
    def widths(self) -> Array:
        return self.units * self.scale

    def standardised(self, Y: Array) -> Array:
        scaled = Y - self.mean
        scaled /= self.widths
        return scaled

    def varying(self, Y: Array) -> Array:
        """Standardised, with the columns that were constant at their one value."""
        scaled = self.standardised(Y)
        np.multiply(scaled, 0.0, out=scaled, where=self.constant)  # Gaps stay gaps.
        return scaled

    def forward(self, Y: Array) -> Array:
        return pulled_in(self.varying(Y), self.radius)

    def warn_of_far_rows(self, Y: Array, names: Any) -> None:
        if (far := radii(scaled := self.varying(Y)) > self.radius).any():
            warnings.warn(
                f"{far.sum()} row(s) lie far outside the training rows, most of all in "
                f"{_farthest_column(scaled[far], names)}; check its units.",
                stacklevel=3,
            )

    def backward(self, scaled: Array) -> Array:
        return scaled * self.widths + self.mean
