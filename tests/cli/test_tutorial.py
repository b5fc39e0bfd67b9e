"""The commands of docs/your-data.md, as they stand there."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

PAGE = (Path(__file__).parents[2] / "docs/your-data.md").read_text("utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_tutorial(tmp_path):
    *tutorial, comparison = blocks("sh")
    (tmp_path / "mine.yaml").write_text(blocks("yaml")[0])
    # The workflow's own tests carry out a comparison; here its plan is enough.
    script = "".join([*tutorial, f"{comparison.strip()} --dry-run"])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(blocks("text")[0].splitlines()) <= set(done.stdout.splitlines())
    assert "wine.csv" in (done.stdout + done.stderr).split("filled-std.csv")[-1]

    held_out = load_wine(as_frame=True).frame[::10]
    axes = ["map_1", "map_2"]
    embedding = pd.read_csv(tmp_path / "wine-map/embedding.csv")
    placed = pd.read_csv(tmp_path / "placed.csv")
    assert placed["bottle"].tolist() == [f"B{row:03}" for row in held_out.index]
    classifier = KNeighborsClassifier().fit(embedding[axes], embedding["cultivar"])
    assert classifier.score(placed[axes], held_out["target"]) >= 0.85

    gaps = pd.read_csv(tmp_path / "new.csv")["alcohol"].isna().to_numpy()
    truth = held_out["alcohol"].to_numpy()[gaps]
    filled = pd.read_csv(tmp_path / "filled.csv")["alcohol"][gaps]
    column_mean = pd.read_csv(tmp_path / "wine.csv")["alcohol"].mean()
    assert np.abs(filled - truth).mean() < np.abs(column_mean - truth).mean()
