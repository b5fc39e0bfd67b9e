"""Classification by the vote of the nearest neighbours."""

from collections.abc import Sequence

import numpy as np

from lpp_gplvm.evaluation.distances import Array, nearest

MOST_LEFT_OUT = 100_000


def knn_hits(
    points: Array,
    labels: Array,
    ks: Sequence[int],
    new: tuple[Array, Array] | None = None,
) -> dict[int, Array]:
    """For each k, whether each row's k nearest neighbours vote for its label.

    The rows are the `new` (points, labels), or else each training row left out in turn (at most
    MOST_LEFT_OUT random ones). Rows labelled "" take no part, and a k above the number of voters
    is left out. A tied vote goes to the tied class with the nearest member.
    """
    points, labels = points[labels != ""], labels[labels != ""]
    queries, truth = (None, labels) if new is None else (part[new[1] != ""] for part in new)
    assert truth is not None
    ks = [k for k in ks if k < len(points)]
    if not ks or not len(truth):
        return {}
    classes, codes = np.unique(labels, return_inverse=True)
    if new is None and len(points) > MOST_LEFT_OUT:
        rows = np.random.default_rng(0).choice(len(points), MOST_LEFT_OUT, replace=False)
        found, truth = nearest(points, max(ks) + 1, points[rows]), labels[rows]
        own_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
        voters = codes[np.take_along_axis(found, own_last[:, :-1], axis=1)]
    else:
        voters = codes[nearest(points, max(ks), queries)]
    hits = {}
    for k in ks:
        support = (voters[:, :k, None] == voters[:, None, :k]).sum(axis=2)
        hits[k] = classes[voters[np.arange(len(voters)), support.argmax(axis=1)]] == truth
    return hits
