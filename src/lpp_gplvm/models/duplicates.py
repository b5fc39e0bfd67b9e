"""Recognising equal rows by their fingerprints."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.gp.arrays import Array, Indices, blocks

Digests = NDArray[np.uint64]


def digests(Y: Array) -> Digests:
    """A 64-bit fingerprint of each row, equal for equal rows."""
    # NaN and zero each have several bit patterns. `where` and adding 0.0 leave one of each.
    joined = b"".join(
        hashlib.sha256(row.data).digest()[:8]
        for block in blocks(len(Y), 1024)
        for row in np.where(np.isnan(Y[block]), np.nan, Y[block] + 0.0)
    )
    return np.frombuffer(joined, dtype="<u8").copy()


def distinct_rows(fingerprints: Digests) -> tuple[Indices, Indices]:
    """The position of each distinct row's first copy, and each row's index into those."""
    _, first, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[inverse]
