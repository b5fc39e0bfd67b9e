"""A map of an AnnData object, by scanpy's conventions. It needs neither library itself."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from lpp_gplvm.models.lpp_gplvm import LPPGPLVM

# scanpy takes X itself up to this many genes, and its principal components beyond.
_FEW_GENES = 50
_METRIC_ALIASES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}


def embed(
    adata: Any,
    *,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    batch: str | Sequence[str] | None = None,
    neighbors_key: str | None = None,
    key_added: str | None = None,
    **params: Any,
) -> LPPGPLVM:
    """Map the cells of `adata`, store the map in it, and return the model.

    Parameters
    ----------
    adata : anndata.AnnData
        The cells. The map goes to `obsm["X_gplvm"]`, and the settings to `uns["gplvm"]["params"]`.
    use_rep : str, default=None
        The matrix to map: "X" or a key of `obsm`. As in scanpy, None is "X_pca" if that exists and
        there are over 50 genes, and otherwise "X". With `layer` or `counts=True`, it is "X".
    n_pcs : int, default=None
        Use only this many leading columns of an `obsm` entry.
    layer : str, default=None
        A key of `layers`, to use in place of X.
    batch : str or list of str, default=None
        Columns of `obs` with known effects, to keep out of the map. Floats are numbers, and all
        other types are categories.
    neighbors_key : str, default=None
        Use the graph of `scanpy.pp.neighbors`: "neighbors", or its own `key_added`. The settings
        of that call then are the defaults of `use_rep`, `n_pcs` and `metric`.
    key_added : str, default=None
        Write `obsm[key_added]` and `uns[key_added]` instead.
    **params : dict
        Parameters of `LPPGPLVM`. `random_state` is 0 by default. Unless the metric is Manhattan,
        genes get `denoise=True`, since scanpy too takes their principal components.

    Returns
    -------
    LPPGPLVM
        The fitted model. It places and decodes cells in the columns of the chosen matrix.

    Examples
    --------
    >>> import anndata
    >>> import numpy as np
    >>> from lpp_gplvm import embed
    >>> adata = anndata.AnnData(np.random.default_rng(0).poisson(2.0, (100, 30)))
    >>> adata.obs["donor"] = ["a", "b"] * 50
    >>> model = embed(adata, batch="donor", counts=True)
    >>> adata.obsm["X_gplvm"].shape
    (100, 2)

    `scanpy.pl.embedding(adata, "gplvm", color="donor")` then draws the map.
    """
    if not hasattr(adata, "obsm"):
        raise TypeError(f"embed takes an AnnData, not {type(adata).__name__}; use LPPGPLVM().fit.")
    if layer is not None and use_rep not in (None, "X"):
        raise ValueError("Give either layer or use_rep, not both.")
    params = {"random_state": 0, **params}
    takes_genes = layer is not None or params.get("counts")
    if neighbors_key is not None:
        if params.get("graph") is not None:
            raise ValueError("Give either graph or neighbors_key, not both.")
        params["graph"], made_with = _scanpy_graph(adata, neighbors_key)
        metric = made_with.get("metric", "euclidean")
        params.setdefault("metric", _METRIC_ALIASES.get(metric, metric))
        if use_rep is None and not takes_genes:
            n_pcs = made_with.get("n_pcs") if n_pcs is None else n_pcs
            use_rep = made_with.get("use_rep", "X" if n_pcs == 0 else None)
    if use_rep is None:
        has_components = "X_pca" in adata.obsm and adata.n_vars > _FEW_GENES
        use_rep = "X_pca" if has_components and not takes_genes else "X"
    if use_rep == "X" and params.get("metric") != "manhattan":
        params.setdefault("denoise", True)
    columns = [batch] if isinstance(batch, str) else [] if batch is None else list(batch)
    for name in columns:
        _entry(adata.obs, name, "obs")

    model = LPPGPLVM(**params)
    model.fit(
        _matrix(adata, use_rep, n_pcs, layer), covariates=adata.obs[columns] if columns else None
    )

    chosen = {"use_rep": use_rep, "n_pcs": n_pcs, "layer": layer, "neighbors_key": neighbors_key}
    # An .h5ad file can hold only plain values.
    plain = {k: v for k, v in (model.get_params() | chosen).items() if isinstance(v, str | Real)}
    adata.obsm[key_added or "X_gplvm"] = model.embedding_.copy()
    adata.uns[key_added or "gplvm"] = {"params": plain | ({"batch": columns} if columns else {})}
    return model


def _entry(held: Any, key: str, where: str) -> Any:
    if key not in held:
        raise ValueError(f"adata.{where} has no {key!r}, only {list(held)}.")
    return held[key]


def _scanpy_graph(adata: Any, key: str) -> tuple[Any, Mapping[str, Any]]:
    """The edge weights, and the arguments that they were made with."""
    if key not in adata.uns:
        raise ValueError(f"adata.uns has no {key!r}; run scanpy.pp.neighbors first.")
    record = adata.uns[key]
    weights = _entry(adata.obsp, record.get("connectivities_key", "connectivities"), "obsp")
    return weights, record.get("params", {})


def _matrix(adata: Any, use_rep: str, n_pcs: int | None, layer: str | None) -> Any:
    if use_rep != "X":
        rows = _entry(adata.obsm, use_rep, "obsm")
        rows = np.asarray(rows) if hasattr(rows, "iloc") else rows
        if n_pcs is not None and not 0 < n_pcs <= rows.shape[1]:
            raise ValueError(f"n_pcs is {n_pcs}, but {use_rep} has {rows.shape[1]} columns.")
        return rows[:, :n_pcs]
    rows = adata.X if layer is None else _entry(adata.layers, layer, "layers")
    if rows is None:
        raise ValueError("adata has no X; give use_rep or layer.")
    return rows[:] if adata.isbacked else rows
