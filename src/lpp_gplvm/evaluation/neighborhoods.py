"""Label-free scores of how well a map keeps the neighbourhoods of the data."""

from typing import Any

import numpy as np

from lpp_gplvm.evaluation.distances import Array, distance_rows, nearest


def neighborhood_scores(
    values: Array, embedding: Array, k: int = 10, sample: int = 2000
) -> dict[str, float]:
    """Neighbour recall, trustworthiness and continuity (Venna and Kaski) of k neighbours.

    Recall is the share of a row's k neighbours in the data that are among its k in the map. With
    r the rank in the data of each of its neighbours in the map,

        trustworthiness = 1 − 2·mean(Σ max(0, r − k)) / (k·(2N − 3k − 1)),

    and continuity swaps data and map. Past `sample` rows the mean is over that many random rows,
    each still ranked among all N, so the cost is linear and the estimate unbiased.
    """
    count = len(values)
    if count < 3:
        raise ValueError(f"scores need at least 3 rows, not {count}")
    k = min(k, (count - 1) // 2)
    rows = np.random.default_rng(0).permutation(count)[:sample]
    shared = intruding = torn = 0.0
    both = (distance_rows(points, points[rows], rows) for points in (values, embedding))
    for in_data, in_map in zip(*both, strict=True):
        near_data, near_map = (set(np.argpartition(row, k)[:k]) for row in (in_data, in_map))
        shared += len(near_data & near_map)
        intruding += _excess_rank(in_data, near_map - near_data, k)
        torn += _excess_rank(in_map, near_data - near_map, k)
    worst = len(rows) * k * (2 * count - 3 * k - 1) / 2
    return {
        "recall": shared / (len(rows) * k),
        "trustworthiness": 1 - intruding / worst,
        "continuity": 1 - torn / worst,
    }


def held_out_recall(values: Array, embedding: Array, new: Array, placed: Array, k: int) -> float:
    """The share of a new row's k nearest training rows that are also its nearest in the map."""
    k = min(k, (len(values) - 1) // 2)
    in_data, in_map = nearest(values, k, new), nearest(embedding, k, placed)
    return float((in_data[:, :, None] == in_map[:, None, :]).any(axis=2).mean())


def _excess_rank(distances: Array, others: set[Any], k: int) -> float:
    """Σ max(0, rank − k). Ties share their middle rank, so that a collapsed map scores badly."""
    if not others:
        return 0.0
    theirs = distances[list(others)]
    ordered = np.sort(distances[distances <= theirs.max()])
    ranks = (ordered.searchsorted(theirs) + 1 + ordered.searchsorted(theirs, "right")) / 2
    return float(np.maximum(ranks - k, 0).sum())
