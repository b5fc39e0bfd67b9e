"""The paper's Figure 1: data on which PCA's and LPP's directions differ."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from lpp_gplvm.models.lpp import LPP


def projection_tables(seed: int = 0, rows_per_group: int = 50) -> dict[str, pd.DataFrame]:
    """Two long, parallel groups of points, and the unit direction that each method picks."""
    group = np.repeat([0, 1], rows_per_group)
    points = np.random.default_rng(seed).normal(scale=[1.7, 0.1], size=(len(group), 2))
    points[:, 1] += 2.0 * group - 1.0
    cos, sin = np.cos(np.pi / 9), np.sin(np.pi / 9)
    points = points @ np.array([[cos, sin], [-sin, cos]])
    directions = []
    for name, method in (("PCA", PCA(1)), ("LPP", LPP(n_components=1))):
        direction = np.ravel(method.fit(points).components_)
        directions.append((name, *(direction / np.linalg.norm(direction))))
    return {
        "points": pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "group": group + 1}),
        "directions": pd.DataFrame(directions, columns=["method", "x", "y"]),
    }
