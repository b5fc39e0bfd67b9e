"""Every kind of experiment through the real workflow, at a small size, and its report."""

import html
import re

import pandas as pd
import pytest
import yaml

from lpp_gplvm.steps.planning.configuration import load_settings, merge
from lpp_gplvm.steps.planning.plan import Plan
from lpp_gplvm.steps.planning.tasks import Tasks

SMALL = """
datasets: {digits: {train: 100, test: 60}}
methods:
  paper: {params: {max_iter: 10}}
  gplvm_lpp: {params: {max_iter: 10}}
  back_constrained: {params: {max_iter: 10, width: 1.0}}
claims:
  {datasets: [digits], plain: gplvm_lpp, linear: pca, extension: {control: gplvm_lpp}}
experiments:
  own: {datasets: [digits], figures: [accuracy, convergence]}
  coverage: {datasets: [digits], methods: [lpp_gplvm], figures: [coverage, manifold]}
  imputation: {datasets: [digits]}
  novelty: {datasets: [digits], train: 100, sweep: {values: [0]}}
goals:
  - {experiment: imputation, measure: mae, below: column_means}
  - {experiment: own, measure: errors, below: 0}
suites: {everything: [own, claims, coverage, imputation, novelty, targets, projection]}
"""


@pytest.fixture(scope="module")
def done(shared_project):
    shared_project.config = merge(shared_project.config, yaml.safe_load(SMALL))
    shared_project.run("everything", "--report", "report.html", "--report-after-run")
    return shared_project


def test_the_report_opens_on_the_computed_verdicts(done):
    verdicts = pd.read_csv(done.output / "tables/claims/verdicts.csv")
    assert verdicts.groupby("model").size().tolist() == [5, 5]
    # One seed can show nothing.
    assert set(verdicts["verdict"]) == {"inconclusive"}
    report = (done.folder / "report.html").read_text()
    opening = html.unescape(re.search(r"var workflow_desc = (.*)", report)[1])
    assert opening.count("<td>inconclusive</td>") == 10
    assert "System Message" not in report


def test_targets_are_judged_either_way(done):
    assert pd.read_csv(done.output / "tables/targets/targets.csv")["result"].tolist() == [
        "met",
        "missed",
    ]


def test_each_trial_scores_the_model_beside_its_rivals(done):
    imputed = done.scores("imputation").query("measure == 'mae'")
    assert imputed["method"].nunique() == 5
    assert set(imputed["variant"].dropna()) == {"no_map", "gp_mean"}
    assert done.scores("novelty").set_index("method")["value"]["lpp_gplvm"] > 0.6
    assert done.scores("placement").query("measure == 'held_out_recall'")["value"].nunique() > 4
    covered = done.scores("coverage").query("measure.str.startswith('coverage')")["value"]
    assert len(covered) == 4 and covered.is_monotonic_increasing


def test_requested_resources_cover_the_recorded_benchmarks(done, checkout):
    tasks = Tasks(Plan(load_settings(checkout / "config.yaml", done.config)))
    folder = done.output / "benchmarks/train"
    recorded = list(folder.rglob("*.tsv"))
    assert len(recorded) == 6
    for path in recorded:
        need = tasks.train(str(path.parent.relative_to(folder)), path.stem).need
        assert pd.read_csv(path, sep="\t")["max_rss"].iloc[0] < need.mem_mb
