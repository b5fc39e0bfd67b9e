"""How well a map keeps classes and neighbourhoods, and what it cost."""

from collections.abc import Sequence

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import HISTORY, Fitted
from lpp_gplvm.evaluation.neighborhoods import held_out_recall
from lpp_gplvm.evaluation.scores import Score, fill_gaps, held_out, leave_one_out, score_map


def assess(
    split: Split, fitted: Fitted, model: None, *, k: Sequence[int], neighborhood: int, sample: int
) -> dict[str, list[Score]]:
    rows, labels = split.truth()[0], split.parts(split.labels)[0]
    scores = score_map(
        rows, fitted.embedding, labels, ks=k, neighborhood=neighborhood, sample=sample
    )
    if fitted.placed is not None:
        scores += score_placed(split, fitted.embedding, fitted.placed, k, neighborhood)
    scores += [Score("seconds", fitted.seconds), Score("peak_mb", fitted.peak_mb)]
    if fitted.history is not None and len(fitted.history):
        descent = fitted.history[-1, HISTORY.index("seconds")]
        scores += [
            Score("descent_seconds", descent),
            Score("step_ms", 1000 * descent / len(fitted.history)),
        ]
    return {"": scores}


def score_placed(
    split: Split, embedding: Array, placed: Array, k: Sequence[int], neighborhood: int
) -> list[Score]:
    (rows, new), (labels, new_labels) = split.truth(), split.parts(split.labels)
    recall = held_out_recall(fill_gaps(rows), embedding, fill_gaps(new, rows), placed, neighborhood)
    return [*held_out(embedding, labels, placed, new_labels, k), Score("held_out_recall", recall)]


def baselines(split: Split, *, k: Sequence[int], **_: int) -> dict[str, list[Score]]:
    """The classifier on the data themselves, with nothing hidden."""
    (rows, new), (labels, new_labels) = split.truth(), split.parts(split.labels)
    rows, new = fill_gaps(rows), fill_gaps(new, rows)
    scores = leave_one_out(rows, labels, k) + held_out(rows, labels, new, new_labels, k)
    return {"data_space": scores}
