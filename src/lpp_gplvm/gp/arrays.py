"""Array types, and the check that a request fits in memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.limits import memory_limit

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def require_memory(n_floats: float, purpose: str, way_out: str) -> None:
    """Refuse work that needs more memory than the machine, container or Slurm job has."""
    needed, total = 8 * n_floats, memory_limit()
    if needed > total:
        raise MemoryError(
            f"{purpose} needs about {needed / 1e9:,.1f} GB, but this process may use "
            f"{total / 1e9:,.1f} GB; {way_out}."
        )


def row_dots(A: Array, B: Array) -> Array:
    """Σⱼ Aᵢⱼ Bᵢⱼ for each row i."""
    dots: Array = np.einsum("ij,ij->i", A, B)
    return dots


def blocks(n: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` items that cover range(n)."""
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]
