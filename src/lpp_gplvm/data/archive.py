"""Dataclasses of arrays, stored as .npz files without pickling."""

import dataclasses
from pathlib import Path
from typing import Any, Self

import numpy as np

from lpp_gplvm.files import atomic_path

_CSR_PARTS = ("data", "indices", "indptr", "shape")


@dataclasses.dataclass(frozen=True)
class Archive:
    """Base of dataclasses whose fields are arrays, CSR arrays, numbers, strings or None."""

    def save(self, path: str | Path) -> None:
        present = {name: value for name, value in vars(self).items() if value is not None}
        for name in [name for name, value in present.items() if hasattr(value, "indptr")]:
            matrix = present.pop(name)
            present |= {f"{name}.{part}": getattr(matrix, part) for part in _CSR_PARTS}
        with atomic_path(path) as scratch:
            np.savez(scratch, allow_pickle=False, **present)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as stored:
            arrays: dict[str, Any] = dict(stored)
        for name in [key.removesuffix(".indptr") for key in arrays if key.endswith(".indptr")]:
            from scipy.sparse import csr_array

            *parts, shape = (arrays.pop(f"{name}.{part}") for part in _CSR_PARTS)
            arrays[name] = csr_array(tuple(parts), shape=tuple(shape))
        return cls(**{name: a if a.ndim else a.item() for name, a in arrays.items()})
