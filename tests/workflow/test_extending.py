"""The manual's recipes for an estimator and a rule of one's own."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits


def recipe(checkout, start):
    manual = (checkout / "docs/configuration.md").read_text("utf-8")
    blocks = [block.split("```")[0] for block in manual.split("```python\n")[1:]]
    return next(block for block in blocks if block.startswith(start))


def test_a_local_estimator_is_found_and_reruns_when_edited(project, checkout):
    project.config["methods"]["mine"] = {"estimator": "mine.Mine", "params": {"n_components": 2}}
    code, target = recipe(checkout, "# mine.py"), "runs/wine/seed3/mine/map.npz"
    maps = []
    for text in (code, code.replace("return X[", "return -X[")):
        (project.folder / "mine.py").write_text(text)
        project.run(f"{project.output.name}/{target}")
        maps.append(np.load(project.output / target)["embedding"])
    assert maps[0].any() and (maps[1] == -maps[0]).all()


def test_a_rule_of_ones_own_reads_the_documented_path(checkout, tmp_path):
    shutil.copytree(checkout / "workflow", tmp_path / "workflow")
    shutil.copy(checkout / "config.yaml", tmp_path)
    rule = recipe(checkout, "rule coordinates")
    (tmp_path / "Snakefile").write_text(f"{(checkout / 'Snakefile').read_text()}\n\n{rule}")
    (tmp_path / "coordinates.py").write_text(recipe(checkout, "# coordinates.py"))
    target = "results/coordinates/digits-pca-seed11.csv"
    subprocess.run([sys.executable, "-m", "snakemake", target, "-c1"], cwd=tmp_path, check=True)
    table = pd.read_csv(tmp_path / target)
    assert len(table) == 1000 and (table["label"] == load_digits().target[table["id"]]).all()
