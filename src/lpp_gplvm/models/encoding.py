"""A model's values as JSON and arrays, and back, in the forms of docs/model-format.md."""

from dataclasses import fields
from typing import Any

import numpy as np
from scipy import sparse

from lpp_gplvm.gp import kernels
from lpp_gplvm.locality.matching import Shifts
from lpp_gplvm.locality.metric import Metric
from lpp_gplvm.locality.neighbors import Cells
from lpp_gplvm.locality.timeline import Timeline
from lpp_gplvm.models.covariates import Effects
from lpp_gplvm.models.preparation import Preparation
from lpp_gplvm.models.reduction import Reduction
from lpp_gplvm.models.scaling import Scaling
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.support import Support

_KERNELS = (
    *(kernels.RBF, kernels.Matern, kernels.RationalQuadratic, kernels.Periodic, kernels.Linear),
    *(kernels.Constant, kernels.White, kernels.Sum, kernels.Product),
)
_PARTS = (
    Atlas,
    Cells,
    Metric,
    Encoder,
    Scaling,
    Support,
    Preparation,
    Reduction,
    Effects,
    Timeline,
    Shifts,
)
# A file can build only these classes. It stores their names and their fields' names.
_RECORDS = {kind.__name__: kind for kind in (*_KERNELS, *_PARTS)}


def _unsaved_prior(X: Any) -> Any:
    raise ValueError(
        "A prior of your own is not saved with a model; set it again before refitting."
    )


def encode(value: Any, arrays: dict[str, Any]) -> Any:
    """The value as JSON. Its arrays are added to `arrays`, and the JSON holds their names."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {"mapping": {key: encode(item, arrays) for key, item in value.items()}}
    if type(value) in _RECORDS.values():
        names = getattr(value, "_fields", None) or [field.name for field in fields(value)]
        content = {name: getattr(value, name) for name in names}
        return {"record": type(value).__name__, "fields": encode(content, arrays)}
    if isinstance(value, tuple | list):
        return [encode(item, arrays) for item in value]
    if sparse.issparse(value):
        matrix = sparse.csr_array(value)
        return {"csr": encode([matrix.data, matrix.indices, matrix.indptr, matrix.shape], arrays)}
    if hasattr(value, "__array__"):
        if (array := np.asarray(value)).dtype == object:
            return {"names": array.tolist()}
        arrays[name := f"array{len(arrays)}"] = array
        return {"array": name}
    if isinstance(value, np.random.RandomState):
        return None
    if callable(value) and not isinstance(value, kernels.Kernel):
        return {"function": None}
    raise ValueError(
        f"A model with a {type(value).__name__} of your own cannot be saved; pickle it."
    )


def decode(value: Any, arrays: Any) -> Any:
    """The inverse of `encode`, except that lists come back as tuples."""
    match value:
        case list():
            return tuple(decode(item, arrays) for item in value)
        case {"mapping": dict() as content}:
            return {key: decode(item, arrays) for key, item in content.items()}
        case {"record": name, "fields": content}:
            return _RECORDS[name](**decode(content, arrays))
        case {"csr": content}:
            *parts, shape = decode(content, arrays)
            return sparse.csr_array(tuple(parts), shape=shape)
        case {"names": names}:
            return np.array(names, dtype=object)
        case {"array": name}:
            return arrays[name]
        case {"function": None}:
            return _unsaved_prior
    return value
