"""Held-out rows placed in the map and decoded again: the error, and the intervals' honesty."""

from statistics import NormalDist
from typing import Any

import numpy as np

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score
from lpp_gplvm.evaluation.trials import Options
from lpp_gplvm.evaluation.vocabulary import COLUMN_ENDS, COVERAGE_LEVELS


def assess(split: Split, fitted: Fitted, model: Any, options: Options) -> dict[str, list[Score]]:
    if fitted.placed is None:
        raise ValueError("decoding needs held-out rows, but `test` leaves none")
    return {"": score_guess(split, *model.inverse_transform(fitted.placed, return_std=True))}


def baselines(split: Split, options: Options) -> dict[str, list[Score]]:
    return {"column_means": score_guess(split, np.nanmean(split.given()[0], axis=0))}


def score_guess(
    split: Split, mean: Array, std: Array | None = None, *, where: Array | bool = True
) -> list[Score]:
    """Errors in the data's own units, and the share of held-out values inside each interval."""
    error = np.abs(mean - split.truth()[1])
    counted = ~np.isnan(error) & where
    in_units = (error * split.scale)[counted]
    scores = [Score("mae", in_units.mean()), Score("rmse", np.sqrt(np.mean(in_units**2)))]
    rows = split.truth()[0]
    variance = np.broadcast_to(np.nanvar(rows, axis=0), error.shape)[counted].mean()
    scores.append(Score("unexplained", np.mean(error[counted] ** 2) / variance))
    if std is None:
        return scores
    return scores + score_intervals(np.where(counted, error, np.nan), std, np.nanstd(rows, axis=0))


def score_intervals(error: Array, std: Array, spread: Array) -> list[Score]:
    """How often central Gaussian intervals hold the truth, pooled and column by column.

    An error of NaN is not counted, nor is a column with no `spread` in the training rows, where any
    interval would do. The width is the mean of `std` over the mean of its columns' `spread`.
    """
    counted = ~np.isnan(error) & (spread > 1e-9 * spread.max())
    cells = counted.sum(axis=0)
    widths = [np.broadcast_to(it, error.shape)[counted].mean() for it in (std, spread)]
    scores = [Score("width_90", widths[0] / widths[1])]
    for level in COVERAGE_LEVELS:
        inside = (counted & (error <= NormalDist().inv_cdf(0.5 + level / 200) * std)).sum(axis=0)
        scores.append(Score(f"coverage_{level}", inside.sum() / cells.sum()))
        ends = np.percentile(inside[cells > 0] / cells[cells > 0], [0, 10, 90, 100])
        scores += map(Score, (f"coverage_{level}_{end}" for end in COLUMN_ENDS), ends)
    return scores
