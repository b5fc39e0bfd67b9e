import errno
import os
import re
import socket
import subprocess
import sys

import pytest
import yaml

from lpp_gplvm.steps.planning import lock, resources, targets
from lpp_gplvm.steps.planning.configuration import load_settings
from lpp_gplvm.steps.planning.contrasts import CLAIM_TITLES
from lpp_gplvm.steps.planning.fits import Fits


@pytest.fixture
def plan(checkout):
    return lambda text="{}": Fits(load_settings(checkout / "config.yaml", yaml.safe_load(text)))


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
        ("experiments: {demo: {against: tsne}}", "against: the experiment's method 'tsne'"),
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
    planned = plan()
    fits = {run.fit for runs in planned.runs.values() for run in runs}
    definitions = {
        (planned.datasets[dataset].model_dump_json(), seed, repr(planned.methods[method]))
        for dataset, seed, method in fits
    }
    assert len(definitions) == len(fits) < sum(map(len, planned.runs.values())) - 100
    batched = [fit for _, batch in planned.batches() for fit in batch]
    assert len(batched) == len(set(batched)) > 100
    assert not set(batched) & {run.fit for run in planned.runs["comparison"]}


def test_a_control_differs_from_its_model_only_in_the_priors_weight(plan):
    settings = plan().settings
    for pair in (settings.claims.reconstruction, settings.claims.extension):
        model, control = (settings.methods[name] for name in (pair.method, pair.control))
        assert control.estimator == model.estimator
        assert control.params == model.params | {"prior_weight": 0}


def test_the_claims_get_more_seeds(plan):
    assert {run.fit.seed for run in plan("seeds: [7, 2]").runs["claims"]} == {7, 2, 8, 9}


def test_the_default_target_needs_no_peer_and_one_thread(plan):
    planned = plan()
    methods = [
        planned.methods[run.fit.method]
        for name in ("comparison", "claims")
        for run in planned.runs[name]
    ]
    assert {(it.estimator.split(".")[0], it.threads) for it in methods} == {
        ("sklearn", 1),
        ("lpp_gplvm", 1),
    }


def test_resources_follow_size_method_and_attempt(plan):
    planned = plan()

    def request(rows, method):
        dataset = planned.datasets["fashion"].model_copy(update={"train": rows})
        return resources.for_fit(dataset, planned.methods[method])

    small, large = request(6000, "lpp_gplvm"), request(60000, "lpp_gplvm")
    assert (
        small.mem_mb < large.mem_mb < 10 * small.mem_mb < request(60000, "back_constrained").mem_mb
    )
    assert small.minutes < large.minutes and not large.is_short
    assert large.on_attempt(2) == {name: 2 * amount for name, amount in large.on_attempt(1).items()}


def test_figures_of_a_data_sets_images_cannot_enter_the_reference(plan):
    with pytest.raises(ValueError, match="not on offer"):
        targets.headlines(plan("reference: {figures: [manifold/manifold-frey]}"))


def test_every_result_has_a_caption(plan, checkout):
    paths = [path.split("/") for path in targets.files(plan(), ["everything", "scaling"])]
    kinds = {it[1] if it[1] in CLAIM_TITLES else re.split("[-.]", it[-1])[0] for it in paths}
    captions = (checkout / "workflow/report/caption.rst").read_text()
    assert kinds == set(re.findall(r'kind == "(\w+)"', captions))


def test_planning_loads_nothing_heavy():
    modules = ", ".join(f"lpp_gplvm.steps.planning.{it}" for it in ("targets", "code", "resources"))
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    )
    assert not {b"numpy", b"pandas", b"sklearn"} & set(loaded.split())


def test_a_folder_without_flock_is_still_held_until_its_owner_ends(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", unsupported)
    ended = subprocess.Popen(["true"])
    ended.wait()
    (tmp_path / ".owner").symlink_to(f"{socket.gethostname()}:{ended.pid}")
    lock.lock_folder(tmp_path)
    with pytest.raises(ValueError, match=rf"Another run \(.*:{os.getpid()}\)"):
        lock.lock_folder(tmp_path)
    (tmp_path / ".owner").unlink()
    (tmp_path / ".owner").symlink_to(f"elsewhere:{ended.pid}")
    with pytest.raises(ValueError, match="If it was killed, delete"):
        lock.lock_folder(tmp_path)
