"""Arrays as compressed text, which scripts/unpacking.js reads back."""

import base64
import gzip
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lpp_gplvm.evaluation.view import Array
from lpp_gplvm.plots.palette import Scale

_BLOCK_COLUMNS = 32
_PROBE_VALUES = 8_000_000


class Blobs:
    """The page's binary parts, in the order in which the browser is to meet them."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def add(self, array: Array) -> dict[str, Any]:
        """Keep an array, and return the reference by which the page finds it."""
        level = 0 if array.dtype.kind == "f" else 1  # Floats hardly shrink.
        data = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).tobytes()
        self.texts.append(base64.b64encode(gzip.compress(data, level, mtime=0)).decode())
        return {"blob": len(self.texts) - 1, "type": array.dtype.name}

    def add_all(self, parts: dict[str, Any]) -> dict[str, Any]:
        """The parts, with a reference in place of each array."""
        return {
            name: self.add(part) if isinstance(part, np.ndarray) else part
            for name, part in parts.items()
        }


def _columns(values: Any) -> Iterator[Array]:
    """Each column's stored values."""
    if sparse.issparse(values):
        yield from np.split(values.data, values.indptr[1:-1])
        return
    for start in range(0, values.shape[1], _BLOCK_COLUMNS):
        yield from np.ascontiguousarray(values[:, start : start + _BLOCK_COLUMNS].T)


def exact_columns(values: Any) -> dict[str, Any]:
    """A dense or sparse matrix without any rounding, and a colour scale for each column.

    A column with few distinct values is a list of them in `numbers`, and a code of one or two
    bytes for each cell. Any other is in `numbers` as it is, and has a code of no bytes.
    """
    kind = np.dtype(np.float32 if values.dtype == np.float32 else np.float64)
    if is_sparse := sparse.issparse(values):
        values = sparse.csc_array(values)
        values.sum_duplicates()
    numbers, scales, layout = [], [], []
    codes: dict[int, list[Array]] = {1: [np.empty(0, "u1")], 2: [np.empty(0, "u2")]}
    for column in _columns(values):
        coded, levels = pd.factorize(column.astype(kind, copy=False), use_na_sentinel=False)
        has_implied_zeros = len(column) < values.shape[0]
        scales.append(Scale.of(np.append(levels, 0) if has_implied_zeros else levels))
        width = 1 if len(levels) <= 2**8 else 2
        if len(levels) <= 2**16 and levels.nbytes + width * len(column) < kind.itemsize * len(
            column
        ):
            codes[width].append(coded.astype(f"u{width}"))
        else:
            width, levels = 0, column
        numbers.append(levels)
        layout.append((width, len(levels), len(column)))
    return {
        "layout": np.array(layout, dtype=np.int32),
        "scales": np.array(scales),
        "numbers": np.concatenate(numbers, dtype=kind),
        "narrow": np.concatenate(codes[1]),
        "wide": np.concatenate(codes[2]),
        "rows": values.indices.astype(np.min_scalar_type(values.shape[0])) if is_sparse else None,
    }


def rows_that_fit(values: Any, budget: int) -> Array | None:
    """A random sample of rows whose `exact_columns` take about `budget` bytes, or None for all."""
    count = values.shape[0]
    if 12 * values.size <= budget:  # The size of a sparse matrix counts its stored values.
        return None
    order = np.random.default_rng(0).permutation(count)
    probe = np.sort(order[: max(1, count * _PROBE_VALUES // values.size)])
    size = sum(part.nbytes for part in exact_columns(values[probe]).values() if part is not None)
    kept = max(1, budget * len(probe) // size)
    return np.sort(order[:kept]).astype(np.int32) if kept < count else None


def rounded_rows(values: Array, spreads: Array, kind: type[np.unsignedinteger]) -> dict[str, Any]:
    """Round each column to value ≈ centre + spread · sinh(low + step · code).

    The steps are fine near the column's median and grow away from it, so that a far value does not
    cost the others their precision.
    """
    centres = np.median(values[:: len(values) // 200 + 1], axis=0)
    squeezed = np.arcsinh((values - centres) / spreads)
    low = squeezed.min(axis=0)
    steps = (squeezed.max(axis=0) - low) / np.iinfo(kind).max
    codes = np.rint((squeezed - low) / np.where(steps > 0, steps, 1.0)).astype(kind)
    return {"codes": codes, "terms": np.column_stack([centres, spreads, low, steps])}
