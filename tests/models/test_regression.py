import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from lpp_gplvm import GPRegression
from lpp_gplvm.gp.kernels import RBF, Linear, Matern

RANDOM = np.random.default_rng(0)
X, QUERIES = RANDOM.normal(size=(90, 3)), RANDOM.normal(size=(20, 3))
Y = 3 + np.sin(X @ RANDOM.normal(size=(3, 2))) + 0.1 * RANDOM.normal(size=(90, 2))


@pytest.mark.parametrize("normalize_y", [False, True])
@pytest.mark.parametrize("y", [Y, Y[:, 0]], ids=["two outputs", "one output"])
def test_predictions_match_scikit_learn(y, normalize_y):
    ours = GPRegression(
        Matern([1.0, 2.0, 0.7], 1.3) + Linear(0.2),
        noise=0.01,
        optimize=False,
        normalize_y=normalize_y,
    ).fit(X, y)
    kernel = 1.3 * sk.Matern([1.0, 2.0, 0.7]) + 0.2 * sk.DotProduct(0.0) + sk.WhiteKernel(0.01)
    theirs = GaussianProcessRegressor(kernel, alpha=0, optimizer=None, normalize_y=normalize_y)
    theirs.fit(X, y)
    for option in ("return_std", "return_cov"):
        pairs = (model.predict(QUERIES, **{option: True}) for model in (ours, theirs))
        for found, wanted in zip(*pairs, strict=True):
            np.testing.assert_allclose(found, wanted, atol=1e-8, rtol=0, strict=True)
    wanted = theirs.log_marginal_likelihood_value_
    assert ours.log_marginal_likelihood_ == pytest.approx(wanted, abs=1e-8)


def test_learning_reaches_scikit_learns_likelihood():
    ours = GPRegression(RBF(np.ones(3)), noise=0.1).fit(X, Y)
    theirs = GaussianProcessRegressor(1.0 * sk.RBF(np.ones(3)) + sk.WhiteKernel(0.1)).fit(X, Y)
    assert ours.log_marginal_likelihood_ > theirs.log_marginal_likelihood_value_ - 1e-4


def test_seeded_restarts_escape_a_poor_start():
    x = np.linspace(0, 10, 60)[:, None]
    settings = {"kernel": RBF(8.0), "noise": 1.0, "random_state": 0}
    stuck = GPRegression(**settings).fit(x, np.sin(4 * x[:, 0]))
    first, second = (
        GPRegression(**settings, n_restarts=12).fit(x, np.sin(4 * x[:, 0])) for _ in "ab"
    )
    assert first.log_marginal_likelihood_ > stuck.log_marginal_likelihood_ + 50
    assert first.kernel_ == second.kernel_


def test_samples_follow_the_posterior():
    model = GPRegression(normalize_y=True).fit(X, Y)
    mean, covariance = model.predict(QUERIES[:4], return_cov=True, include_noise=False)
    draws = model.sample_y(QUERIES[:4], 20_000, random_state=0)
    np.testing.assert_allclose(draws.mean(axis=2), mean, atol=0.02)
    np.testing.assert_allclose(
        np.cov(draws[:, 1]), covariance[..., 1], atol=0.05 * covariance.max()
    )


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_defaults_adapt_to_the_units(scale):
    wanted = GPRegression().fit(X, Y).predict(QUERIES)
    found = GPRegression().fit(X * scale, Y / scale).predict(QUERIES * scale) * scale
    np.testing.assert_allclose(found, wanted, atol=1e-2)


def test_repeated_inputs_without_noise_name_the_cause():
    with pytest.raises(ValueError, match="raise the noise"):
        GPRegression(noise=1e-30, optimize=False).fit(np.zeros((5, 1)), np.arange(5.0))
