"""What sets one group of rows apart from another, column by column."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import erf

from lpp_gplvm.gp.arrays import Array, Indices, Mask, blocks
from lpp_gplvm.gp.threads import in_parallel

_BLOCK_VALUES = 1_000_000


class Summary(NamedTuple):
    """One group's observed values in each column."""

    size: Array
    mean: Array
    std: Array

    @classmethod
    def of(cls, columns: Array) -> "Summary":
        """From one line of values for each column, with NaN for gaps."""
        observed = ~np.isnan(columns)
        size = observed.sum(axis=1)
        mean = columns.sum(axis=1, where=observed) / size
        squares = np.square(columns - mean[:, None]).sum(axis=1, where=observed)
        return cls(size, mean, np.sqrt(squares / size))


class Contrast(NamedTuple):
    """Each column's separation, from 0 to 1, and its values in the two groups."""

    separation: Array
    group: Summary
    other: Summary

    @classmethod
    def of(cls, rows: Any, group: Mask, other: Mask) -> "Contrast":
        """Compare two disjoint groups of dense or sparse rows."""
        members = np.concatenate([np.flatnonzero(group), np.flatnonzero(other)])
        columns = sparse.csr_array(rows[members].T) if sparse.issparse(rows) else None

        def compare(block: slice) -> Array:
            values = rows[members, block].T if columns is None else columns[block].toarray()
            values, first = np.ascontiguousarray(values, dtype=float), int(group.sum())
            with np.errstate(invalid="ignore", divide="ignore"):  # A group may have only gaps.
                summaries = *Summary.of(values[:, :first]), *Summary.of(values[:, first:])
                return np.array([_separations(values, first), *summaries])

        width = max(1, _BLOCK_VALUES // len(members))
        parts = np.hstack(in_parallel(compare, blocks(rows.shape[1], width)))
        return cls(parts[0], Summary(*parts[1:4]), Summary(*parts[4:]))

    @classmethod
    def of_normals(cls, group: Summary, other: Summary) -> "Contrast":
        """From moments alone: |2·AUC − 1| = erf(|m₁ − m₂| / √(2s₁² + 2s₂²)) for normal values."""
        return cls(erf(_standardised_gap(group, other) / np.sqrt(2)), group, other)

    def order(self) -> Indices:
        """The columns by falling separation − √(1/n₁ + 1/n₂), then by their means' distance.

        A few values are easily apart by chance, which the root takes from a column full of gaps.
        """
        with np.errstate(divide="ignore"):
            chance = np.sqrt(1 / self.group.size + 1 / self.other.size)
        gaps = _standardised_gap(self.group, self.other)
        return np.lexsort((-gaps, -np.round(self.separation - chance, 9)))


def _standardised_gap(group: Summary, other: Summary) -> Array:
    spread = np.hypot(group.std, other.std)
    return np.asarray(np.abs(group.mean - other.mean) / np.maximum(spread, 1e-150))


def _separations(columns: Array, first: int) -> Array:
    """2 Σₖ |F(vₖ) − G(vₖ)| (rₖ₊₁ − rₖ): twice the earth mover's distance between the ranks.

    Each line holds the `first` values of one group, then the other's. F and G are their cumulative
    shares, vₖ the distinct values, and rₖ their mid-ranks in (F + G)/2. For a group that lies
    to one side this is |2·AUC − 1|. Unlike that, it also sees a group in the middle of the others.
    """
    separations = np.full(len(columns), np.nan)
    for at, column in enumerate(columns):
        a, b = (np.sort(part[~np.isnan(part)]) for part in np.split(column, [first]))
        if len(a) and len(b):
            values = np.union1d(a, b)
            F, G = (np.searchsorted(part, values, "right") / len(part) for part in (a, b))
            masses = np.diff(F + G, prepend=0.0) / 2
            separations[at] = np.sum(np.abs(F - G)[:-1] * (masses[:-1] + masses[1:]))
    return separations
