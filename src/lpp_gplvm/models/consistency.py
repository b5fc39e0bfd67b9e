"""Checking that the arrays of an opened model fit together. Compiled loops trust their shapes."""

from functools import reduce
from typing import Any

import numpy as np

# A letter stands for one size throughout a model: D columns, q dimensions, n rows, N distinct.
_SHAPES = {
    **{"feature_names_in_": "D", "mean_": "D", "components_": "qD", "eigenvalues_": "q"},
    **{f"scaling_.{name}": "D" for name in ("mean", "units", "constant")},
    **{"support_.low": "D", "support_.high": "D", "axes_": "qD", "embedding_": "nq"},
    **{"digests_": "N", "atlas_.X": "Nq", "atlas_.rows": "ND", "atlas_.gaps": "ND"},
    **{"atlas_.counts": "N", "atlas_.axes": "aD", "atlas_.cells.of_row": "N"},
    **{"atlas_.cells.centres": "ca", "encoder_.centres": "eD", "encoder_.coefficients": "eq"},
    **{"X_train_": "ND", "y_train_": "Ny", "row_noise_": "N", "y_mean_": "y", "y_scale_": "y"},
}


def check_shapes(model: Any) -> None:
    """Raise ValueError if two arrays disagree about a size."""
    sizes = {"D": model.n_features_in_}
    if hasattr(model, "_n_features_out"):
        sizes["q"] = model._n_features_out
    if hasattr(model, "atlas_"):
        sizes["n"] = int(model.atlas_.counts.sum())
    for path, letters in _SHAPES.items():
        array = reduce(lambda owner, name: getattr(owner, name, None), path.split("."), model)
        if array is not None:
            wanted = tuple(map(sizes.setdefault, letters, np.shape(array)))
            if np.shape(array) != wanted or len(wanted) != len(letters):
                raise ValueError(f"{path} has shape {np.shape(array)}, not {wanted}")
