import csv

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from lpp_gplvm.data.tables.reader import read_table
from lpp_gplvm.data.tables.scaling import ColumnScaling
from lpp_gplvm.data.tables.writer import write_csv


@pytest.fixture
def values():
    values = np.random.default_rng(0).normal(size=(30, 4)) * [1e-12, 1, 1e12, 0] + [0, 5, 0, 0.1]
    values[3, 1] = np.nan
    return values


def test_column_scaling_agrees_with_scikit_learn(values):
    scaling = ColumnScaling.fit(values, "columns")
    expected = StandardScaler().fit_transform(values)
    np.testing.assert_allclose(scaling.apply(values), expected, atol=1e-12)
    np.testing.assert_allclose(scaling.invert(expected), values)


def test_one_mistyped_cell_does_not_set_its_columns_scale(values):
    values[0, 1], values[:2, 3] = 9999, 0.2
    expected = StandardScaler().fit(np.where(values == 9999, np.nan, values))
    np.testing.assert_allclose(ColumnScaling.fit(values, "columns").scale, expected.scale_)


def test_global_scaling_keeps_the_columns_proportions(values):
    variances = np.nanvar(ColumnScaling.fit(values, "global").apply(values), axis=0)
    assert variances.mean() == pytest.approx(1)
    assert variances[2] / variances[1] == pytest.approx(
        values[:, 2].var() / np.nanvar(values[:, 1])
    )


def test_formulas_stay_text_and_read_back_unchanged(tmp_path):
    ids = ["=1+1", "+a", "-2+3", "@SUM(A1)", "-1", 'say "é", then\nstop']
    frame = pd.DataFrame({"=id": ids, "x": [-1.5, 2, 0, 4, 1, 3]})
    write_csv(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        first_cells = [row[0] for row in csv.reader(file)]
    assert first_cells == ["'=id", "'=1+1", "'+a", "'-2+3", "'@SUM(A1)", "-1", ids[-1]]
    assert frame["=id"].tolist() == ids
    assert read_table(tmp_path / "out.csv", id_column="=id").ids == ids
