"""Dataclasses of arrays, stored as .npz files without pickling."""

import dataclasses
from pathlib import Path
from typing import Self

import numpy as np

from lpp_gplvm.files import atomic_path


@dataclasses.dataclass(frozen=True)
class Archive:
    """Base of dataclasses whose fields are arrays, numbers, strings or None."""

    def save(self, path: str | Path) -> None:
        present = {name: value for name, value in vars(self).items() if value is not None}
        with atomic_path(path) as scratch:
            np.savez(scratch, allow_pickle=False, **present)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as stored:
            arrays = dict(stored)
        return cls(**{name: a if a.ndim else a.item() for name, a in arrays.items()})
