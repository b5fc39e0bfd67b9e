"""Whether a fresh run agrees with the reference results."""

import numpy as np
import pandas as pd

from lpp_gplvm.evaluation.tables.summary import ROW

_COMPARED = (
    *("accuracy", "held_out_accuracy"),
    *("recall", "held_out_recall", "trustworthiness", "continuity"),
    *("area", "held_out_area"),
)


def agreement(
    fresh: pd.DataFrame, reference: pd.DataFrame, deviations: float, floor: float
) -> pd.DataFrame:
    """Compare means over the fresh run's seeds, for each method, data set and score.

    Another processor rounds differently, and a fit can then end in another optimum: at worst it
    is as different as a fit with another seed. With s the reference's standard deviation over
    seeds, two means of n such fits differ by s·√(2/n), so

        tolerance = max(floor, deviations · s · √(2/n)).

    Data with one seed borrow the method's largest s. A score that either side lacks disagrees.
    """
    key = [*ROW, "measure"]
    fresh, reference = (
        scores[(scores["k"] == 1) & scores["measure"].isin(_COMPARED)].set_index([*key, "seed"])
        for scores in (fresh, reference)
    )
    spread = reference["value"].groupby(key).std()
    spread = spread.fillna(spread.groupby(["method", "measure"]).transform("max")).fillna(0.0)
    pairs = pd.DataFrame({"fresh": fresh["value"], "reference": reference["value"]})
    was_run = pairs.droplevel(["variant", "measure"]).index.isin(
        fresh.droplevel(["variant", "measure"]).index
    )
    groups = pairs[was_run].groupby(key)
    table = groups.agg(lambda values: values.mean(skipna=False)).assign(seeds=groups.size())
    noise = spread.reindex(table.index) * np.sqrt(2 / table["seeds"])
    table["tolerance"] = (deviations * noise).clip(lower=floor)
    table["agrees"] = (table["fresh"] - table["reference"]).abs() <= table["tolerance"]
    return table.reset_index()
