"""The paper's Figure 1."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lpp_gplvm.plots.style import legend_below, looks, panels


def directions(points: pd.DataFrame, directions: pd.DataFrame) -> Figure:
    """Each method's direction through the data, above the histogram of their projections."""
    figure, grid = panels(2, len(directions), 1.75, 0.4, height_ratios=[2.4, 1])
    styles = looks([f"Group {group}" for group in points["group"].unique()])
    centred = points[["x", "y"]].to_numpy() - points[["x", "y"]].to_numpy().mean(axis=0)
    handles = {}
    for (plane, line), method in zip(grid.T, directions.itertuples(), strict=True):
        projected = centred @ [method.x, method.y]
        bins = np.histogram_bin_edges(projected, 24)
        for group, (name, look) in zip(points["group"].unique(), styles.items(), strict=True):
            members = (points["group"] == group).to_numpy()
            handles[name] = plane.scatter(*centred[members].T, s=10, linewidths=0, **look)
            line.hist(projected[members], bins, color=look["color"], alpha=0.7)
        handles["Chosen direction"] = plane.axline((0, 0), (method.x, method.y), color="black")
        plane.set(title=method.method, aspect="equal", xlabel="y₁", ylabel="y₂")
        line.set(xlabel=f"Projection on {method.method}'s direction", ylabel="Points")
    legend_below(figure, handles, markerscale=1.5)
    return figure
