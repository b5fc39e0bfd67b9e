"""What measures, baselines and variants are called in tables and figures."""

from collections.abc import Mapping
from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    decimals: int = 3
    lower_is_better: bool = False


RECALL_AT = (1, 3, 10, 30, 100)
COVERAGE_LEVELS = (50, 80, 90, 95, 99)
COLUMN_ENDS = {
    **{"min": "lowest column", "low": "10th percentile of columns"},
    **{"high": "90th percentile of columns", "max": "highest column"},
}
# The columns of scores.csv that qualify a score, and how tables show them.
MARKS = {
    "sampled": ("*", "Estimated from a sample of the rows."),
    "gaps_filled": ("‡", "Takes no missing values, so it got the columns' means."),
    "at_step_limit": ("§", "At least one fit stopped at its step limit."),
}
MEASURES = {
    "errors": Measure("1-NN errors", 0, True),
    "accuracy": Measure("Leave-one-out accuracy"),
    "accuracy_10": Measure("Accuracy, 10 voters"),
    "held_out_accuracy": Measure("Held-out accuracy"),
    "recall": Measure("Neighbour recall"),
    **{f"recall_{size}": Measure(f"Recall at {size}") for size in RECALL_AT},
    "area": Measure("Area"),
    "global": Measure("Global"),
    "widest_gap": Measure("Widest gap", 3, True),
    "held_out_recall": Measure("Held-out recall"),
    "held_out_continuity": Measure("Held-out continuity"),
    "held_out_area": Measure("Held-out area"),
    "trustworthiness": Measure("Trustworthiness"),
    "continuity": Measure("Continuity"),
    "seconds": Measure("Fit time (s)", 2, True),
    "descent_seconds": Measure("Optimiser's time (s)", 2, True),
    "step_ms": Measure("Time per step (ms)", 1, True),
    "peak_mb": Measure("Peak memory (MB)", 0, True),
    "batch_shift": Measure("Shift with the batch", 6, True),
    "mae": Measure("Mean absolute error", 2, True),
    "rmse": Measure("Root-mean-square error", 3, True),
    "unexplained": Measure("Share of variance unexplained", 3, True),
    "roc_area": Measure("ROC area"),
    **{
        f"coverage_{level}": Measure(f"Coverage of {level}% intervals") for level in COVERAGE_LEVELS
    },
    **{
        f"coverage_{level}_{end}": Measure(f"Coverage of {level}% intervals, {column}")
        for level in COVERAGE_LEVELS
        for end, column in COLUMN_ENDS.items()
    },
    "width_90": Measure("Relative width of 90% intervals", 3, True),
}
BASELINES = {
    "data_space": "Data space",
    "column_means": "Column means",
    "ppca_imputer": "PPCA, tuned",
    "gaussian": "Full-covariance Gaussian, tuned",
    "knn_imputer": "KNNImputer, tuned",
    "iterative_imputer": "IterativeImputer",
    "pca_residual_2": "PCA residual, 2 components",
    "pca_residual_50": "PCA residual, 50 components",
    "nearest_neighbor": "Distance to nearest row",
}
VARIANTS = {
    "neighbors": "placed by neighbours",
    "lpp-prior": "placed with LPP's prior",
    "likelihood": "placed with no prior",
    "projection": "placed by projection",
    "gp_mean": "GP mean alone",
    "decoded": "decoded rows",
    "filled": "filled gaps",
    "placed": "places of rows with gaps",
}


def row_title(titles: Mapping[str, str], method: str, variant: str = "") -> str:
    title = titles.get(method) or BASELINES.get(method, method)
    return f"{title}: {VARIANTS[variant]}" if variant else title
