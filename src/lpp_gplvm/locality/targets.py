"""The rows that the default fit's likelihood sees."""

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.linear import sketched
from lpp_gplvm.locality.graph import Graph, smoothed

_SMOOTHING = 0.66
_BROAD_STEPS = 50
_MOST_CONTRAST = 4.0
_SKETCH_ENTRIES = 480_000


def likelihood_targets(Y: Array, W: Graph) -> Array:
    """Y smoothed along the graph, with less contrast between clusters, at unit variance."""
    targets = smoothed(Y, W, _SMOOTHING)
    targets -= targets.mean(axis=0)
    # Diffusing a large table takes seconds, and a sketch shows whether there is any need.
    sketch = sketched(targets, int(np.clip(_SKETCH_ENTRIES // len(Y), 8, 100)))
    broad, kept = _broad_part(sketch, W)
    if kept < 1 and sketch is not targets:
        broad, kept = _broad_part(targets, W)
    if kept < 1:
        targets -= (1 - np.sqrt(kept)) * (broad - broad.mean(axis=0))
    return np.asarray(targets / targets.std())


def _broad_part(Y: Array, W: Graph) -> tuple[Array, float]:
    """B, which survives long diffusion along the graph, and the share of its variance to keep.

    B can dwarf the rest, R, which inside well-separated clusters then passes for noise. The share
    is max(4 var R / var B, tr BᵀLB / tr RᵀLR). The second ratio spares a smooth manifold, where it
    is B that tells neighbours apart.
    """

    def roughness(Z: Array) -> float:
        return float(np.sum(Z * (W.sum(axis=1)[:, None] * Z - W @ Z)))

    broad = smoothed(Y, W, 0.9, _BROAD_STEPS)
    rest = Y - broad
    if not broad.var() > (allowed := _MOST_CONTRAST * rest.var()) > 0:
        return broad, 1.0
    return broad, max(float(allowed / broad.var()), roughness(broad) / (roughness(rest) + 1e-300))
