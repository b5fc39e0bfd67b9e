import re
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal, spearmanr
from sklearn.datasets import make_swiss_roll
from sklearn.impute import KNNImputer
from sklearn.manifold import trustworthiness
from sklearn.utils.estimator_checks import parametrize_with_checks

from lpp_gplvm import BayesianGPLVM, load
from lpp_gplvm.fit.variational import Belief, BoundObjective
from lpp_gplvm.gp.kernels import RBF
from lpp_gplvm.gp.uncertain import JITTER
from lpp_gplvm.locality.priors import RatioPrior

PAGE = Path(__file__).parents[2] / "docs" / "bayesian.md"


def surface(dimension, seed, rows=200):
    random = np.random.default_rng(seed)
    latent = random.uniform(-1, 1, (rows, dimension))
    Y = np.sin(latent @ random.normal(size=(dimension, 12)) + 6 * random.random(12))
    return Y + 0.03 * random.normal(size=Y.shape)


def some_belief(N=20, q=2, M=6, D=3, gaps=None):
    random = np.random.default_rng(0)
    means, Z, Y = (random.normal(size=shape) for shape in ((N, q), (M, q), (N, D)))
    variances, relevance = random.uniform(0.05, 0.6, (N, q)), random.uniform(0.3, 2, q)
    return Belief(means, variances, Z, relevance, 4.0, Y, D, gaps)


def plain_bound(belief, noise):
    """Titsias and Lawrence's bound, column by column, with the expectations by quadrature."""
    variance, beta, N = belief.ratio * noise, 1 / noise, len(belief.Y)

    def k(A):
        return variance * np.exp(-((A[:, None] - belief.Z) ** 2) @ belief.relevance / 2)

    nodes, weights = np.polynomial.hermite_e.hermegauss(50)
    grid = np.stack(np.meshgrid(nodes, nodes), axis=-1).reshape(-1, 2)
    weights = np.outer(weights, weights).ravel() / (2 * np.pi)
    ks = [k(m + np.sqrt(s) * grid) for m, s in zip(belief.means, belief.variances, strict=True)]
    psi1, psi2 = np.array([weights @ A for A in ks]), sum((A.T * weights) @ A for A in ks)
    K = k(belief.Z) + JITTER * variance * np.eye(len(belief.Z))
    W = beta * np.eye(N) - beta**2 * psi1 @ np.linalg.solve(beta * psi2 + K, psi1.T)
    shared = N * np.log(beta / (2 * np.pi)) - beta * N * variance
    shared += np.linalg.slogdet(K)[1] - np.linalg.slogdet(beta * psi2 + K)[1]
    shared += beta * np.trace(np.linalg.solve(K, psi2))
    return sum((shared - y @ W @ y) / 2 for y in belief.Y.T)


@pytest.mark.parametrize("rows", [20, 300])
def test_the_bound_is_the_papers_at_its_best_noise(rows):
    misfit = (belief := some_belief(rows)).misfit()
    assert -misfit.value == pytest.approx(plain_bound(belief, misfit.noise), rel=1e-8)
    assert all(plain_bound(belief, f * misfit.noise) < -misfit.value for f in (0.98, 1.02))


def test_known_points_that_all_induce_give_the_exact_likelihood():
    X, Y = (belief := some_belief(10)).means, belief.Y
    misfit = Belief(X, 0 * X, X, belief.relevance, 4.0, Y, 3, None).misfit()
    K = misfit.noise * (RBF(belief.relevance**-0.5, 4.0)(X) + np.eye(10))
    assert -misfit.value == pytest.approx(multivariate_normal(cov=K).logpdf(Y.T).sum(), abs=1e-3)


@pytest.mark.parametrize("with_gaps", [False, True])
@pytest.mark.parametrize("with_prior", [False, True])
def test_the_gradient_matches_finite_differences(with_gaps, with_prior):
    random = np.random.default_rng(1)
    belief = some_belief(12, q=3, gaps=random.random((12, 3)) < 0.2 if with_gaps else None)
    W = sparse.random_array((12, 12), density=0.3, rng=random).tocsr()
    objective = BoundObjective(belief, [RatioPrior(W + W.T, 2.0)] * with_prior)
    x = objective.start
    slopes = [(objective(x + h)[0] - objective(x - h)[0]) / 2e-5 for h in 1e-5 * np.eye(len(x))]
    np.testing.assert_allclose(objective(x)[1], slopes, rtol=1e-5, atol=1e-6)


def test_a_matrix_too_large_to_keep_gives_the_same_gradient(monkeypatch):
    objective = BoundObjective(some_belief(5000))
    value, gradient = objective(objective.start)
    monkeypatch.setattr("lpp_gplvm.gp.expectations._KEPT_ENTRIES", 0)
    monkeypatch.setattr("lpp_gplvm.gp.expectations._BLOCK_ROWS", 7)
    assert objective(objective.start)[0] == pytest.approx(value)
    np.testing.assert_allclose(objective(objective.start)[1], gradient, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_relevance_shows_the_true_dimension(dimension, seed):
    model = BayesianGPLVM(7, n_inducing=30, random_state=seed).fit(surface(dimension, seed))
    assert np.count_nonzero(model.relevance_) == dimension
    assert model.embedding_std_[:, :dimension].mean() < 0.2
    assert (model.embedding_std_[:, -1] == 1).all()


def test_a_swiss_roll_is_unrolled_where_a_linear_start_stays_coiled():
    Y, along = make_swiss_roll(500, noise=0.05, random_state=0)
    searched, linear = (
        BayesianGPLVM(4, n_inducing=30, init=init, random_state=0).fit(Y)
        for init in ("auto", "pca")
    )
    assert np.count_nonzero(searched.relevance_) == 2
    assert abs(spearmanr(searched.embedding_[:, 0], along)[0]) > 0.99
    assert searched.lower_bound_ > linear.lower_bound_


def test_plain_noise_is_called_noise():
    Y = np.random.default_rng(0).normal(size=(200, 10))
    model = BayesianGPLVM(4, n_inducing=15, random_state=0).fit(Y)
    assert model.noise_ > 0.9
    assert model.embedding_std_.mean() > 0.9
    mean, deviation = model.inverse_transform(model.transform(-Y), return_std=True)
    assert 0.85 < np.mean(np.abs(mean + Y) < 1.645 * deviation) < 0.95


def test_rows_beyond_the_sample_are_fitted_as_well_as_those_in_it(monkeypatch):
    Y = surface(2, 0, rows=400)
    whole = BayesianGPLVM(4, n_inducing=20, random_state=0).fit(Y)
    monkeypatch.setattr("lpp_gplvm.fit.bayesian.SAMPLE", 150)
    sampled = BayesianGPLVM(4, n_inducing=20, random_state=0).fit(Y)
    assert sampled.lower_bound_ == pytest.approx(whole.lower_bound_, abs=0.03 * Y.size)


@pytest.fixture(scope="module")
def model(sheet):
    return BayesianGPLVM(5, n_inducing=30, random_state=0).fit(sheet[0])


def test_the_attributes_describe_the_end_of_the_descent(model):
    assert model.converged_
    assert model.lower_bound_ == pytest.approx(-model.objective_, abs=1.0)
    assert model.lower_bound_ < model.log_likelihood_
    assert (np.diff(model.relevance_) <= 0).all()
    np.testing.assert_allclose(np.mean(model.embedding_**2 + model.embedding_std_**2, axis=0), 1)


def test_new_rows_are_placed_and_decoded_with_honest_error_bars(model, sheet):
    places, spread = model.transform(sheet[1], return_std=True)
    ratios = np.median(spread, axis=0) / np.median(model.embedding_std_, axis=0)
    np.testing.assert_allclose(ratios, 1, atol=0.3)
    mean, deviation = model.inverse_transform(places, return_std=True)
    assert np.abs(mean - sheet[1]).mean() < 0.1 * sheet[1].std()
    covered = np.mean(np.abs(mean - sheet[1]) < 1.645 * deviation, axis=0)
    assert 0.8 < covered.min() <= covered.max() < 0.98


def test_a_saved_model_answers_alike(model, sheet, tmp_path):
    model.save(tmp_path / "model")
    opened = load(tmp_path / "model")
    for name in ("embedding_", "embedding_std_", "relevance_", "lower_bound_"):
        np.testing.assert_array_equal(getattr(opened, name), getattr(model, name))
    np.testing.assert_array_equal(opened.transform(sheet[1]), model.transform(sheet[1]))


def test_gaps_leave_the_dimension_and_are_filled(model, sheet):
    gaps = np.random.default_rng(0).random(sheet[0].shape) < 0.2
    Y = np.where(gaps, np.nan, sheet[0])
    gappy = BayesianGPLVM(5, n_inducing=30, random_state=0).fit(Y)
    assert np.count_nonzero(gappy.relevance_) == 2
    assert gappy.noise_ == pytest.approx(model.noise_, rel=0.3)
    ours, peer = gappy.impute(Y), KNNImputer().fit_transform(Y)
    assert np.abs(ours - sheet[0]).mean() < np.abs(peer - sheet[0]).mean()


def test_the_locality_prior_mends_tears(digits):
    plain, local = (
        BayesianGPLVM(n_inducing=20, prior=prior, random_state=0).fit(digits[0])
        for prior in ("normal", "locality")
    )
    # Trustworthiness with its arguments swapped is continuity, which tears lower.
    assert trustworthiness(local.embedding_, digits[0]) > trustworthiness(
        plain.embedding_, digits[0]
    )
    assert local.lower_bound_ < plain.lower_bound_


@pytest.mark.parametrize("shape", [(5, 3), (12, 40), (30, 1)])
def test_small_wide_and_narrow_tables_with_repeated_rows(shape):
    Y = np.random.default_rng(0).normal(size=shape)
    model = BayesianGPLVM(4, max_iter=100, random_state=0).fit(np.vstack([Y, Y[:2]]))
    np.testing.assert_array_equal(model.embedding_std_[-2:], model.embedding_std_[:2])
    assert np.isfinite(model.transform(Y + 0.1, return_std=True)).all()


@parametrize_with_checks([BayesianGPLVM(n_inducing=8, max_iter=20)])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


def test_the_example_in_the_docs_runs():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text("utf-8"), flags=re.DOTALL)[1], names)
    assert names["used"].sum() == 2
    assert names["decoded"].shape == names["error_bars"].shape == (100, 12)


def test_column_scales_undo_a_change_of_units():
    Y, units = surface(1, 0, rows=60), 2.0 ** np.arange(12)
    plain = BayesianGPLVM(n_inducing=10, random_state=0).fit(Y)
    scaled = BayesianGPLVM(n_inducing=10, column_scales=units, random_state=0).fit(Y * units)
    np.testing.assert_allclose(scaled.embedding_, plain.embedding_, atol=1e-3)
