"""All scores of one map, as tidy records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lpp_gplvm.evaluation.distances import Array
from lpp_gplvm.evaluation.knn import knn_hits
from lpp_gplvm.evaluation.neighborhoods import neighborhood_scores


class Score(NamedTuple):
    """One number. `k` counts a classifier's voters; `sampled` marks an estimate from some rows."""

    measure: str
    value: float
    k: int = 1
    sampled: bool = False


def score_map(
    values: Array,
    embedding: Array,
    labels: Sequence[str] | Array | None = None,
    *,
    ks: Sequence[int] = (1,),
    neighborhood: int = 10,
    sample: int = 2000,
) -> list[Score]:
    """The label-free scores and, with labels, the leave-one-out ones. Gaps count as the mean."""
    found = neighborhood_scores(fill_gaps(values), embedding, neighborhood, sample)
    scores = [Score(name, value, sampled=len(values) > sample) for name, value in found.items()]
    return scores if labels is None else scores + leave_one_out(embedding, np.asarray(labels), ks)


def leave_one_out(points: Array, labels: Array, ks: Sequence[int]) -> list[Score]:
    """The accuracy at each k, and the number of 1-NN errors."""
    hits = knn_hits(points, labels, ks)
    errors = [Score("errors", float((~hits[1]).sum()))] if 1 in hits else []
    return errors + [Score("accuracy", float(hit.mean()), k) for k, hit in hits.items()]


def held_out(
    points: Array, labels: Array, new: Array, new_labels: Array, ks: Sequence[int]
) -> list[Score]:
    """The accuracy at each k on rows that took no part in the fit."""
    hits = knn_hits(points, labels, ks, (new, new_labels))
    return [Score("held_out_accuracy", float(hit.mean()), k) for k, hit in hits.items()]


def fill_gaps(values: Array, training: Array | None = None) -> Array:
    """Replace NaN by the column's mean in the training rows (by default, these rows)."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    return np.where(gaps, np.nanmean(values if training is None else training, axis=0), values)
