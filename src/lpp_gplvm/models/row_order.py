"""Noticing pandas objects whose rows are the training rows in another order."""

from typing import Any

import numpy as np
import pandas as pd


def _index_of(table: Any) -> pd.Index | None:
    index = getattr(table, "obs_names", getattr(table, "index", None))
    return index if isinstance(index, pd.Index) else None


def index_digest(table: Any) -> tuple[int, int] | None:
    """Two hashes of a table's index: one that ignores its order, and one that does not.

    A model keeps these and not the index, which may name people.
    """
    if (index := _index_of(table)) is None:
        return None
    if index.dtype.kind == "O":  # pandas cannot hash every kind of label, but can hash its repr.
        index = index.map(ascii)
    hashes = pd.util.hash_pandas_object(index).to_numpy()
    weights = np.arange(1, len(hashes) + 1, dtype=np.uint64)
    return int(hashes.sum()), int((hashes * weights).sum())


def check_order(model: Any, given: Any, name: str) -> None:
    """Rows go by position. Refuse what pandas would match otherwise, as either may be meant."""
    if (fitted := getattr(model, "_index_digest", None)) is None:
        return
    digest = index_digest(given)
    if digest and digest[0] == fitted[0] and digest[1] != fitted[1]:
        raise ValueError(
            f"{name} has the index of the training rows in another order. Put it in their order "
            "with .loc, or give .to_numpy() if it is in that order already."
        )


def is_indexed_by_position(model: Any) -> bool:
    """Whether the training rows' labels, if they had any, were 0, 1, 2 and so on."""
    positions = index_digest(pd.DataFrame(index=range(len(model.embedding_))))
    return getattr(model, "_index_digest", None) in (None, positions)
