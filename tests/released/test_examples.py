"""The examples in the manual of commit dd46812 still run. `examples/` holds them unchanged.

Workflow commands are planned and not carried out, which `tests/workflow` does. Left out are the
commands that run the tests or the benchmarks, and the one that needs conda.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from lpp_gplvm import GPLVM, GPRegression
from lpp_gplvm.cli.arguments import build_parser
from lpp_gplvm.gp.kernels import Kernel, Linear

EXAMPLES = Path(__file__).parent / "examples"
# The targets that the manual's table of experiments names.
TARGETS = """figures redraw check reference everything comparison claims regression projection peers
peers_denoised published few_faces few_digits dimension prior_weight neighbors ablation manifold
coverage imputation missing novelty targets scaling"""


def blocks(page, language):
    text = (EXAMPLES / f"{page}.md").read_text("utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def shell(tmp_path):
    """Runs a script in an empty folder, where `./run` plans the workflow, and gives its output."""
    (tmp_path / "run").write_text('#!/bin/sh\nexec lpp-gplvm run "$@" --dry-run\n')
    (tmp_path / "run").chmod(0o755)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(script):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-3000:]
        return done.stdout

    return run


def test_the_front_pages_python():
    rows = load_iris().data
    names = {"Y": np.where(np.eye(140, 4), np.nan, rows[10:]), "new_rows": rows[:10]}
    exec(blocks("front-page", "python")[0], names)
    assert np.abs(names["rows"] - rows[:10]).mean() < 0.2
    assert (names["deviations"] > 0).all()


def test_the_front_pages_commands(shell, tmp_path):
    iris = load_iris(as_frame=True).frame.rename(columns={"target": "species"})
    iris.to_csv(tmp_path / "table.csv", index=False)
    workflow, fit = blocks("front-page", "sh")
    demo, reproduction, _ = workflow.splitlines()
    assert "results/figures/demo/" in shell(demo)
    assert "results/tables/comparison/" in shell(reproduction)
    shell(fit)
    assert (tmp_path / "map/map.html").stat().st_size


def test_the_api_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in blocks("api", "python"):
        exec(example, names)
    assert names["places"].shape == names["errors"].shape == (50, 2)
    assert np.isfinite(names["filled"]).all()
    np.testing.assert_array_equal(names["same"].embedding_, names["model"].embedding_)
    np.testing.assert_allclose(names["mean"], names["t"], atol=0.1)


@dataclass(frozen=True)
class DotProduct(Kernel):
    """A kernel of one's own, with just the four methods that the API page asks for."""

    variance: float = 1.0

    def cross(self, X, Z):
        return self.variance * X @ Z.T

    def diag(self, X):
        return self.variance * np.sum(X**2, axis=1)

    def cross_gradients(self, X, Z, G):
        in_log_variance = np.sum(G * self.cross(X, Z))
        return {"variance": in_log_variance}, self.variance * G @ Z, self.variance * G.T @ X

    def diag_gradients(self, X, g):
        return {"variance": g @ self.diag(X)}, 2 * self.variance * g[:, None] * X


def test_a_kernel_of_ones_own():
    Y = load_iris().data[::3]
    own, ours = (GPLVM(kernel=it, max_iter=5).fit(Y) for it in (DotProduct(), Linear()))
    assert own.log_likelihood_ == pytest.approx(ours.log_likelihood_, rel=1e-3)
    X = Y[:, :2] - Y[:, :2].mean(axis=0)
    assert GPRegression(DotProduct()).fit(X, X @ [2.0, -1.0]).score(X, X @ [2.0, -1.0]) > 0.999


def test_the_tutorial(shell, tmp_path):
    *tutorial, comparison = blocks("your-data", "sh")
    assert set(blocks("your-data", "text")[0].splitlines()) <= set(
        shell("".join(tutorial)).splitlines()
    )
    written = {path.name for path in (tmp_path / "wine-map").iterdir()}
    assert {"map.model", "embedding.csv", "scores.csv", "map.png", "map.pdf", "map.html"} <= written
    columns = ["bottle", "cultivar", "map_1", "map_2"]
    assert list(pd.read_csv(tmp_path / "wine-map/embedding.csv")) == columns
    scores = pd.read_csv(tmp_path / "wine-map/scores.csv")
    assert {"recall", "trustworthiness", "continuity", "errors", "accuracy"} <= {*scores["measure"]}
    new = pd.read_csv(tmp_path / "new.csv")
    assert pd.read_csv(tmp_path / "placed.csv")["bottle"].equals(new["bottle"])
    assert pd.read_csv(tmp_path / "filled.csv")["alcohol"].notna().all()
    assert (pd.read_csv(tmp_path / "filled-std.csv")["alcohol"] > 0).equals(new["alcohol"].isna())

    (tmp_path / "mine.yaml").write_text(blocks("your-data", "yaml")[0])
    assert "results/tables/comparison/summary.html" in shell(f"{comparison.strip()} --dry-run")


@pytest.mark.parametrize(
    "options",
    [
        "--label a --id 1 --drop b c --scale columns --header --decimal , --encoding cp1252",
        "--features a b --scale global --image-shape 28x28 --no-header --sheet one --overwrite",
        "--dimensions 3 --seed 1 --max-iter 5",
    ],
)
def test_the_tutorials_options_are_still_known(options):
    assert build_parser().parse_args(f"fit t.csv --out map {options}".split()).command == "fit"


@pytest.mark.parametrize(
    ("number", "target", "planned"),
    [(0, "comparison", "/wine/"), (1, "comparison", "/isomap/"), (2, "steps", "figures/steps/")],
)
def test_the_configurations(shell, tmp_path, number, target, planned):
    wine = load_wine(as_frame=True).frame.rename(columns={"target": "cultivar"})
    wine.to_csv(tmp_path / "wine.csv", index=False)
    (tmp_path / "mine.yaml").write_text(blocks("configuration", "yaml")[number])
    command = blocks("configuration", "sh")[0].splitlines()[0]
    assert planned in shell(command.replace("comparison", target))


def test_settings_on_the_command_line(shell):
    said = shell(blocks("configuration", "sh")[0].splitlines()[1])
    assert "trial/tables/demo/" in said and "/seed7/" in said and "/seed0/" not in said


def test_the_workflow_as_a_module(shell, tmp_path):
    (tmp_path / "Snakefile").write_text(blocks("configuration", "python")[0])
    assert "maps/tables/demo/" in shell("snakemake maps_demo --dry-run")


def test_every_target_is_still_a_rule(shell):
    assert set(TARGETS.split()) <= set(shell("./run --list-target-rules").split())


def test_the_cluster_commands(shell):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    demo, _, sweep, _ = blocks("cluster", "sh")
    assert "results/figures/demo/" in shell(demo)
    assert "/seed75/" in shell(sweep)
