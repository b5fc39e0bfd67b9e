"""The rules for placing new rows, each on the same fitted map."""

from typing import Any

import numpy as np

from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score
from lpp_gplvm.evaluation.trials import Options, scores

_RULES = ("neighbors", "lpp-prior", "likelihood", "projection")
baselines = scores.baselines


def assess(split: Split, fitted: Fitted, model: Any, options: Options) -> dict[str, list[Score]]:
    """Score the held-out rows' places under each rule.

    `batch_shift` is the farthest that one of ten rows moves when it is placed alone, in the map's
    standard deviations.
    """
    new, embedding = split.given()[1], fitted.embedding
    if fitted.placed is None:
        raise ValueError("placing new rows needs held-out rows, but `test` leaves none")
    alone = np.vstack([model.transform(row[None]) for row in new[:10]])
    shift = np.abs(alone - fitted.placed[:10]).max() / embedding.std()

    places = {rule: model.set_params(placement=rule).transform(new) for rule in _RULES}
    found = {
        rule: scores.score_placed(split, embedding, placed, options._replace(k=[1]))
        for rule, placed in {"": fitted.placed, **places}.items()
    }
    found[""].append(Score("batch_shift", float(shift)))
    return found
