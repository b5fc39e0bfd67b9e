"""The paper's claims as paired differences over seeds, and the verdicts that follow from them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lpp_gplvm.evaluation.tables.typeset import Table, number, without_repeats
from lpp_gplvm.evaluation.vocabulary import MEASURES, row_title

CLAIMS = {
    "a": "(a) Keeps local structure better than LPP and the GP-LVM",
    "b1": "(b) Costs less than back constraints",
    "b2": "(b) Shows the manifold better than back constraints",
    "c1": "(c) New samples keep their neighbourhoods better than in the GP-LVM",
    "c2": "(c) New samples keep them better with their prior than with none",
}


def mean_interval(differences: Sequence[float]) -> tuple[float, float, float]:
    """The mean and its 95% interval, mean ± t·s/√n. One difference gives no interval."""
    count, mean = len(differences), float(np.mean(differences))
    if count < 2:
        return mean, np.nan, np.nan
    half = stdtrit(count - 1, 0.975) * np.std(differences, ddof=1) / np.sqrt(count)
    return mean, mean - half, mean + half


def verdict(outcomes: Iterable[str]) -> str:
    """A claim holds if all its comparisons are better, and does not if any is worse."""
    found = set(outcomes)
    return (
        "does not hold" if "worse" in found else "holds" if found == {"better"} else "inconclusive"
    )


def paired(
    scores: Sequence[pd.DataFrame],
    *,
    contrasts: Sequence[Mapping[str, Any]],
    methods: Mapping[str, str],
    datasets: Mapping[str, str],
) -> Table:
    """For each contrast and data set, the method's score less its rival's on the same rows."""
    values = (
        pd.concat(scores)
        .query("k == 1")
        .pivot_table("value", "seed", ["dataset", "method", "variant", "measure"], "first")
    )
    rows = []
    for contrast in contrasts:
        measure = contrast["measure"]
        for dataset in datasets:
            ours = values.get((dataset, contrast["method"], "", measure))
            theirs = values.get((dataset, contrast["rival"], contrast["rival_variant"], measure))
            if ours is None or theirs is None:
                continue  # The measure needs labels, and this data set has none.
            differences = (ours - theirs).dropna().tolist()
            mean, low, high = mean_interval(differences)
            above, below = ("better", "worse")[:: -1 if MEASURES[measure].lower_is_better else 1]
            rows.append(
                {**contrast, "dataset": dataset, "seeds": len(differences)}
                | {"mean": ours.mean(), "rival_mean": theirs.mean()}
                | {"difference": mean, "low": low, "high": high}
                | {"outcome": above if low > 0 else below if high < 0 else "unclear"}
            )
    numbers = pd.DataFrame(rows)
    shown = pd.DataFrame(
        {
            "Model": methods[row.method],
            "Against": rival_title(methods, row),
            "Measure": MEASURES[row.measure].title + " *" * bool(row.claim),
            "Data": datasets[row.dataset],
            "Seeds": str(row.seeds),
            "Mean": number(row.mean, MEASURES[row.measure].decimals),
            "Rival's mean": number(row.rival_mean, MEASURES[row.measure].decimals),
            "Difference [95% interval]": _difference(row),
            "Outcome": row.outcome,
        }
        for row in numbers.itertuples()
    )
    notes = ["Differences are paired by seed, with Student's t interval.", "* Decides a verdict."]
    return Table(numbers, without_repeats(shown, ["Model", "Against", "Measure"]), notes)


def verdicts(
    differences: Sequence[pd.DataFrame], *, methods: Mapping[str, str], datasets: Mapping[str, str]
) -> Table:
    """For each claim and model, the verdict that follows from the tables of `paired`."""
    deciding = pd.concat(differences).query("claim != ''")
    rows = []
    for (claim, measure, method), found in deciding.groupby(
        ["claim", "measure", "method"], sort=False
    ):
        evidence = "; ".join(
            f"{datasets[row.dataset]}, against {rival_title(methods, row)}: {_difference(row)}"
            for row in found.itertuples()
        )
        titles = methods[method], CLAIMS[claim], MEASURES[measure].title
        rows.append((*titles, verdict(found["outcome"]), evidence))
    numbers = pd.DataFrame(rows, columns=["model", "claim", "measure", "verdict", "evidence"])
    shown = numbers.pivot_table("verdict", ["claim", "measure"], "model", "first", sort=False)
    shown = shown.fillna("not run").rename_axis(index=["Claim", "Measure"], columns=None)
    note = (
        "These are verdicts on our reconstruction and our default, not on the authors' own model. "
        "A claim holds if the 95% interval of every paired difference is wholly in its favour, "
        "does not hold if any is wholly against it, and is otherwise inconclusive. "
        f"Data: {', '.join(datasets.values())}. Seeds: {deciding['seeds'].min()}."
    )
    return Table(numbers, without_repeats(shown.reset_index(), ["Claim"]), [note])


def rival_title(methods: Mapping[str, str], row: Any) -> str:
    """What to call the rival of a comparison, which may be the same map with another rule."""
    if row.rival == row.method:
        return row_title({row.rival: "Same map"}, row.rival, row.rival_variant)
    return row_title(methods, row.rival, row.rival_variant)


def _difference(row: Any) -> str:
    decimals = MEASURES[row.measure].decimals
    mean, low, high = (number(x, decimals, "+") for x in (row.difference, row.low, row.high))
    return f"{mean} [{low}, {high}]"
