import pandas as pd
import pytest
from scipy.stats import ttest_rel

from lpp_gplvm.evaluation.tables.agreement import agreement
from lpp_gplvm.evaluation.tables.claims import paired, verdict
from lpp_gplvm.evaluation.tables.leads import leads
from lpp_gplvm.evaluation.tables.summary import summary
from lpp_gplvm.evaluation.tables.targets import targets
from lpp_gplvm.evaluation.tables.typeset import escape_latex, to_html, to_latex
from lpp_gplvm.steps.planning.schema import Goal

NAMES = {"methods": {"ours": "Ours", "rival": "Rival"}, "datasets": {"oil": "Oil"}}


def tidy(measure, **methods):
    fixed = {"dataset": "oil", "setting": "", "variant": "", "k": 1}
    return pd.DataFrame(
        {**fixed, "method": method, "seed": seed, "measure": measure, "value": value}
        for method, values in methods.items()
        for seed, value in enumerate(values)
    ).assign(sampled=False, gaps_filled=False, at_step_limit=False)


def contrast(measure, ours, rival):
    spec = {"claim": "a", "method": "ours", "rival": "rival", "rival_variant": ""}
    scores = tidy(measure, ours=ours, rival=rival).sample(frac=1, random_state=0)
    return paired([scores], contrasts=[spec | {"measure": measure}], **NAMES).numbers.iloc[0]


def test_paired_intervals_agree_with_scipy_and_know_which_way_is_better():
    ours, rival = [0.51, 0.72, 0.93, 0.62], [0.5, 0.7, 0.9, 0.6]
    row = contrast("recall", ours, rival)
    assert (row.low, row.high) == pytest.approx(ttest_rel(ours, rival).confidence_interval())
    assert row.outcome == "better"
    assert contrast("seconds", ours, rival).outcome == "worse"
    assert contrast("recall", ours, rival[::-1]).outcome == "unclear"
    assert contrast("recall", [0.9], [0.1]).outcome == "unclear"


def test_a_claim_holds_only_if_every_comparison_does():
    assert verdict(["better", "better"]) == "holds"
    assert verdict(["better", "unclear"]) == "inconclusive"
    assert verdict(["better", "unclear", "worse"]) == "does not hold"


def test_targets_are_met_missed_or_not_run():
    goal = {"experiment": "e", "method": "ours", "measure": "recall", "margin": -0.01}
    goal |= {"at_least": ["rival", 0.95, "absent"], "above": ["rival"], "at_most": [], "below": []}
    goal |= {"datasets": [], "by": "median"}
    scores = tidy("recall", ours=[0.1, 0.89, 0.9], rival=[0.9] * 3)
    table = targets([scores], experiments=["e"], goals=[goal], development=[], **NAMES)
    assert table.shown["Result"].tolist() == [
        "met",
        "missed by 0.050",
        "not run",
        "missed by 0.000",
    ]


TWO_TABLES = pd.concat(
    [
        tidy("area", ours=[0.5, 0.5, 0.8], rival=[0.5] * 3),
        tidy("area", ours=[0.28] * 3, rival=[0.3] * 3).assign(dataset="other"),
    ]
)


@pytest.mark.parametrize(
    ("change", "results"),
    [
        ({"by": "median"}, ["missed", "missed"]),
        ({"by": "mean"}, ["met", "missed"]),
        ({"by": "mean", "datasets": ["oil"]}, ["met"]),
        ({"by": "pooled"}, ["met"]),
        ({"experiment": "absent"}, ["not run"]),
    ],
)
def test_a_goal_is_judged_on_each_data_set_or_on_all(change, results):
    goal = Goal(
        **{"experiment": "e", "method": "ours", "measure": "area", "above": "rival"} | change
    )
    goals = [goal.model_dump()]
    table = targets([TWO_TABLES], experiments=["e"], goals=goals, development=[], **NAMES)
    assert table.numbers["result"].tolist() == results


def test_leads_are_mean_differences_with_a_count_of_data_sets():
    options = {"against": "rival", "measures": ["area", "errors"], "development": []}
    table = leads(TWO_TABLES, methods=NAMES["methods"], **options)
    assert table.shown.to_numpy().tolist() == [["Ours", "+0.040 (1/2)"], ["Rival", "0.400"]]


def test_the_summary_marks_development_data_and_samples():
    scores = tidy("recall", ours=[0.1, 0.2, 0.6]).assign(
        sampled=True, at_step_limit=[False, True, False]
    )
    table = summary(scores, measures=["errors", "recall"], development=["oil"], axis=None, **NAMES)
    assert table.shown.to_numpy().tolist() == [["Oil †", "Ours", "3", "0.200 ± 0.265 * §"]]
    assert len(table.notes) == 4


def test_text_stays_text_in_latex_and_html():
    assert escape_latex("[5% of $x_1^2$ & \\input{a}]\n\n#") == (
        r"{[}5\% of \$x\_1\textasciicircum{}2\$ \& \textbackslash{}input\{a\}{]} \#"
    )
    text = "<b>\\bad"
    names = {"methods": {"ours": text}, "datasets": {"oil": text}}
    table = summary(
        tidy("recall", ours=[1]), measures=["recall"], development=[], axis=None, **names
    )
    assert "\\bad" not in to_latex(table, text)
    assert to_html(table, text).count("&lt;b&gt;\\bad") == 3


def test_agreement_allows_the_spread_over_seeds_and_no_more():
    reference = tidy("recall", ours=[0.70, 0.72, 0.74], rival=[0.5, 0.5, 0.5])

    def agrees(fresh):
        return agreement(fresh, reference, 3, 0.01).set_index("method")["agrees"].to_dict()

    close = tidy("recall", ours=[0.74, 0.76, 0.78], rival=[0.505] * 3)
    assert agrees(close) == {"ours": True, "rival": True}
    far = tidy("recall", ours=[0.65, 0.67, 0.68], rival=[0.52] * 3)
    assert agrees(far) == {"ours": False, "rival": False}
    assert agrees(tidy("recall", new=[0.7])) == {"new": False}
    assert agrees(tidy("continuity", ours=[0.7])) == {"ours": False}
