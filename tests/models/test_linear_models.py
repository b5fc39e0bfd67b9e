import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import pdist
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA

from lpp_gplvm import LPP, PPCA, Denoiser
from lpp_gplvm.locality.graph import heat_weights
from lpp_gplvm.locality.neighbors import nearest_neighbors


def graph_matrices(Y, k):
    W = heat_weights(nearest_neighbors(Y, k)).toarray()
    return np.diag(W.sum(axis=1)) - W, np.diag(W.sum(axis=1))


def test_lpp_solves_the_generalised_eigenproblem(sheet):
    Y, model = sheet[0], LPP(3).fit(sheet[0])
    L, degrees = graph_matrices(Y, 15)
    centred = Y - np.average(Y, axis=0, weights=degrees.diagonal())
    values, vectors = eigh(centred.T @ L @ centred, centred.T @ degrees @ centred)
    np.testing.assert_allclose(model.eigenvalues_, values[:3], rtol=1e-7)
    np.testing.assert_allclose(np.abs(model.components_), np.abs(vectors[:, :3].T), rtol=1e-5)


def test_lpp_with_more_columns_than_rows_is_the_laplacian_eigenmap():
    Y = np.random.default_rng(0).normal(size=(30, 200))
    wanted = eigh(*graph_matrices(Y, 5))[1][:, 1:3]
    np.testing.assert_allclose(
        np.abs(LPP(n_neighbors=5).fit_transform(Y)), np.abs(wanted), atol=1e-8
    )


def test_lpp_ignores_constant_columns(sheet):
    padded = np.column_stack([np.full(250, 7.1), sheet[0], np.zeros(250)])
    np.testing.assert_allclose(
        LPP().fit_transform(padded), LPP().fit_transform(sheet[0]), atol=1e-8
    )


@pytest.mark.parametrize("columns", [5, 300])
def test_lpp_separates_a_disconnected_graph_without_collapsing_it(columns):
    random, parts = np.random.default_rng(0), np.repeat(np.arange(3), 20)
    Y = 10 * random.normal(size=(3, columns))[parts] + random.normal(size=(60, columns))
    X = LPP(n_neighbors=4).fit_transform(Y)
    assert (parts[nearest_neighbors(X, 1).indices[:, 0]] == parts).all()
    assert pdist(X).min() > 1e-6 * X.std()


def test_ppca_matches_scikit_learn_and_scipy(sheet):
    Y, held = sheet
    model, theirs = PPCA(3).fit(Y), PCA(3).fit(Y)
    covariance = theirs.get_covariance() * (len(Y) - 1) / len(Y)
    density = multivariate_normal(theirs.mean_, covariance)
    np.testing.assert_allclose(model.score_samples(held), density.logpdf(held))
    assert model.log_likelihood_ == pytest.approx(density.logpdf(Y).sum())
    gain = covariance[0, 1:] @ np.linalg.inv(covariance[1:, 1:])
    filled = model.impute(np.where(np.arange(10) == 0, np.nan, held))
    np.testing.assert_allclose(filled[:, 0], theirs.mean_[0] + (held - theirs.mean_)[:, 1:] @ gain)


def test_the_denoiser_is_pca_for_wide_data_only(sheet):
    wide = np.random.default_rng(0).normal(size=(80, 120))
    wanted = PCA(50, svd_solver="full").fit_transform(wide)
    np.testing.assert_allclose(np.abs(Denoiser().fit_transform(wide)), np.abs(wanted), atol=1e-8)
    np.testing.assert_array_equal(Denoiser().fit_transform(sheet[0]), sheet[0])
