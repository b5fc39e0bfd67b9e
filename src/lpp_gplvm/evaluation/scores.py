"""All scores of one map, as tidy records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lpp_gplvm.evaluation.distances import Array, directions
from lpp_gplvm.evaluation.knn import MOST_LEFT_OUT, knn_hits
from lpp_gplvm.evaluation.layout import global_score, widest_gap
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
    metric: str = "euclidean",
) -> list[Score]:
    """The scores that need no labels and, if there are labels, the leave-one-out scores.

    A gap in `values` counts as its column's mean. `ks` are the numbers of voters to classify with,
    `neighborhood` is the number of neighbours to compare, and at most `sample` rows are scored.
    """
    values, count = fill_gaps(values), len(values)
    if metric in ("cosine", "correlation"):
        values = directions(values, centred=metric == "correlation")
    manhattan = metric == "manhattan"
    rows = np.random.default_rng(0).permutation(count)[:sample]
    found = neighborhood_scores(values, embedding, neighborhood, sample, manhattan=manhattan)
    found["global"] = global_score(values[rows], embedding[rows], manhattan)
    found["widest_gap"] = widest_gap(embedding[rows])
    scores = [Score(name, value, sampled=count > sample) for name, value in found.items()]
    return scores if labels is None else scores + leave_one_out(embedding, np.asarray(labels), ks)


def leave_one_out(points: Array, labels: Array, ks: Sequence[int]) -> list[Score]:
    """The number of 1-NN errors, the accuracy at each k, and that with 10 voters."""
    hits, labelled = knn_hits(points, labels, sorted({*ks, 10})), int((labels != "").sum())
    found = [("errors", round(labelled * (1 - hits[1].mean())), 1)] if 1 in hits else []
    found += [("accuracy", hit.mean(), k) for k, hit in hits.items() if k in ks]
    found += [("accuracy_10", hits[10].mean(), 1)] if 10 in hits else []
    return [Score(name, float(value), k, labelled > MOST_LEFT_OUT) for name, value, k in found]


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
