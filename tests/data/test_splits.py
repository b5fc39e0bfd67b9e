from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from lpp_gplvm.data.dataset import Dataset
from lpp_gplvm.data.splits import Split, make_split


@pytest.fixture
def dataset():
    values = np.random.default_rng(0).normal(size=(60, 6)) * np.arange(1, 7)
    return Dataset(values, np.array(list("abc") * 20), np.arange(60).astype(str), "columns")


def test_the_seed_permutes_the_rows(dataset):
    split = make_split(dataset, 3, train=20, test=10)
    assert split.ids.astype(int).tolist() == np.random.default_rng(3).permutation(60)[:30].tolist()
    np.testing.assert_allclose(split.given()[0].std(axis=0), 1)


def test_a_small_table_keeps_a_fifth_held_out(dataset):
    assert [len(part) for part in make_split(dataset, 0).given()] == [48, 12]


@pytest.mark.parametrize("options", [{}, {"components": 3}, {"hide": 0.3}])
def test_neither_held_out_rows_nor_labels_reach_the_training_input(dataset, options):
    split = make_split(dataset, 0, train=30, **options)
    values = dataset.values.copy()
    values[split.ids[30:].astype(int)] += 100
    changed = replace(dataset, values=values, labels=dataset.labels[::-1])
    other = make_split(changed, 0, train=30, **options)
    np.testing.assert_array_equal(other.given()[0], split.given()[0])


def test_hidden_values_reach_neither_methods_nor_the_scaling(dataset):
    split = make_split(dataset, 0, train=50, hide=0.6)
    given = split.given()[0]
    assert 0.5 < np.isnan(given).mean() < 0.7
    assert not np.isnan(given).all(axis=1).any()
    assert not np.isnan(split.truth()[0]).any()
    np.testing.assert_allclose(np.nanmean(given, axis=0), 0, atol=1e-12)


def test_draws_by_class(dataset):
    even = make_split(dataset, 0, per_class=4)
    assert sorted(even.labels[: even.n_train]) == sorted("abc" * 4)
    assert len(set(even.ids)) == 60
    novel = make_split(dataset, 0, train=15, without="b")
    assert [set(part) for part in novel.parts(novel.labels)] == [set("ac"), set("abc")]
    assert len(set(novel.ids)) == len(novel.ids)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train": 61}, "61 rows, but there are only 60"),
        ({"per_class": 21}, "'a' has 20 rows"),
        ({"without": "z"}, "'z', which no row has"),
        ({"published": True}, "no published split"),
        ({"components": 7}, "6 at most"),
    ],
)
def test_an_impossible_draw_names_its_cause(dataset, options, message):
    with pytest.raises(ValueError, match=message):
        make_split(dataset, 0, **options)


def test_a_split_survives_saving(dataset, tmp_path):
    split = make_split(dataset, 0, hide=0.2)
    split.save(tmp_path / "split.npz")
    np.testing.assert_equal(vars(Split.load(tmp_path / "split.npz")), vars(split))


def test_wide_sparse_rows_get_the_components_of_their_training_rows():
    random = np.random.default_rng(0)
    counts = random.poisson(np.exp(random.normal(-1, 1, (4, 150)))[np.arange(120) % 4])
    names = np.arange(120).astype(str)
    split = make_split(Dataset(sparse.csr_array(counts, dtype=float), names, names), 0, train=90)
    assert split.values.shape == (120, 50)
    dense = counts[split.ids.astype(int)]
    wanted = PCA(3, svd_solver="full").fit(dense[:90]).transform(dense)
    found = split.values[:, :3] * np.linalg.norm(wanted) / np.linalg.norm(split.values[:, :3])
    np.testing.assert_allclose(np.abs(found), np.abs(wanted), atol=1e-6)
