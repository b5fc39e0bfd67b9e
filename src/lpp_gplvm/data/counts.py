"""Counts in the log units that `LPPGPLVM(counts=True)` works in."""

from typing import Any

import numpy as np


def log_normalised(counts: Any, n_train: int | None = None) -> Any:
    """log(1 + m·y/Σy) for each row y, with m the first `n_train` rows' median Σy above 0."""
    from scipy import sparse

    is_sparse = sparse.issparse(counts)
    if not ((counts.data if is_sparse else counts) >= 0).all():
        raise ValueError(
            "the counts option needs raw counts, but some values are negative or missing; "
            "if they are normalised already, leave it out"
        )
    totals = counts.sum(axis=1)
    factors = np.median([*filter(None, totals[:n_train])] or 1) / np.where(totals > 0, totals, 1)
    if is_sparse:
        return (sparse.diags_array(factors) @ counts).log1p()
    return np.log1p(counts * factors[:, None])
