"""Counts in the log units that `LPPGPLVM(counts=True)` works in."""

from typing import Any


def log_normalised(counts: Any, n_train: int | None = None) -> Any:
    """log(1 + m·y/Σy) for each row y, where m is the median total of the first `n_train` rows."""
    # SciPy is slow to import.
    from lpp_gplvm.models.counts import are_counts, in_log_units, median_total

    if not are_counts(counts):
        raise ValueError(
            "the counts option needs raw counts, but some values are negative or missing; "
            "if they are normalised already, leave it out"
        )
    return in_log_units(counts, median_total(counts[:n_train]))
