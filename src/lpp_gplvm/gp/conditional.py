"""Conditioning a low-rank Gaussian on the observed entries of a row, for many rows at once."""

import numpy as np

from lpp_gplvm.gp.arrays import Array, blocks

_BLOCK_ENTRIES = 2_000_000


def conditioned(Y: Array, mean: Array, F: Array, noise: float) -> Array:
    """Y with each NaN at its mean under N(mean, FᵀF + noise·I), given the rest of its row.

    By Woodbury's identity that is meanₘ + Fₘᵀ(FₒFₒᵀ + noise·I)⁻¹Fₒ(yₒ − meanₒ).
    """
    filled, incomplete = Y.copy(), np.flatnonzero(np.isnan(Y).any(axis=1))
    for block in blocks(len(incomplete), _BLOCK_ENTRIES // max(F.size, 1) + 1):
        rows = Y[incomplete[block]]
        gaps = np.isnan(rows)
        systems = (F * ~gaps[:, None]) @ F.T + noise * np.eye(len(F))
        scores = np.linalg.solve(systems, (np.where(gaps, 0.0, rows - mean) @ F.T)[..., None])
        filled[incomplete[block]] = np.where(gaps, mean + scores[..., 0] @ F, rows)
    return filled
