"""Held-out rows placed in the map and decoded again: the error, and the intervals' honesty."""

from statistics import NormalDist
from typing import Any

import numpy as np

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score
from lpp_gplvm.evaluation.vocabulary import COVERAGE_LEVELS


def assess(split: Split, fitted: Fitted, model: Any) -> dict[str, list[Score]]:
    if fitted.placed is None:
        raise ValueError("decoding needs held-out rows, but `test` leaves none")
    return {"": score_guess(split, *model.inverse_transform(fitted.placed, return_std=True))}


def baselines(split: Split) -> dict[str, list[Score]]:
    return {"column_means": score_guess(split, np.nanmean(split.given()[0], axis=0))}


def score_guess(
    split: Split, mean: Array, std: Array | None = None, *, where: Array | bool = True
) -> list[Score]:
    """Errors in the data's own units, and the share of held-out values inside each interval."""
    error = np.abs(mean - split.truth()[1])
    counted = ~np.isnan(error) & where
    in_units = (error * split.scale)[counted]
    scores = [Score("mae", in_units.mean()), Score("rmse", np.sqrt(np.mean(in_units**2)))]
    if std is not None:
        for level in COVERAGE_LEVELS:
            inside = error <= NormalDist().inv_cdf(0.5 + level / 200) * std
            scores.append(Score(f"coverage_{level}", inside[counted].mean()))
    return scores
