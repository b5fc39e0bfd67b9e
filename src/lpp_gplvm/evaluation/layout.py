"""Label-free scores of a map as a whole: its long distances, and whether it is in one piece."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from lpp_gplvm.evaluation.distances import Array


def global_score(values: Array, embedding: Array, manhattan: bool = False) -> float:
    """Spearman's correlation between the distances in the data and on the map; 0 if all tie."""
    in_data = _centred_ranks(pdist(values, "cityblock" if manhattan else "euclidean"))
    in_map = _centred_ranks(pdist(embedding))
    return float(in_data @ in_map / (np.linalg.norm(in_data) * np.linalg.norm(in_map) or 1.0))


def widest_gap(embedding: Array) -> float:
    """The longest edge of the map's minimum spanning tree, over the map's width."""
    return float(linkage(embedding, "single")[-1, 2] / (np.ptp(embedding, axis=0).max() or 1.0))


def _centred_ranks(values: Array) -> Array:
    """The values' ranks less their mean. Tied values share their average rank."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2 - len(values) / 2)[position])
