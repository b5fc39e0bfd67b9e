"""Whether each quality target is met, judged on medians over seeds."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lpp_gplvm.evaluation.tables.summary import over_seeds
from lpp_gplvm.evaluation.tables.typeset import Table, number, without_repeats
from lpp_gplvm.evaluation.vocabulary import MEASURES, row_title

_RELATIONS = {
    "at_most": ("≤", operator.le),
    "below": ("<", operator.lt),
    "at_least": ("≥", operator.ge),
    "above": (">", operator.gt),
}


def targets(
    scores: Sequence[pd.DataFrame],
    *,
    experiments: Sequence[str],
    goals: Sequence[Mapping[str, Any]],
    methods: Mapping[str, str],
    datasets: Mapping[str, str],
    development: Sequence[str],
) -> Table:
    """A row for each goal, data set and bound; `scores` are those of the `experiments`."""
    medians = {
        name: over_seeds(frame).query("variant == ''")
        for name, frame in zip(experiments, scores, strict=True)
    }
    numbers = pd.DataFrame(
        _judge(goal, relation, bound, dataset, rows.set_index("method"))
        for goal in goals
        for dataset, rows in medians[goal["experiment"]]
        .loc[lambda frame, goal=goal: frame["measure"] == goal["measure"]]
        .groupby("dataset", sort=False)
        for relation in _RELATIONS
        for bound in goal[relation]
    )
    shown = []
    for row in numbers.itertuples():
        decimals = MEASURES[row.measure].decimals
        bound = number(row.bound, decimals)
        margin = f" {number(row.margin, decimals, '+')}" * bool(row.margin)
        if row.rival:
            bound += f" ({row_title(methods, row.rival)}{margin})"
        by = f" by {number(abs(row.median - row.bound), decimals)}" * (row.result == "missed")
        shown.append(
            {
                "Measure": MEASURES[row.measure].title,
                "Data": datasets[row.dataset] + " †" * (row.dataset in development),
                "Method": methods[row.method],
                "Seeds": str(row.seeds),
                "Median": number(row.median, decimals),
                "Target": f"{_RELATIONS[row.relation][0]} {bound}",
                "Result": row.result + by,
            }
        )
    met = (numbers["result"] == "met").sum()
    notes = [f"{met} of {len(numbers)} are met.", "† Development data." * bool(development)]
    return Table(numbers, without_repeats(pd.DataFrame(shown), ["Measure"]), notes)


def _judge(
    goal: Mapping[str, Any], relation: str, bound: float | str, dataset: str, rows: pd.DataFrame
) -> dict[str, Any]:
    rival = bound if isinstance(bound, str) else ""
    limit = (rows["median"].get(rival, np.nan) if rival else bound) + goal["margin"]
    median = rows["median"].get(goal["method"], np.nan)
    # Rounded, so that 0.89 counts as within 0.01 of 0.90.
    is_met = _RELATIONS[relation][1](round(median - limit, 12), 0)
    return {
        **{key: goal[key] for key in ("experiment", "method", "measure", "margin")},
        "dataset": dataset,
        "seeds": rows["seeds"].get(goal["method"], 0),
        "median": median,
        "relation": relation,
        "rival": rival,
        "bound": limit,
        "result": "not run" if np.isnan(median - limit) else "met" if is_met else "missed",
    }
