"""Raw counts, dense or sparse, in log units."""

from typing import Any

import numpy as np
from scipy import sparse


def are_counts(Y: Any) -> bool:
    """Whether no value is negative or missing."""
    return bool(((Y.data if sparse.issparse(Y) else Y) >= 0).all())


def median_total(Y: Any) -> float:
    """The median total of the rows that are not all zeros, or 1 if there is no such row."""
    totals = Y.sum(axis=1)
    return float(np.median(totals[totals > 0])) if totals.any() else 1.0


def in_log_units(Y: Any, total: float) -> Any:
    """log(1 + total·y/Σy) for each row y."""
    # The limits keep the factor finite for a row of zeros.
    factors = np.minimum(total / np.maximum(Y.sum(axis=1), 1e-300), 1e300)
    if sparse.issparse(Y):
        return sparse.csr_array(sparse.diags_array(factors) @ Y).log1p()
    return np.log1p(Y * factors[:, None])
