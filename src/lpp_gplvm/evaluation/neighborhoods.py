"""Label-free scores of how well a map keeps the neighbourhoods of the data, at every scale."""

from collections.abc import Iterator

import numpy as np

from lpp_gplvm.evaluation.distances import Array, distance_rows
from lpp_gplvm.evaluation.vocabulary import RECALL_AT

# Ranks are exact up to _NEAR. In a large table, _FAR random rows represent all that lie further.
_NEAR, _FAR = 1000, 4000
# Past this many distances fewer rows are scored, so that a million rows take seconds.
_MOST_DISTANCES = 500_000_000


def neighborhood_scores(
    values: Array,
    embedding: Array,
    k: int = 10,
    sample: int = 2000,
    new: tuple[Array, Array] | None = None,
    manhattan: bool = False,
) -> dict[str, float]:
    """Recall, its area over all scales, trustworthiness and continuity.

    recall(K) is the share of a row's K neighbours in the data that are among its K in the map.
    With M other rows and R(K) = (M·recall(K) − K)/(M − K), which is 0 by chance,

        area = Σ R(K)/K ÷ Σ 1/K over K = 1 … M − 1     (Lee, Peluffo-Ordóñez and Verleysen, 2015).

    With r the rank in the data of each of a row's k neighbours in the map (Venna and Kaski),

        trustworthiness = 1 − 2·mean(Σ max(0, r − k)) / (k·(2M − 3k + 1)),

    and continuity swaps data and map. The means are over at most `sample` random rows, each ranked
    among all. They are the map's own rows, or the `new` (values, places).
    """
    if len(values) < 3:
        raise ValueError(f"scores need at least 3 rows, not {len(values)}")
    k, others = min(k, (len(values) - 1) // 2), len(values) - (new is None)
    shared = np.zeros(others + 1)
    # `intruding` sums the excess ranks of false neighbours, and `torn` those of lost ones.
    intruding = torn = rows = 0.0
    for in_data, in_map, weights in _ranks(values, embedding, sample, new, manhattan):
        np.add.at(shared, np.maximum(in_data, in_map), weights)
        intruding += np.maximum(in_data[in_map <= k] - k, 0).sum()
        torn += np.maximum(in_map[in_data <= k] - k, 0).sum()
        rows += 1
    sizes = np.arange(1, others)
    recall = np.cumsum(shared)[1:others] / (rows * sizes)
    above_chance = (others * recall - sizes) / (others - sizes)
    worst = rows * k * (2 * others - 3 * k + 1) / 2
    scores = {
        "recall": recall[k - 1],
        "trustworthiness": 1 - intruding / worst,
        "continuity": 1 - torn / worst,
        **{f"recall_{size}": recall[size - 1] for size in RECALL_AT if size < others},
        "area": np.average(above_chance, weights=1 / sizes),
    }
    return {name: float(score) for name, score in scores.items()}


def _ranks(
    values: Array, embedding: Array, sample: int, new: tuple[Array, Array] | None, manhattan: bool
) -> Iterator[tuple[Array, Array, Array]]:
    """For each scored row, yield other rows' ranks in the data, those in the map, and weights.

    A weight is the number of rows that an entry represents. The entries come in a random order, so
    that ties, as in a collapsed map, are broken by chance.
    """
    generator, count = np.random.default_rng(0), len(values)
    asking = new or (values, embedding)
    rows = generator.permutation(len(asking[0]))[: min(sample, _MOST_DISTANCES // count)]
    both = (
        distance_rows(points, queries[rows], None if new else rows, rule)
        for points, queries, rule in zip(
            (values, embedding), asking, (manhattan, False), strict=True
        )
    )
    for distances in zip(*both, strict=True):
        if count <= 2 * _NEAR + _FAR:
            near, far = np.arange(count), np.arange(0)
        else:
            near = np.union1d(*(np.argpartition(row, _NEAR)[:_NEAR] for row in distances))
            far = np.setdiff1d(generator.choice(count, _FAR, replace=False), near, True)
        near, far = (part[np.isfinite(distances[0][part])] for part in (near, far))
        left = count - (new is None) - len(near)
        shares = np.diff(np.linspace(0, left, len(far) + 1).astype(int))
        shuffle = generator.permutation(len(near) + len(far))
        others, weights = np.r_[near, far][shuffle], np.r_[np.ones(len(near), int), shares][shuffle]
        in_data, in_map = (_weighted_ranks(row[others], weights) for row in distances)
        yield in_data, in_map, weights.astype(float)


def _weighted_ranks(distances: Array, weights: Array) -> Array:
    """Each entry's rank by distance. One that represents several rows gets their middle rank."""
    order = np.argsort(distances)
    ranks = np.empty_like(weights)
    ranks[order] = np.cumsum(weights[order])
    return np.asarray(ranks - weights // 2)
