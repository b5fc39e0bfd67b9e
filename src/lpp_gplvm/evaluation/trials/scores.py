"""How well a map keeps classes and neighbourhoods, and what it cost."""

from typing import Any

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import HISTORY, Fitted
from lpp_gplvm.evaluation.neighborhoods import neighborhood_scores
from lpp_gplvm.evaluation.scores import Score, fill_gaps, held_out, leave_one_out, score_map
from lpp_gplvm.evaluation.trials import Options


def assess(split: Split, fitted: Fitted, model: None, options: Options) -> dict[str, list[Score]]:
    rows, labels = split.truth()[0], split.parts(split.labels)[0]
    sizes: dict[str, Any] = {"neighborhood": options.neighborhood, "sample": options.sample}
    scores = score_map(rows, fitted.embedding, labels, ks=options.k, **sizes)
    if fitted.placed is not None:
        scores += score_placed(split, fitted.embedding, fitted.placed, options)
    scores += [Score("seconds", fitted.seconds), Score("peak_mb", fitted.peak_mb)]
    if fitted.history is not None and len(fitted.history):
        descent = fitted.history[-1, HISTORY.index("seconds")]
        scores += [
            Score("descent_seconds", descent),
            Score("step_ms", 1000 * descent / len(fitted.history)),
        ]
    return {"": scores}


def score_placed(split: Split, embedding: Array, placed: Array, options: Options) -> list[Score]:
    """Score the places of held-out rows, each by its neighbours among the training rows."""
    (rows, new), (labels, new_labels) = split.truth(), split.parts(split.labels)
    rows, new = fill_gaps(rows), fill_gaps(new, rows)
    found = neighborhood_scores(
        rows, embedding, options.neighborhood, options.sample, (new, placed)
    )
    return held_out(embedding, labels, placed, new_labels, options.k) + [
        Score(f"held_out_{name}", found[name], sampled=len(new) > options.sample)
        for name in ("recall", "continuity", "area")
    ]


def baselines(split: Split, options: Options) -> dict[str, list[Score]]:
    """Score the classifier on the data themselves, with nothing hidden."""
    (rows, new), (labels, new_labels) = split.truth(), split.parts(split.labels)
    rows, new, ks = fill_gaps(rows), fill_gaps(new, rows), options.k
    scores = leave_one_out(rows, labels, ks) + held_out(rows, labels, new, new_labels, ks)
    return {"data_space": scores}
