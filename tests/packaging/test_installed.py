"""The package as users get it: installed outside the checkout, and run in an empty folder."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_iris

ROOT = Path(__file__).parents[2]
SMALL_DEMO = Path(__file__).with_name("small_demo.yaml")
PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--quiet", "--no-index", "--no-deps"]


def run(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_under(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in ("src", "workflow"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (
        "pyproject.toml",
        "README.md",
        "LICENSE",
        "Snakefile",
        "config.yaml",
        ".gitignore",
    ):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def installed(tmp_path_factory, source):
    """A new environment with the wheel in it. It borrows only the dependencies from this one."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=source)
    venv.create(folder, symlinks=True)
    run(*PIP, "--python", folder / "bin/python", "install", *OFFLINE, *folder.glob("*.whl"))
    (site,) = folder.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = run(folder / "bin/python", "-c", "import lpp_gplvm; print(lpp_gplvm.__path__[0])")
    assert where.strip() == str(site / "lpp_gplvm")
    return folder / "bin", site / "lpp_gplvm"


def test_fit_and_demo(installed, tmp_path):
    command = installed[0] / "lpp-gplvm"
    folder = tmp_path / "it's my folder"
    folder.mkdir()
    load_iris(as_frame=True).frame.to_csv(folder / "iris.csv")
    run(command, "fit", "iris.csv", "--label", "target", "--out", "map", cwd=folder)
    assert len(pd.read_csv(folder / "map/embedding.csv")) == 150

    run(command, "run", "demo", "--cores", "1", "--configfile", SMALL_DEMO, cwd=folder)
    assert pd.read_csv(folder / "results/tables/demo/scores.csv")["method"].nunique() >= 2
    assert (folder / "results/pages/demo/digits/map.html").exists()


def test_another_workflow_uses_ours_as_a_module(installed, tmp_path):
    manual = (ROOT / "docs/configuration.md").read_text("utf-8")
    (tmp_path / "Snakefile").write_text(manual.split("```python\n")[-1].split("```")[0])
    snakemake = (installed[0] / "python", "-m", "snakemake", "--cores", "1")
    plan = run(*snakemake, "maps_demo", "--dry-run", cwd=tmp_path)
    assert "maps/runs/" in plan and "/seed0/" in plan and "/seed1/" not in plan
    table = "maps/tables/regression/points.csv"
    run(*snakemake, table, cwd=tmp_path)
    assert len(pd.read_csv(tmp_path / table)) == 10


def test_a_git_url_installs_the_same_files_as_the_wheel(source, installed, tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not on the PATH")
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Test"]):
        run("git", *identity, *arguments, cwd=source)
    url = f"git+{source.as_uri()}"
    run(*PIP, "install", *OFFLINE, "--no-build-isolation", "--target", tmp_path, url)
    assert files_under(tmp_path / "lpp_gplvm") == files_under(installed[1])
    assert (tmp_path / "bin/lpp-gplvm").exists()
