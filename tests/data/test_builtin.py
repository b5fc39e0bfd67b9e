import gzip

import numpy as np
import pytest
from sklearn.decomposition import PCA

from lpp_gplvm.data.builtin import read_idx
from lpp_gplvm.data.sources import SOURCES
from lpp_gplvm.data.splits import make_split
from lpp_gplvm.evaluation.scores import leave_one_out

IDX = bytes([0, 0, 8, 2, 0, 0, 0, 2, 0, 0, 0, 3, 1, 2, 3, 4, 5, 255])


@pytest.mark.parametrize(
    ("source", "classes"),
    [("digits", 10), ("oil", 3), ("mnist", 10), ("fashion", 10), ("orl", 40), ("frey", 0)],
)
def test_sizes_are_those_that_planning_assumes(real_data, source, classes):
    dataset = real_data(source)
    assert dataset.values.shape == (SOURCES[source].rows, SOURCES[source].columns)
    assert len(set(dataset.labels) - {""}) == classes
    assert len(set(dataset.ids)) == len(dataset.values)


def test_pca_makes_the_published_162_errors_on_oil_flow(real_data):
    split = make_split(real_data("oil"), 0, published=True)
    embedding = PCA(2).fit_transform(split.given()[0])
    assert leave_one_out(embedding, split.labels[:1000], [1])[0].value == 162


def test_development_rows_of_mnist_cannot_be_drawn(real_data):
    assert {int(index) % 10 for index in real_data("mnist").ids} == set(range(7))


def test_idx_is_read_row_by_row(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(IDX))
    np.testing.assert_array_equal(read_idx(tmp_path / "a.gz"), [[1, 2, 3], [4, 5, 255]])


def test_a_cut_or_altered_idx_header_is_refused(tmp_path):
    damaged = [IDX[:length] for length in range(len(IDX))]
    damaged += [IDX[:place] + b"\xfe" + IDX[place + 1 :] for place in range(12)]
    for content in damaged:
        (tmp_path / "a.gz").write_bytes(gzip.compress(content))
        with pytest.raises(ValueError, match=r"a\.gz"):
            read_idx(tmp_path / "a.gz")
