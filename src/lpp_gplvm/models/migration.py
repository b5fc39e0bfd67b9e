"""Bringing the content of older model files up to the current format."""

from typing import Any

import numpy as np


def _record(kind: str, **fields: Any) -> dict[str, Any]:
    """A record as the header holds it. Fields that are left out take their defaults."""
    return {"record": kind, "fields": {"mapping": fields}}


def from_version_1(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Add, in place, what version 1 lacks, so that the map and its decoded rows stay the same.

    Version 1 stored far rows already pulled in, so the radius is infinite. Its decoder knew no
    bounds, so those are infinite too. It did not count equal rows, but they share a point.
    """
    state = header["state"]["mapping"]
    if "atlas_" not in state:
        return
    atlas = state["atlas_"]["fields"]["mapping"]
    X, rows, embedding = (
        arrays[it["array"]] for it in (atlas["X"], atlas["rows"], state["embedding_"])
    )
    _, point = np.unique(np.vstack([X, embedding]), axis=0, return_inverse=True)
    arrays["counts"] = np.bincount(point[len(X) :], minlength=len(X))[point[: len(X)]]
    arrays["high"] = np.full(rows.shape[1], np.inf)
    arrays["low"] = -arrays["high"]
    atlas.update(counts={"array": "counts"}, radius=np.inf, cells=None, metric=_record("Metric"))
    state["support_"] = _record("Support", low={"array": "low"}, high={"array": "high"})
    state.update(
        preparation_=_record("Preparation"), converged_=None, timeline_=None, graph_agreement_=None
    )
