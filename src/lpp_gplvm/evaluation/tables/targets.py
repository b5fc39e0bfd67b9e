"""Whether each quality target is met."""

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
    found = {
        name: over_seeds(frame).query("variant == ''")
        for name, frame in zip(experiments, scores, strict=True)
    }
    numbers = pd.DataFrame(
        _judge(goal, relation, bound, dataset, values)
        for goal in goals
        for dataset, values in _values(goal, found.get(goal["experiment"])).items()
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
        by = f" by {number(abs(row.value - row.bound), decimals)}" * (row.result == "missed")
        shown.append(
            {
                "Measure": MEASURES[row.measure].title,
                "Data": datasets.get(row.dataset, "All")
                + " †" * bool({*row.covers} & {*development}),
                "Method": methods[row.method],
                "Over seeds": "median" if row.by == "median" else "mean",
                "Value": number(row.value, decimals),
                "Target": f"{_RELATIONS[row.relation][0]} {bound}",
                "Result": row.result + by,
            }
        )
    met = (numbers["result"] == "met").sum()
    notes = [f"{met} of {len(numbers)} are met.", "† Development data." * bool(development)]
    return Table(
        numbers.drop(columns="covers"), without_repeats(pd.DataFrame(shown), ["Measure"]), notes
    )


def _values(goal: Mapping[str, Any], rows: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """The goal's scores as tables of data sets by methods.

    There is one for each data set or, if the goal pools them, a single one under the key "".
    """
    if rows is None:
        return {"": pd.DataFrame()}
    rows = rows[rows["measure"] == goal["measure"]]
    rows = rows[rows["dataset"].isin(goal["datasets"] or rows["dataset"])]
    statistic = "median" if goal["by"] == "median" else "mean"
    table = rows.pivot_table(statistic, "dataset", "method", sort=False)
    return {"": table} if goal["by"] == "pooled" else {it: table.loc[[it]] for it in table.index}


def _judge(
    goal: Mapping[str, Any], relation: str, bound: float | str, dataset: str, table: pd.DataFrame
) -> dict[str, Any]:
    """One row of the result. The `bound` is a number, or the name of a rival method."""
    rival, values = bound if isinstance(bound, str) else "", table.mean(skipna=False)
    limit = (values.get(rival, np.nan) if rival else bound) + goal["margin"]
    value = values.get(goal["method"], np.nan)
    # Rounded, so that 0.89 counts as within 0.01 of 0.90.
    is_met = _RELATIONS[relation][1](round(value - limit, 12), 0)
    return {
        **{key: goal[key] for key in ("experiment", "method", "measure", "by", "margin")},
        "dataset": dataset,
        "covers": list(table.index),
        "value": value,
        "relation": relation,
        "rival": rival,
        "bound": limit,
        "result": "not run" if np.isnan(value - limit) else "met" if is_met else "missed",
    }
