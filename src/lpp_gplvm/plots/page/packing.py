"""Matrices as small rounded integers, which page.js unpacks."""

import base64
import gzip
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack(
    values: NDArray[Any], bytes_each: int, span: tuple[float, float] | None = None
) -> dict[str, Any]:
    """Round each column to value ≈ low + step × code, over its own range or the given one.

    The highest code marks a missing value.
    """
    missing_code = 256**bytes_each - 1
    width = values.shape[1]
    if span is None:
        low = np.nan_to_num(np.fmin.reduce(values, axis=0)).astype(np.float64)
        high = np.nan_to_num(np.fmax.reduce(values, axis=0)).astype(np.float64)
    else:
        low, high = np.full(width, span[0]), np.full(width, span[1])
    step = (high - low) / (missing_code - 1)
    codes = np.empty(values.shape, dtype=f"<u{bytes_each}")
    rows_per_block = max(1, 100_000 // width)
    for start in range(0, len(values), rows_per_block):
        rows = slice(start, start + rows_per_block)
        block = np.rint((values[rows] - low) / np.where(step > 0, step, 1.0))
        codes[rows] = np.fmin(block.clip(0, missing_code - 1), missing_code)
    return {
        "bytesEach": bytes_each,
        "low": low.tolist(),
        "step": step.tolist(),
        "codes": base64.b64encode(gzip.compress(codes.tobytes(), 1, mtime=0)).decode(),
    }
