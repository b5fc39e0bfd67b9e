import gzip

import pytest

from lpp_gplvm.data.builtin import READERS
from lpp_gplvm.data.shapes import make_shape
from lpp_gplvm.data.sources import SHAPE_COLUMNS
from lpp_gplvm.data.splits import make_split
from lpp_gplvm.evaluation.layout import widest_gap


@pytest.mark.parametrize("name", [name for name in SHAPE_COLUMNS if name != "noise"])
def test_only_the_clusters_have_a_gap(name):
    values, places = make_shape(name, 1000)
    assert values.shape == (1000, SHAPE_COLUMNS[name]) and 0 <= places.min() < places.max() <= 1
    assert (widest_gap(values) > 0.5) == (name == "clusters")


def test_a_table_gives_its_distinct_rows_and_all_train_if_none_is_held_out(tmp_path):
    path = tmp_path / "sonar.csv.gz"
    path.write_bytes(gzip.compress(b'label,a,b\nred soil,3,4\n"x,y",1,2\nother,3,4\nz,0,1\n'))
    dataset = READERS["sonar"]({path.name: path})
    assert dataset.values.tolist() == [[3, 4], [1, 2], [0, 1]]
    assert dataset.labels.tolist() == ["red soil", "x,y", "z"]
    assert make_split(dataset, 0, test=0).n_train == 3
