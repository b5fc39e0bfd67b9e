"""Columns that are kept for colouring."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lpp_gplvm.data.tables.reader import read_table

TEXT = """id;a;b;age;site;kind
p;1,5;2,25;1.030,5;north;x
q;2,5;0,75;?;NA;y
r;;;7;east;x
s;0,5;1,25;-999;None;y
t;3,5;4,75;−0,25;south;x
"""
AGE, SITE = ["1030.5", "", "", "-0.25"], ["north", "", "None", "south"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "t.csv").write_text(TEXT, "utf-8")
    return tmp_path / "t.csv"


def test_colours_are_no_features_and_cover_the_measured_rows(path):
    table = read_table(path, colors=["AGE", "5"], missing=["-999"])
    assert table.features == ["a", "b"]
    assert table.colors == {"age": AGE, "site": SITE}
    assert list(table.set_aside) == ["kind"]
    assert "colours: 'age', 'site'" in table.describe()
    assert read_table(path, drop=["age"]).colors == {}


def test_a_colour_may_have_another_role(path):
    roles = {"label": "site", "id_column": "id", "batch": ["kind"], "features": ["a", "b"]}
    table = read_table(path, colors=["site", "id", "kind", "a"], **roles)
    assert table.features == ["a", "b"]
    assert table.colors == {
        "site": SITE,
        "id": list("pqst"),
        "kind": list("xyyx"),
        "a": ["1.5", "2.5", "0.5", "3.5"],
    }


def test_a_colour_shows_the_decimal_mark_where_no_feature_does(path):
    path.write_text("a;b;dose\n4;2;0,5\n1;7;1,25\n3;5;\n")
    assert read_table(path, label="dose", colors=["dose"]).colors == {"dose": ["0.5", "1.25", ""]}


def test_colours_of_a_transposed_table(path):
    path.write_text("gene,s1,s2,s3\ng1,1.5,2,7\ng2,3,1,2\ng3,4,4,1\ndose,0.5,,2\n")
    table = read_table(path, colors=["dose"], transpose=True)
    assert (table.features, table.colors) == (["g1", "g2", "g3"], {"dose": ["0.5", "", "2"]})


def test_colours_of_binary_files(tmp_path):
    dose, values = np.array([0.5, np.nan, 2]), np.array([[1.5, 2], [3, 1], [0, 4]])
    pd.DataFrame(values, columns=["a", "b"]).assign(dose=dose).to_parquet(tmp_path / "t.parquet")
    sparse.save_npz(tmp_path / "t.npz", sparse.csr_array(values))
    np.savez(tmp_path / "t.npz", **dict(np.load(tmp_path / "t.npz")), dose=dose)
    for name in ("t.parquet", "t.npz"):
        table = read_table(tmp_path / name, colors=["dose"])
        assert (table.colors, table.set_aside) == ({"dose": ["0.5", "", "2"]}, {})


def test_a_wrong_name_is_refused(path):
    with pytest.raises(ValueError, match="no column 'sight' for the --color option; did you mean"):
        read_table(path, colors=["sight"])
