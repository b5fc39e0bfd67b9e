"""The code of docs/single-cell.md, as it stands there."""

import re
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from lpp_gplvm.cli.main import main

PAGE = (Path(__file__).parents[2] / "docs/single-cell.md").read_text("utf-8")


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    exec("".join(re.findall("```python\n(.*?)```", PAGE, re.DOTALL)), names := {})
    for line in re.findall("(?m)^lpp-gplvm (.*)", PAGE):
        assert main(line.split()) == 0

    adata, known, new = names["adata"], names["known"], names["new"]
    vote, axes = KNeighborsClassifier(10), ["map_1", "map_2"]
    ours, umap = (
        cross_val_score(vote, adata.obsm[key], adata.obs["bulk_labels"]).mean()
        for key in ("X_gplvm", "X_umap")
    )
    assert ours > umap - 0.04
    assert {"CD79A", "CD79B"} <= set(names["markers"].index)
    for fitted, placed in (
        (known.obsm["X_gplvm"], new.obsm["X_gplvm"]),
        (pd.read_csv("blood-map/embedding.csv")[axes], pd.read_csv("placed.csv")[axes]),
    ):
        assert (
            vote.fit(fitted, known.obs["bulk_labels"]).score(placed, new.obs["bulk_labels"]) > 0.7
        )
