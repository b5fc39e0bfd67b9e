"""Checking that an opened model's arrays fit together, since compiled loops check no shapes."""

from functools import reduce
from typing import Any

import numpy as np

# Each array's shape, with a letter for each axis. A letter is one size throughout a model:
#   C  columns given            D  columns that the model works in   q  dimensions of the map
#   n  training rows            N  distinct training rows            y  outputs of a regression
#   v  coordinates of a metric  a  denoising axes                    c  cells of the index
#   e  centres of an encoder    p  columns of a covariates' design   k  clusters of its effects
#   t  terms of those effects
_SHAPES = {
    **{"feature_names_in_": "C", "mean_": "C", "components_": "qC", "eigenvalues_": "q"},
    **{f"scaling_.{name}": "D" for name in ("mean", "units", "constant")},
    **{"support_.low": "C", "support_.high": "C", "axes_": "qC", "embedding_": "nq"},
    **{"digests_": "N", "atlas_.X": "Nq", "atlas_.rows": "ND", "atlas_.gaps": "ND"},
    **{"atlas_.counts": "N", "atlas_.axes": "av", "atlas_.cells.of_row": "N"},
    **{"atlas_.cells.centres": "ca", "encoder_.centres": "eD", "encoder_.coefficients": "eq"},
    **{"timeline_.times": "n", "timeline_.sequences": "n"},
    **{"atlas_.metric.offset": "v", "atlas_.metric.frame": "Dv"},
    **{f"preparation_.reduction.{name}": "C" for name in ("units", "mean", "left")},
    **{"preparation_.reduction.axes": "DC", "preparation_.reduction.variances": "D"},
    **{"preparation_.effects.centre": "p", "preparation_.effects.spread": "p"},
    **{"preparation_.effects.units": "D", "preparation_.effects.model.overall": "pD"},
    **{"preparation_.effects.model.centres": "kD", "preparation_.effects.model.means": "kp"},
    **{"preparation_.effects.model.local": "tD", "embedding_std_": "nq", "relevance_": "q"},
    **{"X_train_": "NC", "y_train_": "Ny", "row_noise_": "N", "y_mean_": "y", "y_scale_": "y"},
}


def _part(model: Any, path: str) -> Any:
    """The attribute at this dotted path, or None if the model has none."""
    return reduce(lambda owner, name: getattr(owner, name, None), path.split("."), model)


def check_shapes(model: Any) -> None:
    """Raise ValueError if two arrays disagree about a size."""
    sizes = {"C": model.n_features_in_}
    if _part(model, "preparation_.reduction") is None:
        sizes["D"] = sizes["v"] = sizes["C"]
    if hasattr(model, "_n_features_out"):
        sizes["q"] = model._n_features_out
    if hasattr(model, "atlas_"):
        sizes["n"] = int(model.atlas_.counts.sum())
    for path, letters in _SHAPES.items():
        if (array := _part(model, path)) is not None:
            wanted = tuple(map(sizes.setdefault, letters, np.shape(array)))
            if np.shape(array) != wanted or len(wanted) != len(letters):
                raise ValueError(f"{path} has shape {np.shape(array)}, not {wanted}")
