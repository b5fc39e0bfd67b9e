"""Opening a model file. It is apart from `storage.py`, which the estimators themselves import."""

import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from lpp_gplvm.models.back_constrained import BackConstrainedGPLVM
from lpp_gplvm.models.bayesian import BayesianGPLVM
from lpp_gplvm.models.consistency import check_shapes
from lpp_gplvm.models.denoiser import Denoiser
from lpp_gplvm.models.encoding import decode
from lpp_gplvm.models.gplvm import GPLVM
from lpp_gplvm.models.lpp import LPP
from lpp_gplvm.models.lpp_gplvm import LPPGPLVM
from lpp_gplvm.models.migration import from_version_1
from lpp_gplvm.models.ppca import PPCA
from lpp_gplvm.models.regression import GPRegression
from lpp_gplvm.models.storage import FORMAT, VERSION, is_stored

_MAPS = (LPPGPLVM, GPLVM, BackConstrainedGPLVM, BayesianGPLVM, LPP, PPCA, Denoiser)
_ESTIMATORS = {kind.__name__: kind for kind in (*_MAPS, GPRegression)}
# Damaged bytes raise any of these, depending on which part of the file they are in.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
    *(AttributeError, LookupError, RuntimeError, TypeError, ValueError),
)


def _restore(header: dict[str, Any], arrays: dict[str, Any]) -> Any:
    stored = header["state"]["mapping"]
    if is_old_map := header["version"] == 1 and "atlas_" in stored:
        stored["atlas_"] = stored["atlas_"]["fields"]  # They are too few for today's record.
    model: Any = _ESTIMATORS[header["estimator"]](**decode(header["parameters"], arrays))
    state = decode(header["state"], arrays)
    state = from_version_1(state) if is_old_map else state
    vars(model).update({name: value for name, value in state.items() if is_stored(name)})
    model.metadata_ = header["metadata"]
    check_shapes(model)
    return model.set_output(transform=header["output"]) if header["output"] else model


def load(path: str | os.PathLike[str]) -> Any:
    """Open a model file of this release or any earlier one. No code in the file is run.

    Parameters
    ----------
    path : str or path-like
        A file that an estimator's `save` wrote, or the `map.model` of `lpp-gplvm fit`.

    Returns
    -------
    estimator
        The fitted model. Its `metadata_` holds the metadata that was given to `save`.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model, or has a newer format than this release reads.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from lpp_gplvm import LPPGPLVM, load
    >>> LPPGPLVM().fit(load_iris().data).save("iris.model")
    >>> load("iris.model").embedding_.shape
    (150, 2)
    """
    with Path(path).open("rb") as file:
        try:
            arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != FORMAT:
                raise ValueError(header["format"])
            if header["version"] <= VERSION:
                return _restore(header, dict(arrays))
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged, or is not an lpp-gplvm model.") from error
    raise ValueError(
        f"{path} has format version {header['version']}, but this lpp-gplvm reads up to "
        f"{VERSION}; upgrade lpp-gplvm."
    )
