"""Each method's mean difference from one rival, over many data sets."""

from collections.abc import Mapping, Sequence

import pandas as pd

from lpp_gplvm.evaluation.tables.summary import DEVELOPMENT, over_seeds
from lpp_gplvm.evaluation.tables.typeset import Table, number
from lpp_gplvm.evaluation.vocabulary import MEASURES


def leads(
    scores: pd.DataFrame,
    *,
    against: str,
    measures: Sequence[str],
    methods: Mapping[str, str],
    development: Sequence[str],
) -> Table:
    """Compare each method with the one named by `against`, on each measure.

    Scores are averaged over seeds, and then over data sets. `ahead` counts the data sets on which a
    method has the better mean.
    """
    means = over_seeds(scores).pivot_table("mean", ["measure", "dataset", "setting"], "method")
    rows, shown = [], {}
    for method, title in methods.items():
        cells = shown[method] = {"Method": title}
        for name in (name for name in measures if name in means.index):
            measure, own = MEASURES[name], means.loc[name, method]
            lead = (own - means.loc[name, against]).dropna()
            ahead = int((lead < 0 if measure.lower_is_better else lead > 0).sum())
            rows.append((method, name, own.mean(), lead.mean(), ahead, len(lead)))
            cells[measure.title] = (
                number(own.mean(), measure.decimals)
                if method == against
                else f"{number(lead.mean(), measure.decimals, '+')} ({ahead}/{len(lead)})"
            )
    columns = ["method", "measure", "mean", "difference", "ahead", "datasets"]
    notes = [
        f"The row of {methods[against]} gives its means over seeds and data sets. The others give "
        "the difference from it and, in brackets, the data sets on which they are ahead.",
        DEVELOPMENT.replace("† Development", "Includes development") * bool(development),
    ]
    return Table(pd.DataFrame(rows, columns=columns), pd.DataFrame(shown.values()), notes)
