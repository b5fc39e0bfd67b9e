"""Files that keep one matrix apart from its rows' annotations: AnnData, 10x and sparse .npz."""

import csv
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from lpp_gplvm.data.tables.binary import check_unpacked_size
from lpp_gplvm.data.tables.roles import abridge
from lpp_gplvm.data.tables.sheet import check_bytes, check_shape, parsing
from lpp_gplvm.data.tables.tenx_files import is_tenx, tenx_files

_SPARSE_PARTS = {"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets"}
MATRIX_ENDINGS = (".h5ad", ".h5", ".mtx")
_GENES = "Gene Expression"


@dataclass
class Matrix:
    """Dense or sparse rows × features. If `features` have names, the first annotation is the ID.

    `kinds` says what each feature measures, where a file mixes genes with antibodies or guides.
    """

    values: Any
    features: list[str] | None
    annotations: dict[str, Any]
    kinds: list[str] | None = None
    notes: list[str] = field(default_factory=list)

    def other_than_genes(self) -> dict[int, str]:
        kinds = self.kinds if self.kinds and _GENES in self.kinds else []
        return {at: kind for at, kind in enumerate(kinds) if kind != _GENES}


def matrix_reader(path: Path) -> Callable[[Path, str | None], Matrix] | None:
    """The function that reads this file, given a path and a layer, or None if it is no matrix."""
    if is_tenx(path):
        return _read_tenx_folder
    if path.suffix.lower() == ".npz" and zipfile.is_zipfile(path):
        with parsing("a ZIP archive"), zipfile.ZipFile(path) as archive:
            is_sparse = {"format.npy", "shape.npy", "data.npy"} <= set(archive.namelist())
        return _read_sparse_npz if is_sparse else None
    return {".h5ad": _read_anndata, ".h5": _read_tenx_hdf5}.get(path.suffix.lower())


def _import_extra(module: str) -> Any:
    """Import a module of the single-cell extra, or say how to get it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ValueError(
            f"reading it needs {error.name}, which comes with this package's single-cell extra "
            "or with `pip install anndata`"
        ) from error


def _check_hdf5_size(path: Path) -> None:
    h5py, sizes = _import_extra("h5py"), []
    with parsing("an HDF5 file"), h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    check_bytes(sum(sizes))


def _read_anndata(path: Path, layer: str | None) -> Matrix:
    anndata = _import_extra("anndata")
    _check_hdf5_size(path)
    with parsing("an AnnData file"), warnings.catch_warnings():
        # Its warnings are about old layouts and repeated names, which are no problem here.
        warnings.simplefilter("ignore")
        adata = anndata.read_h5ad(path)
    held = {
        **{
            name: (part, getattr(part, "columns", None) if hasattr(part, "iloc") else None)
            for name, part in adata.obsm.items()
        },
        **{name: (part, adata.var_names) for name, part in adata.layers.items() if name},
        **({} if adata.raw is None else {"raw": (adata.raw.X, adata.raw.var_names)}),
        **({} if adata.X is None else {"X": (adata.X, adata.var_names)}),
    }
    if (layer := layer or "X") not in held:
        choices = f"; set the layer option to one of {abridge(sorted(held))}" if held else ""
        raise ValueError(f"it has no matrix {layer!r}{choices}")
    values, names = held.pop(layer)
    if names is None:
        names = [f"{layer}_{at + 1}" for at in range(values.shape[-1])]
    return Matrix(
        values.to_numpy() if hasattr(values, "iloc") else values,
        list(map(str, names)),
        {_unused_name(adata.obs.index.name or "cell", adata.obs): adata.obs_names, **adata.obs},
        notes=[f"read {layer!r}; the layer option has {abridge(sorted(held))}"] if held else [],
    )


def _unused_name(name: str, obs: Any) -> str:
    """The name, with underscores added until no column of `obs` has it."""
    return _unused_name(f"{name}_", obs) if name in obs else name


def _read_tenx_hdf5(path: Path, layer: str | None) -> Matrix:
    """Cell Ranger 3 and later write one group, "matrix"; version 2 wrote one for each genome."""
    from scipy import sparse

    _check_hdf5_size(path)
    with _import_extra("h5py").File(path) as file:
        groups = [name for name in file if f"{name}/barcodes" in file]
        if not groups:
            raise ValueError("it holds no 10x matrix; the name of an AnnData file ends in .h5ad")
        if len(groups) > 1 and layer not in groups:
            raise ValueError(f"set the layer option to one of its genomes: {abridge(groups)}")
        group = file[layer if layer in groups else groups[0]]

        def words(name: str) -> list[str] | None:
            return group[name].asstr("utf-8")[:].tolist() if name in group else None

        with parsing("a 10x HDF5 file"):
            parts = tuple(group[name][:] for name in ("data", "indices", "indptr"))
            return Matrix(
                sparse.csr_array(parts, shape=tuple(group["shape"][:][::-1])),
                words("features/name") or words("gene_names") or [],
                {"cell": words("barcodes")},
                words("features/feature_type"),
            )


def _read_tenx_folder(path: Path, layer: str | None) -> Matrix:
    import pandas as pd
    from scipy import io

    matrix, *lists = tenx_files(path)
    with parsing("a Matrix Market file"):
        width, height, entries = io.mminfo(matrix)[:3]
    check_shape(height, width, entries)
    with parsing("a 10x matrix with its genes and barcodes"):
        values = io.mmread(matrix).T
        genes, barcodes = (
            pd.read_csv(
                file, sep="\t", header=None, dtype=str, na_filter=False, quoting=csv.QUOTE_NONE
            )
            for file in lists
        )
    symbols = genes.get(1, genes[0]).tolist()
    return Matrix(values, symbols, {"cell": barcodes[0]}, genes[2].tolist() if 2 in genes else None)


def _read_sparse_npz(path: Path, layer: str | None) -> Matrix:
    """What `scipy.sparse.save_npz` writes. Any further list in the archive is an annotation."""
    from scipy import sparse

    check_unpacked_size(path)
    with parsing("a sparse SciPy matrix"), np.load(path, allow_pickle=False) as archive:
        others = {name: archive[name] for name in archive if name not in _SPARSE_PARTS}
        return Matrix(
            sparse.load_npz(path),
            None,
            {name: array for name, array in others.items() if array.ndim == 1},
        )
