"""Trials: observed entries are hidden, as the table's own gaps fall, and filled again."""

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, Mask, blocks
from lpp_gplvm.gp.threads import in_parallel
from lpp_gplvm.predict.fill_blend import Answers
from lpp_gplvm.predict.fill_regressions import FOLDS, Regressions, chunks

# Each pass over a row tests an equal share of its entries, and hides this share of the others.
_PASSES = (0.0, 0.0, 0.0, 0.0, 0.3, 0.75)
# Half of the rows are tried, within these bounds. More did not improve the fills or their bars.
_ENOUGH_ROWS, _MOST_ROWS = 600, 1500
# A wide table tries only as many rows as hold this many entries, down to the fewest.
_MOST_ENTRIES, _FEWEST_ROWS = 100_000, 40
_LINK_ROWS = 5000  # Links between the gaps of columns are measured on this many rows.
_LINK_PRIOR = 10  # They shrink as if there were this many more gaps, all unlinked.
_LINKED = 0.4  # A weaker link is ignored.


def _linked(seeds: Mask, gaps: Mask, thresholds: Array) -> Mask:
    """The entries whose columns go missing along with those of a row's `seeds`.

    Column k is linked to j by (P(k | j) − P(k | not j))/(1 − P(k | not j)), where P is the chance
    of a gap: 0 for independent gaps, and 1 if a gap in j always comes with one in k.
    """
    some, linked = np.flatnonzero(gaps.sum(axis=0) > _LINKED * _LINK_PRIOR), seeds.copy()
    marks = gaps[:, some].astype(np.float32)
    counts = marks.sum(axis=0)
    for block in blocks(len(some), 256):
        together, own = marks[:, block].T @ marks, counts[block, None]
        otherwise = (counts - together) / (len(gaps) - own + 1)
        links = (together - own * otherwise) / (own * (1 - otherwise) + _LINK_PRIOR)
        for column, link in zip(some[block], links, strict=True):
            rows, strong = np.flatnonzero(seeds[:, column]), np.flatnonzero(link > _LINKED)
            linked[np.ix_(rows, some[strong])] |= link[strong] > thresholds[rows, None]
    return linked


def _hidden(testable: Mask, gaps: Mask) -> tuple[Mask, Mask]:
    """For every pass over the rows, the entries to test, and all those to hide."""
    random, P, shares = np.random.default_rng(0), len(_PASSES), 1 - gaps.mean(axis=0)
    # Mostly missing columns have few trials, so theirs get a pass in which the rest stays whole.
    passes = np.where(shares < np.median(shares) / 2, P, random.integers(P, size=testable.shape))
    tested = (passes == np.arange(P + 1)[:, None, None]) & testable
    others = random.random(tested.shape) < np.r_[_PASSES, 0.0][:, None, None]
    tested, others = np.concatenate(tested), np.concatenate(others)
    return tested, others | _linked(tested, gaps, random.uniform(_LINKED, 0.8, len(tested)))


def _answers(
    model: Regressions, fold: int, members: Indices, tested: Mask, hidden: Mask
) -> Answers:
    gaussians, Y = model.without(fold), np.where(hidden, np.nan, model.Y[members])
    return Answers.joined(
        [
            model.answer(Y[chunk], model.names[members[chunk]], gaussians, tested[chunk])
            for chunk in chunks(Y, parts=1)
        ]
    )


def trials(model: Regressions) -> tuple[Answers, Array]:
    """The answers for hidden entries, by regressions that never saw their rows, and the truth."""
    N, D = model.Y.shape
    affordable = int(np.clip(_MOST_ENTRIES // D, _FEWEST_ROWS, _MOST_ROWS))
    # Each fold needs Gaussians of its own, so wide tables use few.
    n_folds = np.ceil(FOLDS * affordable / min(N, _MOST_ROWS))
    count = min(affordable, max(N // 2, _ENOUGH_ROWS))
    rows = model.preferred[model.folds[model.preferred] < n_folds][:count]
    tested, hidden = _hidden(
        ~np.isnan(model.Y[rows]) & ~model.strays[rows], np.isnan(model.Y[:_LINK_ROWS])
    )
    members = np.resize(rows, len(tested))
    folds = np.where(tested.any(axis=1), model.folds[members], -1)

    def run(fold: int) -> tuple[Answers, Array]:
        own = folds == fold
        answers = _answers(model, fold, members[own], tested[own], hidden[own])
        return answers, model.Y[members[own]][tested[own]]

    answers, truth = zip(*in_parallel(run, np.unique(folds[folds >= 0]).tolist()), strict=True)
    return Answers.joined(answers), np.concatenate(truth)
