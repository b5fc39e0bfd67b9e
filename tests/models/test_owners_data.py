"""Sparse rows, counts, other metrics and batches."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph

from lpp_gplvm import GPLVM, LPPGPLVM, load
from lpp_gplvm.locality.neighbors import NeighborIndex, nearest_neighbors
from lpp_gplvm.models.covariates import Effects
from lpp_gplvm.models.reduction import Reduction

SCIPY_NAMES = {"cosine": "cosine", "correlation": "correlation", "manhattan": "cityblock"}


def fitted(Y, covariates=None, **settings):
    return LPPGPLVM(random_state=0, verbose=False, **settings).fit(Y, covariates=covariates)


def sharing(X, labels, k=15):
    return np.mean(labels[nearest_neighbors(X, k).indices] == labels[:, None])


def nearest_labels(model, places, labels):
    return labels[nearest_neighbors(model.embedding_, 1, places).indices[:, 0]]


def counts(n, genes, per_cell):
    random, kinds = np.random.default_rng(0), np.arange(n) % 4
    profiles = random.dirichlet(np.full(genes, 0.2), 4)
    cells = np.repeat(np.arange(n), random.integers(per_cell // 2, 2 * per_cell, n))
    found = np.empty(len(cells), int)
    for kind, profile in enumerate(profiles):
        found[kinds[cells] == kind] = random.choice(genes, np.sum(kinds[cells] == kind), p=profile)
    return sparse.csr_array((np.ones(len(cells)), (cells, found)), shape=(n, genes)), kinds


def test_wide_sparse_rows_are_never_made_dense(tmp_path):
    Y, kinds = counts(1100, 60_000, 600)
    fitted(Y[:100], counts=True).transform(Y[100:103], return_std=True)  # Compiles.
    tracemalloc.start()
    model = fitted(Y[100:], counts=True)
    places = model.transform(Y[:100])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * 8 * 1000 * 60_000
    assert (nearest_labels(model, places, kinds[100:]) == kinds[:100]).mean() > 0.95
    np.testing.assert_array_equal(model.transform(Y[100:110]), model.embedding_[:10])
    model.save(tmp_path / "m")
    np.testing.assert_equal(
        load(tmp_path / "m").inverse_transform(places[:2], True),
        model.inverse_transform(places[:2], True),
    )


def test_the_reduction_is_pca():
    Y = counts(300, 200, 200)[0]
    ours, theirs = Reduction.of(Y, np.ones(200), 3), PCA(3).fit(Y.toarray())
    wanted = theirs.inverse_transform(theirs.transform(Y.toarray()))
    np.testing.assert_allclose(ours.rows(ours.scores(Y)), wanted, atol=1e-3)
    np.testing.assert_allclose(ours.left, (Y.toarray() - wanted).var(axis=0), atol=1e-3)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, np.asarray])
def test_counts_are_normalised_as_in_training_and_decode_in_those_units(form):
    Y, kinds = counts(300, 150, 400)
    Y = Y.toarray()
    logs = np.log1p(Y / Y.sum(axis=1, keepdims=True) * np.median(Y[50:].sum(axis=1)))
    model = fitted(form(Y[50:]), counts=True)
    places = model.transform(form(Y[:50]))
    np.testing.assert_allclose(model.transform(8 * Y[:50]), places, atol=1e-6)
    mean, std = model.inverse_transform(places, return_std=True)
    assert mean.min() >= 0
    assert np.abs(mean[kinds[:50] == 0].mean(0) - logs[kinds == 0].mean(0)).mean() < 0.05
    assert 0.85 < np.mean(np.abs(mean - logs[:50]) < 1.645 * std) < 0.97
    with pytest.raises(ValueError, match="needs raw counts"):
        model.transform(-Y[:1])


def test_a_model_of_sparse_rows_fills_dense_ones():
    Y = counts(300, 150, 400)[0]
    truth, gaps = Y[:40].toarray(), np.random.default_rng(0).random((40, 150)) < 0.2
    filled, std = fitted(Y[40:]).impute(np.where(gaps, np.nan, truth), return_std=True)
    np.testing.assert_array_equal(filled[~gaps], truth[~gaps])
    assert np.abs(filled - truth)[gaps].mean() < 0.7 * np.abs(truth.mean(0) - truth)[gaps].mean()
    assert not std[~gaps].any()


def test_an_anndata_stands_for_its_matrix(sheet):
    model = GPLVM(max_iter=2).fit(SimpleNamespace(X=sheet[0][:30], obsm={}))
    np.testing.assert_array_equal(model.transform(sheet[0][:30]), model.embedding_)


@pytest.mark.parametrize("columns", [3, 12])
@pytest.mark.parametrize("metric", SCIPY_NAMES)
def test_neighbours_are_scipys_in_the_fit_and_after_saving(metric, columns, tmp_path):
    Y = np.random.default_rng(0).gamma(2.0, size=(130, columns)) + 1
    fitted(Y[30:], metric=metric, max_iter=5).save(tmp_path / "m")
    model = load(tmp_path / "m")
    found = model.atlas_.index.query(model.atlas_.searched(model.scaling_.varying(Y[:30])), 5)
    wanted = cdist(Y[:30], Y[30:], SCIPY_NAMES[metric]).argsort()[:, :5]
    np.testing.assert_array_equal(found.indices, wanted)


def test_manhattan_search_in_cells_finds_nearly_all_neighbours(monkeypatch):
    monkeypatch.setattr("lpp_gplvm.locality.neighbors.EXACT_UP_TO", 100)
    Y = np.random.default_rng(0).normal(size=(2000, 6))
    found = NeighborIndex.build(Y, manhattan=True).query(Y[:100], 5).indices
    assert np.mean(found == cdist(Y[:100], Y, "cityblock").argsort()[:, :5]) > 0.97


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_angles_survive_the_reduction_of_sparse_rows(metric):
    random = np.random.default_rng(0)
    Y = random.random((80, 6)) @ sparse.random_array((6, 120), density=0.3, rng=random)
    index = fitted(sparse.csr_array(Y), metric=metric, max_iter=2).atlas_.index
    np.testing.assert_array_equal(index.neighbors(3).indices, cdist(Y, Y, metric).argsort()[:, 1:4])


def rays():
    """Three directions, at lengths that differ far more."""
    random, labels = np.random.default_rng(0), np.arange(360) % 3
    directions = (
        1 + 0.3 * random.normal(size=(3, 10))[labels] + 0.03 * random.normal(size=(360, 10))
    )
    return directions * np.exp(2 * random.normal(size=(360, 1))), labels


@pytest.mark.filterwarnings("ignore:.*further out than the rest")
@pytest.mark.parametrize("by_graph", [False, True])
def test_new_rows_use_the_metric_of_the_fit_or_of_its_graph(by_graph):
    Y, labels = rays()
    graph = kneighbors_graph(Y[60:], 10, metric="cosine")
    model = fitted(Y[60:], **({"graph": graph} if by_graph else {"metric": "cosine"}))
    assert model.metric_ == "cosine"
    places = model.transform(Y[:60])
    assert (nearest_labels(model, places, labels[60:]) == labels[:60]).all()
    np.testing.assert_allclose(model.transform(1e4 * Y[:60]), places, atol=0.2)


def test_a_graph_that_no_metric_explains_is_not_passed_over_in_silence(sheet):
    other = np.random.default_rng(0).normal(size=(100, 2))
    model = fitted(sheet[0][:100], graph=kneighbors_graph(other, 5), max_iter=5)
    with pytest.warns(UserWarning, match="explains only"):
        model.transform(sheet[1][:3])


def batches(shares, size=6.0, seed=0):
    """Rows, their kinds, their batches and the batches' shifts, for each batch's share of kinds."""
    random = np.random.default_rng(seed)
    kinds = np.concatenate([random.choice(len(share), 400, p=share) for share in shares])
    batch = np.repeat(np.arange(len(shares)), 400)
    shifts = size / np.sqrt(30) * random.normal(size=(len(shares), 30))
    Y = 1.2 * random.normal(size=(len(shares[0]), 30))[kinds] + random.normal(size=(len(kinds), 30))
    return Y + shifts[batch], kinds, batch, shifts


@pytest.mark.parametrize("size", [6.0, 60.0])
def test_equal_batches_mix_and_keep_their_kinds(size):
    Y, kinds, batch, _ = batches([[0.25] * 4] * 2, size)
    assert sharing(Y, batch) > 0.97
    X = fitted(Y, batch).embedding_
    assert sharing(X, batch) < 0.56
    assert sharing(X, kinds) > 0.98


@pytest.mark.parametrize(
    "shares",
    [
        [[0.85, 0.15], [0.15, 0.85]],
        [[0.5, 0.5, 0.0], [0.4, 0.0, 0.6]],
        [[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.2, 0.1, 0.7], [0.5, 0.5, 0.0]],
    ],
)
def test_unequal_shares_of_the_kinds_are_not_mistaken_for_a_batch_effect(shares):
    Y, kinds, batch, shifts = batches(shares)
    model = fitted(Y, batch)
    assert sharing(model.embedding_, kinds) > 0.98
    shared = model.embedding_[kinds == 0]
    first, last = (
        model.inverse_transform(shared, covariates=b).mean(axis=0) for b in (0, len(shares) - 1)
    )
    wanted = shifts[-1] - shifts[0]
    assert np.linalg.norm(last - first - wanted) < 0.2 * np.linalg.norm(wanted)


def test_an_effect_that_differs_between_kinds_is_removed_and_decoded():
    Y, kinds, batch, _ = batches([[0.25] * 4] * 2)
    extra = 0.5 * np.random.default_rng(5).normal(size=(4, 30))
    Y += batch[:, None] * extra[kinds]
    model = fitted(Y, batch)
    assert sharing(model.embedding_, batch) < 0.56
    assert sharing(model.embedding_, kinds) > 0.98
    places = model.embedding_[kinds == 1]
    first, second = (model.inverse_transform(places, covariates=b).mean(axis=0) for b in (0, 1))
    wanted = Y[(kinds == 1) & (batch == 1)].mean(0) - Y[(kinds == 1) & (batch == 0)].mean(0)
    assert np.linalg.norm(second - first - wanted) < 0.5 * np.linalg.norm(extra[1])


def test_numbers_and_categories_together_place_fill_and_save(tmp_path):
    Y, kinds, batch, _ = batches([[0.5, 0.5]] * 2)
    random = np.random.default_rng(1)
    table = pd.DataFrame({"donor": np.array(["a", "b"])[batch], "age": random.normal(50, 9, 800)})
    Y += np.outer(table["age"], 0.2 * random.normal(size=30))
    gappy, new = np.where(random.random(Y.shape) < 0.05, np.nan, Y), np.arange(800) % 8 == 0
    fitted(gappy[~new], table[~new]).save(tmp_path / "m")
    model, theirs = load(tmp_path / "m"), table[new][["age", "donor"]]
    ages = table["age"].to_numpy()[~new]
    neighbours = nearest_neighbors(model.embedding_, 10).indices
    assert abs(np.corrcoef(ages, ages[neighbours].mean(axis=1))[0, 1]) < 0.25
    np.testing.assert_array_equal(
        model.transform(gappy[~new], covariates=table[~new]), model.embedding_
    )
    places = model.transform(gappy[new], covariates=theirs)
    assert (nearest_labels(model, places, kinds[~new]) == kinds[new]).all()
    assert np.std(model.inverse_transform(places, covariates=theirs) - Y[new]) < 1.1
    errors = (model.impute(gappy[new], covariates=theirs) - Y[new])[np.isnan(gappy[new])]
    assert np.std(errors) < 1.2


def test_mistakes_with_covariates_name_the_cause(sheet):
    Y, batch = sheet[0][:40], np.array(["a", "b"] * 20)
    model = fitted(Y, batch, max_iter=2)
    for call, cause in [
        (lambda: model.transform(Y), "fitted with the covariates"),
        (lambda: model.transform(Y[:1], covariates=["c"]), "category 'c', whose effect is unknown"),
        (lambda: model.transform(Y, covariates=batch[:3]), "has 3 rows, but the data has 40"),
        (lambda: fitted(Y, max_iter=2).transform(Y, covariates=batch), "without covariates"),
        (lambda: fitted(Y, [None, *batch[1:]]), "missing"),
        (lambda: fitted(Y, np.arange(40)), "40 categories in 40 rows"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("seed", range(6))
def test_a_shift_along_the_datas_own_directions_is_removed(seed):
    Y, batch = load_iris().data, np.arange(150) % 2
    shifted = Y + np.outer(batch, 2 * np.random.default_rng(seed).normal(size=4))
    left = shifted - Effects.of(shifted, batch, np.ones(4)).shifts(shifted, batch, True) - Y
    assert np.linalg.norm(left[1] - left[0]) < 0.4


def test_one_row_of_covariates_may_be_spelt_in_several_ways(sheet):
    table = pd.DataFrame({"donor": ["a", "b"] * 30, "age": np.linspace(20, 60, 60)})
    model = fitted(sheet[0][:60], table, max_iter=2)
    wanted = model.inverse_transform([[0, 0]], covariates=table[:1])
    for row in (table.iloc[0], {"age": 20.0, "donor": "a"}, ["a", 20.0]):
        np.testing.assert_array_equal(model.inverse_transform([[0, 0]], covariates=row), wanted)


def test_numpy_booleans_and_named_scales_mean_what_they_say(sheet):
    frame = pd.DataFrame(sheet[0][:40], columns=list("abcdefghij"))
    assert fitted(frame, denoise=np.True_, max_iter=2).atlas_.axes is None
    model = fitted(frame, column_scales=frame.std()[::-1], max_iter=2)
    np.testing.assert_array_equal(model.scaling_.units, frame.std())
    with pytest.raises(ValueError, match="equal under the cosine metric"):
        fitted(frame[["a"]], metric="cosine")
