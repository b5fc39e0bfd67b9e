"""A simulated recording of someone running."""

import numpy as np

from lpp_gplvm.data.dataset import Array

_ANGLES, _HARMONICS = 60, 4


def gait(times: Array, seed: int = 0, noise: float = 0.01) -> Array:
    """Joint angles at these times. A stride takes about 30 units, and never quite repeats."""
    random, orders = np.random.default_rng(seed), np.arange(1, _HARMONICS + 1)
    phase = 2 * np.pi * times / 30 + 0.3 * np.sin(times / 17)
    sizes = random.normal(size=(_HARMONICS, _ANGLES)) / orders[:, None] ** 1.5
    shifts = random.uniform(0, 2 * np.pi, (_HARMONICS, _ANGLES))
    angles = np.sum(sizes * np.sin(orders[:, None] * phase[:, None, None] + shifts), axis=1)
    drift = np.sin(times[:, None] / random.uniform(10, 30, _ANGLES) + shifts[0])
    return np.asarray(angles + 0.15 * drift + noise * random.normal(size=angles.shape))
