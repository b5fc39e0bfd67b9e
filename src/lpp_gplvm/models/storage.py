"""Writing a model file: a NumPy archive of arrays and one JSON header. `loading.py` reads it."""

import json
import os
from typing import Any

import numpy as np

from lpp_gplvm.files import atomic_path
from lpp_gplvm.models.encoding import encode
from lpp_gplvm.version import __version__

FORMAT = "lpp-gplvm model"
VERSION = 2


def is_stored(name: str) -> bool:
    """Whether an estimator's attribute of this name is fitted state, which a file keeps."""
    is_public = name.endswith("_") and not name.startswith("_")
    return is_public or name in ("_n_features_out", "_index_digest")


def save(model: Any, path: str | os.PathLike[str], metadata: dict[str, Any]) -> None:
    """Write one of this package's estimators, in the format of docs/model-format.md."""
    if not type(model).__module__.startswith("lpp_gplvm."):
        raise ValueError(f"{type(model).__name__} is a class of your own; pickle it instead.")
    arrays: dict[str, Any] = {}
    state = {k: v for k, v in vars(model).items() if is_stored(k) and k != "metadata_"}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "estimator": type(model).__name__,
        "parameters": encode(model.get_params(deep=False), arrays),
        "state": encode(state, arrays),
        "output": getattr(model, "_sklearn_output_config", {}).get("transform"),
        "metadata": metadata,
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)
