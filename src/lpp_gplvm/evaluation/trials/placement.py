"""The rules for placing new rows, each on the same fitted map."""

from typing import Any

import numpy as np

from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.distances import nearest
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score
from lpp_gplvm.evaluation.trials import scores

_RULES = ("neighbors", "lpp-prior", "likelihood", "projection")
_HOME = 3


def assess(
    split: Split, fitted: Fitted, model: Any, *, neighborhood: int
) -> dict[str, list[Score]]:
    """A training row is at home if its own point is among the three nearest to where it is placed.

    The shift is the farthest that a row moves when placed alone, in the map's standard deviations.
    """
    (rows, new), embedding = split.given(), fitted.embedding
    if fitted.placed is None:
        raise ValueError("placing new rows needs held-out rows, but `test` leaves none")
    around = nearest(embedding, _HOME, model.transform(rows[:200]))
    at_home = (around == np.arange(len(around))[:, None]).any(axis=1)
    alone = np.vstack([model.transform(row[None]) for row in new[:10]])
    shift = np.abs(alone - fitted.placed[:10]).max() / embedding.std()

    places = {rule: model.set_params(placement=rule).transform(new) for rule in _RULES}
    found = {
        rule: scores.score_placed(split, embedding, placed, [1], neighborhood)
        for rule, placed in {"": fitted.placed, **places}.items()
    }
    found[""] += [Score("returns_home", float(at_home.mean())), Score("batch_shift", float(shift))]
    return found


def baselines(split: Split, **_: int) -> dict[str, list[Score]]:
    return scores.baselines(split, k=[1])
