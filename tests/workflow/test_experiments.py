"""Every kind of experiment through the real workflow, at a small size, and its report."""

import html
import re

import pandas as pd
import pytest
import yaml

from lpp_gplvm.steps.planning import resources
from lpp_gplvm.steps.planning.configuration import load_settings, merge

SMALL = """
datasets: {digits: {train: 100, test: 60}}
methods:
  paper: {params: {max_iter: 10}}
  paper_control: {params: {max_iter: 10}}
  back_constrained: {params: {max_iter: 10, width: 1.0}}
claims:
  datasets: [digits]
  seed_multiple: 1
  plain: paper_control
  linear: pca
  extension: {control: paper_control}
experiments:
  own: {datasets: [digits], figures: [accuracy, convergence, recall], against: pca, page: lpp_gplvm}
  shapes: {datasets: [shape_square, shape_roll], methods: [pca, lpp_gplvm], train: 60}
  calibration: {datasets: [digits], test: 60}
  coverage: {datasets: [digits], methods: [lpp_gplvm], figures: [coverage, manifold]}
  imputation: {datasets: [digits]}
  novelty: {datasets: [digits], train: 100, sweep: {values: [0]}}
goals:
  - {experiment: imputation, measure: mae, below: column_means}
  - {experiment: own, measure: errors, below: 0}
suites:
  everything: [own, claims, shapes, calibration, coverage, imputation, novelty, targets, projection]
"""


@pytest.fixture(scope="module")
def done(shared_project):
    shared_project.config = merge(shared_project.config, yaml.safe_load(SMALL))
    shared_project.run("everything", "--report", "report.html", "--report-after-run")
    return shared_project


def test_the_report_opens_on_the_computed_verdicts(done):
    verdicts = pd.read_csv(done.output / "tables/claims/verdicts.csv")
    assert verdicts.groupby("model").size().tolist() == [13, 13]
    # One seed can show nothing.
    assert set(verdicts["verdict"]) == {"inconclusive"}
    report = (done.folder / "report.html").read_text()
    opening = html.unescape(re.search(r"var workflow_desc = (.*)", report)[1])
    assert opening.count("<td>inconclusive</td>") == 26
    assert "System Message" not in report and "interactive map" in report


def test_targets_are_judged_either_way(done):
    assert pd.read_csv(done.output / "tables/targets/targets.csv")["result"].tolist() == [
        "met",
        "missed",
    ]


def test_each_trial_scores_the_model_beside_its_rivals(done):
    imputed = done.scores("imputation").query("measure == 'mae'")
    assert imputed["method"].nunique() == 6
    assert set(imputed["variant"].dropna()) == {"gp_mean"}
    assert done.scores("novelty").set_index("method")["value"]["lpp_gplvm"] > 0.6
    assert done.scores("placement").query("measure == 'held_out_recall'")["value"].nunique() > 4
    covered = done.scores("coverage").query(r"measure.str.fullmatch('coverage_[0-9]+')")["value"]
    assert len(covered) == 5 and covered.is_monotonic_increasing
    assert set(done.scores("calibration")["variant"]) == {"decoded", "filled", "placed"}


def test_a_fit_made_together_with_others_is_the_fit_made_alone(done):
    assert (done.output / "logs/train/shapes_lpp_gplvm.log").exists()
    apart = {"output": "apart", "experiments": {"shapes": {"together": False}}}
    done.run("apart/tables/shapes/scores.csv", config=apart)
    pd.testing.assert_frame_equal(
        done.scores("shapes", done.folder / "apart"), done.scores("shapes")
    )


def test_requested_resources_cover_the_recorded_benchmarks(done, checkout):
    settings = load_settings(checkout / "config.yaml", done.config)
    recorded = list((done.output / "benchmarks/train/digits/seed0").glob("*.tsv"))
    assert len(recorded) == 5
    for path in recorded:
        need = resources.for_fit(settings.datasets["digits"], settings.methods[path.stem])
        assert pd.read_csv(path, sep="\t")["max_rss"].iloc[0] < need.mem_mb
