"""Checking the rows that users give."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from lpp_gplvm.gp.arrays import Array, require_memory
from lpp_gplvm.locality.denoising import WIDE
from lpp_gplvm.models.scaling import Scaling, name_or_position

# Pickles of release 0.1.0 look for `Scaling` in this module.
__all__ = ["Scaling", "checked_rows"]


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
    """Refuse rows that are all equal, or whose squared distances would not fit in a float."""
    spread = float(np.max(np.fmax.reduce(rows, axis=0) / 2 - np.fmin.reduce(rows, axis=0) / 2))
    if spread == 0:
        raise ValueError("The rows are all equal, so there is nothing to map.")
    if not 1e-140 < spread < 1e140:
        raise ValueError(f"Differences near {spread:.0e} are too small or too large; rescale.")


def _refuse_empty(kind: str, empty: Any, labels: Any) -> None:
    if empty.any():
        name = name_or_position(int(np.argmax(empty)), labels)
        raise ValueError(f"{kind} {name} has no observed value; remove it.")
