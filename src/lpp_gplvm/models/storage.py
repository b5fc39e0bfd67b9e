"""Model files: a NumPy archive of arrays and one JSON header. See docs/model-format.md."""

import json
import os
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import lpp_gplvm
from lpp_gplvm.files import atomic_path
from lpp_gplvm.gp import kernels
from lpp_gplvm.locality.matching import Shifts
from lpp_gplvm.locality.metric import Metric
from lpp_gplvm.locality.neighbors import Cells
from lpp_gplvm.locality.timeline import Timeline
from lpp_gplvm.models.consistency import check_shapes
from lpp_gplvm.models.covariates import Effects
from lpp_gplvm.models.inputs import Scaling
from lpp_gplvm.models.migration import from_version_1
from lpp_gplvm.models.preparation import Preparation
from lpp_gplvm.models.reduction import Reduction
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.support import Support

FORMAT = "lpp-gplvm model"
VERSION = 2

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
_RECORDS = {kind.__name__: kind for kind in (*_KERNELS, *_PARTS)}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    RuntimeError,
)


def _unsaved_prior(X: Any) -> Any:
    raise ValueError(
        "A prior of your own is not saved with a model; set it again before refitting."
    )


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """A JSON value; arrays go to `arrays`, and are referred to by name."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {"mapping": {key: _encode(item, arrays) for key, item in value.items()}}
    if type(value) in _RECORDS.values():
        names = getattr(value, "_fields", None) or [field.name for field in fields(value)]
        content = {name: getattr(value, name) for name in names}
        return {"record": type(value).__name__, "fields": _encode(content, arrays)}
    if isinstance(value, tuple | list):
        return [_encode(item, arrays) for item in value]
    if sparse.issparse(value):
        matrix = sparse.csr_array(value)
        return {"csr": _encode([matrix.data, matrix.indices, matrix.indptr, matrix.shape], arrays)}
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


def _decode(value: Any, arrays: Any) -> Any:
    match value:
        case list():
            return tuple(_decode(item, arrays) for item in value)
        case {"mapping": dict() as content}:
            return {key: _decode(item, arrays) for key, item in content.items()}
        case {"record": name, "fields": content}:
            return _RECORDS[name](**_decode(content, arrays))
        case {"csr": content}:
            *parts, shape = _decode(content, arrays)
            return sparse.csr_array(tuple(parts), shape=shape)
        case {"names": names}:
            return np.array(names, dtype=object)
        case {"array": name}:
            return arrays[name]
        case {"function": None}:
            return _unsaved_prior
    return value


def _is_state(name: str) -> bool:
    return name == "_n_features_out" or (name.endswith("_") and not name.startswith("_"))


def _estimator(name: str) -> Any:
    """The package's public class of that name, or None."""
    found = getattr(lpp_gplvm, name) if name in lpp_gplvm.__all__ else None
    return found if isinstance(found, type) else None


def save(model: Any, path: str | os.PathLike[str], metadata: dict[str, Any]) -> None:
    if type(model) is not _estimator(type(model).__name__):
        raise ValueError(f"{type(model).__name__} is a class of your own; pickle it instead.")
    arrays: dict[str, Any] = {}
    state = {k: v for k, v in vars(model).items() if _is_state(k) and k != "metadata_"}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": lpp_gplvm.__version__,
        "estimator": type(model).__name__,
        "parameters": _encode(model.get_params(deep=False), arrays),
        "state": _encode(state, arrays),
        "output": getattr(model, "_sklearn_output_config", {}).get("transform"),
        "metadata": metadata,
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def _restore(header: dict[str, Any], arrays: dict[str, Any]) -> Any:
    if header["version"] == 1:
        from_version_1(header, arrays)
    model: Any = _estimator(header["estimator"])(**_decode(header["parameters"], arrays))
    state = _decode(header["state"], arrays)
    vars(model).update({name: value for name, value in state.items() if _is_state(name)})
    model.metadata_ = header["metadata"]
    check_shapes(model)
    return model.set_output(transform=header["output"]) if header["output"] else model


def load(path: str | os.PathLike[str]) -> Any:
    """The model that `save` wrote to `path`. No code in the file is run."""
    with Path(path).open("rb") as file:
        try:
            arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != FORMAT:
                raise ValueError(header["format"])
            if header["version"] <= VERSION:
                return _restore(header, dict(arrays))
        except (*_DAMAGE, OSError, AttributeError) as error:
            raise ValueError(f"{path} is damaged, or is not an lpp-gplvm model.") from error
    raise ValueError(
        f"{path} has format version {header['version']}, but this lpp-gplvm reads up to "
        f"{VERSION}; upgrade lpp-gplvm."
    )
