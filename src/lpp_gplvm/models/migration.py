"""Bringing models that were stored in an older format up to the current one."""

from typing import Any

import numpy as np

from lpp_gplvm.locality.metric import Metric
from lpp_gplvm.models.preparation import Preparation
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.support import Support


def from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """A GP-LVM's attributes, from those of version 1, in which `atlas_` is a dictionary of fields.

    The map and its decoded rows stay the same. Version 1 stored far rows already pulled in, so the
    radius is infinite. Its decoder knew no bounds, so those are infinite too. It did not count
    equal rows, but they share a point.
    """
    fields = state["atlas_"]
    X, width = fields["X"], fields["rows"].shape[1]
    _, point = np.unique(np.vstack([X, state["embedding_"]]), axis=0, return_inverse=True)
    counts = np.bincount(point[len(X) :], minlength=len(X))[point[: len(X)]]
    return state | {
        "atlas_": Atlas(**fields, counts=counts, radius=np.inf, cells=None, metric=Metric()),
        "support_": Support.from_floor(-np.inf, width),
        "preparation_": Preparation(),
        **dict.fromkeys(("converged_", "timeline_", "graph_agreement_")),
    }
