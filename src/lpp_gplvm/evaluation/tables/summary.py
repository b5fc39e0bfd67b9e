"""An experiment's scores, summarised over seeds."""

from collections.abc import Mapping, Sequence

import pandas as pd

from lpp_gplvm.evaluation.tables.typeset import Table, number, without_repeats
from lpp_gplvm.evaluation.vocabulary import MARKS, MEASURES, row_title

DEVELOPMENT = "† Development data: the defaults were tuned on it."
ROW = ["dataset", "setting", "method", "variant"]


def over_seeds(scores: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Each measure's statistics over the seeds, also grouped by the columns in `by`.

    A classifier's scores are those with one voter, unless `by` has "k".
    """
    rows = scores if "k" in by else scores[scores["k"] == 1]
    groups = rows.groupby([*ROW, "measure", *by], sort=False)
    statistics = groups["value"].agg(
        seeds="size", median="median", mean="mean", sd="std", min="min", max="max"
    )
    return statistics.join(groups[[mark for mark in MARKS if mark in scores]].any()).reset_index()


def summary(
    scores: pd.DataFrame,
    *,
    measures: Sequence[str],
    methods: Mapping[str, str],
    datasets: Mapping[str, str],
    development: Sequence[str],
    axis: str | None,
) -> Table:
    """A column for each measure or, for a sweep along `axis`, for each of its settings."""
    numbers = over_seeds(scores)
    rows = numbers[numbers["measure"].isin(measures)]
    cells = pd.DataFrame(
        {
            "Data": datasets[row.dataset] + " †" * (row.dataset in development),
            "Method": row_title(methods, row.method, row.variant),
            "Measure": MEASURES[row.measure].title,
            "Seeds": str(row.seeds),
            "setting": row.setting,
            "text": number(row.median, MEASURES[row.measure].decimals)
            + f" ± {number(row.sd, MEASURES[row.measure].decimals)}" * (row.seeds > 1)
            + "".join(f" {sign}" for mark, (sign, _) in MARKS.items() if getattr(row, mark)),
            "key": "/".join([row.dataset, row.method, row.variant, row.measure * bool(axis)]),
            "order": (list(datasets).index(row.dataset), measures.index(row.measure) * bool(axis)),
        }
        for row in rows.itertuples()
    )
    if cells.empty:
        raise ValueError(f"this experiment gives none of the measures {', '.join(measures)}")
    cells = cells.sort_values("order", kind="stable")
    if axis:
        front, across, order = ["Data", "Measure"], "setting", list(scores["setting"].unique())
    else:
        front, across, order = ["Data"], "Measure", [MEASURES[name].title for name in measures]
    wide = cells.pivot(index="key", columns=across, values="text")
    wide = wide[[column for column in order if column in wide]].fillna("–")
    heads = cells.drop_duplicates("key").set_index("key")[[*front, "Method", "Seeds"]]
    notes = {
        "Median ± standard deviation over seeds.": (rows["seeds"] > 1).any(),
        f"Columns: {axis}.": axis,
        DEVELOPMENT: set(development) & set(datasets),
        **{" ".join(note): rows[mark].any() for mark, note in MARKS.items()},
    }
    shown = without_repeats(pd.concat([heads, wide.loc[heads.index]], axis=1), front)
    return Table(numbers, shown, [note for note, applies in notes.items() if applies])
