import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.svm import SVC

from lpp_gplvm import GPLVM, LPPGPLVM, BayesianGPLVM
from lpp_gplvm.gp.kernels import RBF, Matern
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.exact import Exact
from lpp_gplvm.models.latent import LatentModel
from lpp_gplvm.predict.geodesics import Ruler, shortest_way

sample, interpolate = LatentModel.sample, LatentModel.interpolate


def horseshoe():
    """Three quarters of a circle, in units far from 1."""
    angles = np.linspace(0, 1.5 * np.pi, 150)
    Y = np.column_stack([np.cos(angles), np.sin(angles)])
    return 500 + 40 * (Y + np.random.default_rng(0).normal(0, 0.02, Y.shape))


@pytest.fixture(scope="module")
def digits():
    Y, labels = (part[:500] for part in load_digits(return_X_y=True))
    return LPPGPLVM(random_state=0).fit(Y), Y, labels


@pytest.mark.parametrize("kernel", [RBF((0.7, 2.0), 1.5), Matern()])
def test_the_energys_gradient_matches_finite_differences(kernel):
    X, Y, path = (np.random.default_rng(n).normal(size=(n, d)) for n, d in ((9, 2), (9, 3), (6, 2)))
    energy = Ruler(Exact().posterior(Process(X, Y, kernel, 0.1))).energy
    nudges = 1e-6 * np.eye(path.size).reshape(-1, *path.shape)
    slopes = [(energy(path + h)[0] - energy(path - h)[0]) / 2e-6 for h in nudges]
    np.testing.assert_allclose(energy(path)[1].ravel(), slopes, rtol=1e-5, atol=1e-6)


def test_the_way_over_a_sphere_is_a_great_circle():
    def on_sphere(X):
        east, north = X.T
        return np.column_stack(
            [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        )

    X = np.random.default_rng(0).uniform(-1.4, 1.4, (300, 2))
    ends = np.array([[-1.0, 0.7], [1.0, 0.7]])
    posterior = Exact().posterior(Process(X, on_sphere(X), RBF(1.5), 1e-6))
    (a, b), shares = on_sphere(ends), np.linspace(0, 1, 9)[:, None]
    angle = np.arccos(a @ b)
    arc = (np.sin((1 - shares) * angle) * a + np.sin(shares * angle) * b) / np.sin(angle)
    np.testing.assert_allclose(on_sphere(shortest_way(posterior, ends, 9)), arc, atol=0.01)


def test_the_way_goes_round_empty_space():
    X = (horseshoe()[:126] - 500) / 40
    posterior = Exact().posterior(Process(X, X, RBF(0.2), 1e-3))
    way = shortest_way(posterior, X[[0, -1]], 20)
    assert cdist(way, X).min(axis=1).max() < 0.15


def test_rows_on_the_way_follow_a_curve_in_even_steps():
    model = BayesianGPLVM(3, n_inducing=15, random_state=0).fit(Y := horseshoe())
    rows = interpolate(model, Y[5], Y[-5] + 0.1, steps=12)
    np.testing.assert_allclose(rows[[0, -1]], Y[[5, -5]], atol=3)
    np.testing.assert_allclose(np.linalg.norm(rows - 500, axis=1), 40, atol=2)
    strides = np.linalg.norm(np.diff(rows, axis=0), axis=1)
    assert strides.max() < 1.1 * strides.min()


def test_the_way_between_clusters_keeps_to_the_map_and_does_not_leap(digits):
    (model, Y, _), strayed = digits, np.zeros(2)
    for a, b in ((0, 1), (3, 6), (7, 9)):
        rows, places = interpolate(model, Y[a], Y[b], steps=60, return_places=True)
        np.testing.assert_array_equal(places[[0, -1]], model.embedding_[[a, b]])
        strides = np.linalg.norm(np.diff(rows, axis=0), axis=1)
        assert strides.max() < 3 * strides.mean()
        ways = places, np.linspace(*places[[0, -1]], 60)
        strayed += [cdist(way, model.embedding_).min(axis=1).mean() for way in ways]
    assert strayed[0] < 0.7 * strayed[1]


def test_samples_are_new_digits_of_every_kind_with_the_datas_spread(digits):
    model, Y, labels = digits
    rows = sample(model, 1000, random_state=0)
    np.testing.assert_array_equal(sample(model, 1000, random_state=0), rows)
    assert (rows.min(), rows[:, 36].max()) == (0, 16)  # A central pixel saturates.
    assert np.bincount(SVC().fit(Y, labels).predict(rows), minlength=10).min() > 60
    np.testing.assert_allclose(rows.std(axis=0), Y.std(axis=0), rtol=0.15, atol=0.5)
    spacing = np.median(np.sort(cdist(Y, Y))[:, 1])
    assert 0.5 * spacing < np.median(cdist(rows, Y).min(axis=1)) < 1.1 * spacing


def test_samples_keep_to_a_curve_and_count_repeated_rows():
    Y = np.vstack([horseshoe(), np.tile(horseshoe()[:30], (4, 1))])
    rows = sample(GPLVM(1, init="layout", random_state=0).fit(Y), 1000, random_state=0)
    assert np.linalg.norm(rows - 500, axis=1).std() < 2
    np.testing.assert_allclose(rows.mean(axis=0), Y.mean(axis=0), atol=3)


def test_rows_may_be_lists_series_or_sparse_and_have_gaps(digits):
    model, Y, _ = digits
    expected = interpolate(model, Y[0], Y[1], 3)
    np.testing.assert_array_equal(
        interpolate(model, list(Y[0]), sparse.csr_array(Y[1:2]), 3), expected
    )
    np.testing.assert_allclose(interpolate(model, Y[0], Y[0], 3), expected[[0, 0, 0]])
    frame = pd.DataFrame(horseshoe(), columns=["a", "b"])
    named = GPLVM(1, max_iter=20).fit(frame)
    rows = interpolate(named, frame.iloc[0], frame.iloc[[30]].assign(a=np.nan))
    assert rows.shape == (20, 2)
    assert np.isfinite(rows).all()


def test_wide_sparse_rows_with_covariates():
    Y = sparse.random_array((60, 120), density=0.2, rng=0, format="csr")
    model = LPPGPLVM(max_iter=20, random_state=0).fit(Y, covariates=np.arange(60) % 2)
    places = interpolate(model, Y[[0]], Y[[1]], 4, return_places=True, covariates=[0, 1])[1]
    np.testing.assert_allclose(places[[0, -1]], model.embedding_[:2])
    assert sample(model, 3).shape == (3, 120)


def test_bad_requests_are_named(digits):
    model, Y, _ = digits
    with pytest.raises(ValueError, match="row_b must be one row"):
        interpolate(model, Y[0], Y[:2])
    with pytest.raises(ValueError, match="steps == 1, must be >= 2"):
        interpolate(model, Y[0], Y[1], steps=1)
    with pytest.raises(ValueError, match="n_samples == 0"):
        sample(model, 0)
    with pytest.raises(NotFittedError):
        sample(GPLVM())
