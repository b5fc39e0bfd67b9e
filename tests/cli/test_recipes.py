"""What the model remembers of its table, and what `impute` leaves as it was."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import lpp_gplvm

QUICK = "--max-iter 10"


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(size=(30, 3)).round(2)
    return pd.DataFrame(values, [f"s{row}" for row in range(30)], list("abc")).rename_axis("name")


def cells(path, **dialect):
    return pd.read_csv(path, dtype=str, keep_default_na=False, header=None, **dialect)


def test_codes_and_transposition_are_remembered(command, run, frame):
    frame.iloc[:4, 0] = -1e30
    genes = frame.T.rename_axis("gene").assign(about="a protein")
    genes.to_csv("t.csv")
    assert "--missing -1e+30" in command("fit", "t.csv", "--out", "map", "--transpose")[2]
    run(f"fit t.csv --out map --transpose --missing -1e+30 {QUICK}")
    assert pd.read_csv("map/embedding.csv")["sample"].tolist() == frame.index.tolist()

    assert "filled 4 cell(s)" in run("impute map t.csv --out full.csv")
    before, after = cells("t.csv"), cells("full.csv")
    assert (before != after).equals(before == "-1e+30")
    assert after.iloc[1, 1:5].astype(float).abs().max() < 3

    frame.to_csv("rows.csv")
    run("transform map t.csv --out a.csv")
    run("transform map rows.csv --out b.csv --no-transpose")
    assert cells("a.csv")[1:].equals(cells("b.csv")[1:])


def test_a_model_that_says_nothing_of_codes_takes_every_number_for_data(run, frame):
    frame.iloc[:4, 0] = -999
    frame.to_csv("t.csv")
    recipe = {"features": list("abc"), "label": None, "id_column": "name"}
    recipe |= {"has_header": True, "column_count": 4, "scale": "columns"}
    lpp_gplvm.LPPGPLVM(max_iter=10).fit(frame).save("old.model", metadata={"table": recipe})
    assert "filled 0 cell(s)" in run("impute old.model t.csv --out a.csv")
    assert "filled 4 cell(s)" in run("impute old.model t.csv --out b.csv --missing -999")


def test_observed_cells_keep_their_digits_and_an_unmeasured_row_its_line(run, frame):
    table = frame.map("{:.3f}".format).assign(count=[str(row * 7 % 9) for row in range(30)])
    table = table.assign(serial=[str(10**17 + row**3) for row in range(30)], note="007")
    table.iloc[2, 0], table.iloc[5, :4] = "", "NA"
    table.to_csv("t.csv", header=["a", "b", "c", "count", "x", "x"])
    run(f"fit t.csv --out map --drop x {QUICK}")
    run("transform map t.csv --out placed.csv")
    for path in ("map/embedding.csv", "placed.csv"):
        places = pd.read_csv(path, index_col="name")
        assert places.index.equals(frame.index)
        assert places.index[places["map_1"].isna()].tolist() == ["s5"]

    run("impute map t.csv --out full.csv")
    assert np.argwhere(cells("t.csv") != cells("full.csv")).tolist() == [[3, 1]]
    Path("german.csv").write_text(Path("t.csv").read_text().replace(",", ";").replace(".", ","))
    run("impute map german.csv --out points.csv")
    assert cells("points.csv").equals(cells("full.csv"))

    frame.assign(serial=10**17 + np.arange(30) ** 3, count=5).to_parquet("t.parquet")
    run("impute map t.parquet --out typed.csv")
    typed = pd.read_csv("typed.csv", dtype=str)
    assert typed["serial"].tolist() == table["serial"].tolist() and set(typed["count"]) == {"5"}


def test_principal_components_share_a_scale_beside_other_columns(run, frame):
    scores = pd.DataFrame(PCA().fit_transform(frame * [9, 3, 1]), columns=["PC1", "PC2", "PC3"])
    scores.assign(depth=frame["a"].to_numpy() * 100 + 900).to_csv("t.csv", index=False)
    assert "are principal components" in run(f"fit t.csv --out map {QUICK}")
    expected = [*[np.sqrt(scores.var(ddof=0).mean())] * 3, frame["a"].std(ddof=0) * 100]
    np.testing.assert_allclose(lpp_gplvm.load("map/map.model").column_scales, expected)
