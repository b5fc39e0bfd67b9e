import json
import subprocess
import sys

import pytest
import yaml

from lpp_gplvm.steps.planning.code import PACKAGE, source_files
from lpp_gplvm.steps.planning.configuration import load_settings
from lpp_gplvm.steps.planning.plan import Plan
from lpp_gplvm.steps.planning.tasks import Tasks


@pytest.fixture
def plan(checkout):
    return lambda text="{}": Plan(load_settings(checkout / "config.yaml", yaml.safe_load(text)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: {oil: {trian: 5}}", "datasets.oil: the key 'trian' .* 'train'"),
        ("experiments: {demo: {methods: [pac]}}", "experiments.demo: method 'pac' .* 'pca'"),
        ("experiments: {demo: {measures: [recal]}}", "measure 'recal'"),
        ("experiments: {demo: {figures: [sweep]}}", "needs a `sweep`"),
        ("experiments: {novelty: {methods: [pca]}}", "'pca' must be one of this library's"),
        ("experiments: {train: {datasets: oil, methods: pca}}", "'train' is reserved"),
        ("experiments: {few_digits: {sweep: {values: [many]}}}", "sweep of train"),
        ("datasets: {my wine: {file: a.csv}}", "'my wine' names files"),
        ("datasets: {wine: {label: kind}}", "either `file` or `source`"),
        ("datasets: {oil: {label: kind}}", "`label` applies only to a `file`"),
        ("seeds: [1, 1]", "seeds: an entry is listed twice"),
        ("output: 'a{b}'", "braces"),
    ],
)
def test_mistakes_are_named(plan, text, message):
    with pytest.raises(ValueError, match=message):
        plan(text)


def test_numbers_that_yaml_reads_as_text_are_numbers(plan):
    method = plan("methods: {paper: {params: {prior_weight: 1e-3}}}").settings.methods["paper"]
    assert (method.params["prior_weight"], method.params["prior"]) == (0.001, "ratio")


def test_no_fit_is_planned_twice(plan):
    tasks = Tasks(plan())
    fits = tasks.plan.fits.values()
    assert len({(it.draw.name, tasks.train(it.draw.name, it.name).order()) for it in fits}) == len(
        fits
    )
    assert len(fits) < sum(map(len, tasks.plan.runs.values())) - 100


def test_the_default_target_needs_no_peer_and_one_thread(plan):
    planned = plan()
    methods = [run.fit.method for name in ("comparison", "claims") for run in planned.runs[name]]
    assert {(it.estimator.split(".")[0], it.threads) for it in methods} == {
        ("sklearn", 1),
        ("lpp_gplvm", 1),
    }


def test_resources_follow_size_method_and_attempt(plan):
    tasks = Tasks(plan("experiments: {scaling: {methods: [lpp_gplvm, back_constrained]}}"))

    def need(rows, method):
        return tasks.train(f"fashion+components-50+train-{rows}/seed0", method).need

    small, large = need(6000, "lpp_gplvm"), need(60000, "lpp_gplvm")
    assert small.mem_mb < large.mem_mb < 10 * small.mem_mb < need(60000, "back_constrained").mem_mb
    assert small.minutes < large.minutes and not large.is_short
    assert large.at(2) == {name: 2 * amount for name, amount in large.at(1).items()}


def test_figures_of_a_data_sets_images_cannot_enter_the_reference(plan):
    assert not [name for name in plan().reference_files() if "manifold-" in name or ".npz" in name]
    with pytest.raises(ValueError, match="not on offer"):
        plan("reference: {figures: [manifold/manifold-frey]}").reference_files()


def test_every_product_has_a_caption(plan, checkout):
    captions = yaml.safe_load((checkout / "workflow/report/captions.yaml").read_bytes())
    assert {product.caption for product in plan().products.values()} == set(captions)


def loaded_by(*modules):
    code = f"import json, sys, {', '.join(modules)}\n"
    code += "print(json.dumps({k: getattr(m, '__file__', '') for k, m in sys.modules.items()}))"
    return json.loads(subprocess.check_output([sys.executable, "-c", code]))


def test_the_code_hash_covers_all_that_training_imports():
    modules = ("lpp_gplvm.steps.train", "lpp_gplvm.models.lpp_gplvm")
    loaded = {path for name, path in loaded_by(*modules).items() if name.startswith("lpp_gplvm")}
    hashed = set(map(str, source_files("lpp_gplvm.steps.train", "lpp_gplvm.LPPGPLVM")))
    assert {path for path in loaded - hashed if not path.endswith("__init__.py")} == set()
    assert not [path for path in hashed if path.startswith(str(PACKAGE / "plots"))]


def test_planning_loads_nothing_heavy():
    assert not {"numpy", "pandas", "sklearn"} & set(loaded_by("lpp_gplvm.steps.planning.tasks"))
