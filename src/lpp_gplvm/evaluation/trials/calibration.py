"""Nominal against actual coverage of all three kinds of error bar, on held-out rows."""

from typing import Any

import numpy as np

from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score
from lpp_gplvm.evaluation.trials import Options, decoding
from lpp_gplvm.evaluation.trials.imputation import with_gaps


def assess(split: Split, fitted: Fitted, model: Any, options: Options) -> dict[str, list[Score]]:
    """Score the intervals of decoded rows, of filled gaps and of places.

    The place of a row with gaps is judged against where the complete row lands.
    """
    gappy, gaps = with_gaps(split.given()[1], options)
    places, std = model.transform(gappy, return_std=True)
    # A row that lost no value lands exactly there, which would flatter the intervals.
    error = np.where(gaps.any(axis=1, keepdims=True), np.abs(places - fitted.placed), np.nan)
    return {
        "decoded": decoding.assess(split, fitted, model, options)[""],
        "filled": decoding.score_guess(split, *model.impute(gappy, return_std=True), where=gaps),
        "placed": decoding.score_intervals(error, std, fitted.embedding.std(axis=0)),
    }


def baselines(split: Split, options: Options) -> dict[str, list[Score]]:
    return {}
