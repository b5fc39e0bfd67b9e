"""The regression example's fits, side by side."""

import pandas as pd

from lpp_gplvm.evaluation.tables.typeset import Table

_HEADS = {
    **{"beta": "β", "sigma": "σ", "theta0": "θ₀", "theta1": "θ₁", "theta2": "θ₂", "theta3": "θ₃"},
    "log_likelihood": "Log marginal likelihood",
}


def parameters(fits: pd.DataFrame) -> Table:
    shown = fits[list(_HEADS)].map(lambda x: "–" if pd.isna(x) else f"{x:.4g}".replace("-", "−"))
    shown.insert(0, "Kernel", fits["kernel"])
    shown.insert(1, "Parameters", fits["use"].where(fits["use"] == "learned", "fixed"))
    note = "The Gaussian kernel is the four-parameter one with θ₀ = 1 and no θ₂ or θ₃."
    return Table(fits, shown.rename(columns=_HEADS), [note])
