import logging
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline

from lpp_gplvm import GPRegression
from lpp_gplvm.evaluation.regression import INPUTS, TARGETS
from lpp_gplvm.gp.kernels import RBF, Linear, Matern, Periodic, RationalQuadratic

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


def coverage(model, X, y, deviations=1.645):
    mean, std = model.predict(X, return_std=True)
    return np.mean(np.abs(mean - y) < deviations * std, axis=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("y", [Y, Y[:, 0]], ids=["two outputs", "one output"])
def test_learning_reaches_scikit_learns_best_of_several_starts(y):
    ours = GPRegression(RBF(), share_kernel=True).fit(X, y)
    kernel = 1.0 * sk.RBF(np.ones(3)) + sk.WhiteKernel(0.1)
    theirs = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=4, random_state=0
    ).fit(X, y)
    assert ours.log_marginal_likelihood_ == pytest.approx(
        theirs.log_marginal_likelihood_value_, abs=0.01
    )


def test_the_ten_points_keep_their_zero_mean_optimum():
    kernel = RBF(0.1, fixed="variance")
    model = GPRegression(kernel, normalize_y=False, n_draws=0).fit(INPUTS, TARGETS)
    theirs = GaussianProcessRegressor(sk.RBF(0.3) + sk.WhiteKernel(0.1)).fit(INPUTS, TARGETS)
    found, wanted = (it.predict(INPUTS + 0.05, return_std=True) for it in (model, theirs))
    np.testing.assert_allclose(found, wanted, atol=1e-3)


SERIES = {
    "offset": (100, 0, 10, lambda x: 10_000 + np.sin(x), 0.1, 0.05),
    "x sin x": (100, 0, 100, lambda x: x * np.sin(x), 0.0, 0.3),
    "months": (240, 1920, 1940, lambda x: 50 + 12 * np.sin(2 * np.pi * x), 2.0, 2.0),
    "sunspots": (
        300,
        1700,
        2000,
        lambda x: (9 + 3 * np.sin(x / 15)) ** 2 * np.sin(x / 3.5) ** 2,
        8,
        8,
    ),
    "faint season": (900, 0, 75, lambda x: x**2 / 20 + 3 * np.sin(2 * np.pi * x), 0.3, 0.5),
    "long series": (20_000, 0, 6000, np.sin, 0.1, 0.06),
    "line": (50, 0, 1, lambda x: 5 - 3 * x, 0.0, 1e-4),
    "square": (50, -1, 1, np.square, 0.0, 1e-4),
    "constant": (50, 0, 1, lambda x: 0 * x + 0.1, 0.0, 1e-12),
    "plain noise": (200, 0, 1, np.zeros_like, 1.0, 0.25),
}


@pytest.mark.parametrize("name", SERIES)
def test_defaults_recover_a_series(name):
    n, first, last, function, noise, allowed = SERIES[name]
    x, random = np.linspace(first, last, n), np.random.default_rng(0)
    model = GPRegression().fit(x[:, None], function(x) + random.normal(0, noise, n))
    new = random.uniform(x[2], x[-3], 500)
    assert np.sqrt(np.mean((model.predict(new[:, None]) - function(new)) ** 2)) < allowed
    if noise:
        assert (
            0.84
            < coverage(model, new[:, None], function(new) + random.normal(0, noise, 500))
            < 0.98
        )


def test_a_poor_given_start_does_no_harm_and_restarts_are_seeded():
    x = np.linspace(0, 10, 60)[:, None]
    settings = {"kernel": RBF(8.0), "noise": 1.0, "random_state": 0}
    assert GPRegression(**settings).fit(x, np.sin(4 * x[:, 0])).loo_error_ < 0.01
    first, second = (GPRegression(**settings, n_restarts=3).fit(X, Y[:, 0]) for _ in "ab")
    assert first.kernel_ == second.kernel_


@pytest.mark.parametrize("kernel", [None, Matern() + Linear(), RationalQuadratic()], ids=str)
@pytest.mark.parametrize("n", [50, 90])
def test_answers_follow_the_units_of_each_column_and_output(kernel, n):
    x_scale, x_shift = np.array([1e-9, -3.0, 1e12]), np.array([0.0, 1e6, -1e13])
    y_scale, y_shift = np.array([1e-12, -1e9]), np.array([1e-9, 5e12])
    wanted = GPRegression(kernel).fit(X[:n], Y[:n]).predict(QUERIES, return_std=True)
    model = GPRegression(kernel).fit(X[:n] * x_scale + x_shift, Y[:n] * y_scale + y_shift)
    mean, std = model.predict(QUERIES * x_scale + x_shift, return_std=True)
    np.testing.assert_allclose([(mean - y_shift) / y_scale, std / abs(y_scale)], wanted, atol=1e-3)


def test_one_far_input_does_not_hide_the_detail_among_the_rest():
    x = np.r_[np.linspace(0, 1, 80), 1e6][:, None]
    y = np.sin(9 * x[:, 0]) + np.random.default_rng(0).normal(0, 0.05, 81)
    assert GPRegression().fit(x, y).score(x[:80], np.sin(9 * x[:80, 0])) > 0.99


def test_copied_records_do_not_pass_for_zero_noise_but_replicates_count():
    rows = np.r_[:90, :40]
    assert GPRegression().fit(X[rows], Y[rows, 0]).noise_ == pytest.approx(0.01, rel=0.5)
    x, y = np.repeat([[0.0], [1.0]], 100, axis=0), np.tile([0.0] * 9 + [1.0], 20)
    assert GPRegression().fit(x, y).noise_ == pytest.approx(0.09, rel=0.05)


def test_unlike_outputs_get_their_own_lengthscale_and_noise():
    random = np.random.default_rng(0)
    x = random.uniform(0, 5, (2200, 1))
    y = np.c_[np.sin(8 * x), 1000 * x] + random.normal(0, [0.05, 900], (2200, 2))
    model = GPRegression().fit(x[:200], y[:200])
    np.testing.assert_allclose(np.sqrt(model.noise_), [0.05, 900], rtol=0.15)
    np.testing.assert_allclose(coverage(model, x[200:], y[200:]), 0.9, atol=0.05)


@pytest.mark.parametrize(
    "table", [load_diabetes(return_X_y=True), make_friedman1(500, noise=1.0, random_state=0)]
)
def test_intervals_are_honest_with_fifty_rows_and_ten_columns(table):
    found = []
    for seed in range(10):
        X, y = (part[np.random.default_rng(seed).permutation(len(part))] for part in table)
        model = GPRegression().fit(X[:50], y[:50])
        found.append([coverage(model, X[50:], y[50:], z) for z in (0.6745, 1.645, 2.576)])
    assert (np.abs(np.mean(found, axis=0) - [0.5, 0.9, 0.99]) < [0.06, 0.05, 0.03]).all()


@pytest.mark.parametrize("kernel", [Linear() + Periodic(), RBF() + Periodic() * RBF()], ids=str)
@pytest.mark.parametrize("unit", [1.0, 2.6e6])
def test_a_periodic_kernel_finds_its_period_and_forecasts(kernel, unit):
    month = np.arange(264.0)
    truth = 300 + month / 10 + 3 * np.sin(np.pi * month / 6) + np.cos(np.pi * month / 3)
    y, x = truth + np.random.default_rng(0).normal(0, 0.3, 264), month[:, None] * unit
    model = GPRegression(kernel).fit(x[:240], y[:240])
    periods = [v for name, v in model.kernel_.parameters().items() if name.endswith("period")]
    assert periods == pytest.approx([12 * unit], rel=0.01)
    assert np.abs(model.predict(x[240:]) - truth[240:]).max() < 0.5


@pytest.mark.parametrize("solver", ["exact", "inducing"])
def test_known_noise_matches_scikit_learn(solver):
    known = np.random.default_rng(1).uniform(0.01, 0.5, 90)
    theirs = GaussianProcessRegressor(sk.RBF(1.5), alpha=known, optimizer=None).fit(X, Y)
    settings = {"kernel": RBF(1.5), "optimize": False, "solver": solver}
    given_to_fit = GPRegression(**settings).fit(X, Y, noise=known)
    for ours in (given_to_fit, GPRegression(**settings, noise=known).fit(X, Y)):
        found, wanted = (it.predict(QUERIES, return_std=True) for it in (ours, theirs))
        np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_learning_leans_on_the_rows_known_to_be_precise():
    random = np.random.default_rng(0)
    x, errors = random.uniform(0, 10, (200, 1)), random.choice([0.02, 2.0], 200)
    y = 50 + np.sin(x[:, 0]) + random.normal(0, errors)
    model = GPRegression().fit(x, y, noise=errors**2)
    assert np.abs(model.predict(x) - 50 - np.sin(x[:, 0])).mean() < 0.01
    assert model.noise_ < 0.02**2


@pytest.mark.parametrize("solver", ["exact", "inducing"])
def test_the_leave_one_out_error_matches_refitting(solver):
    model = GPRegression(RBF(1.5), noise=0.05, optimize=False, solver=solver)
    residuals = Y[:30] - cross_val_predict(model, X[:30], Y[:30], cv=LeaveOneOut())
    wanted = np.sqrt(np.mean(residuals**2, axis=0))
    np.testing.assert_allclose(model.fit(X[:30], Y[:30]).loo_error_, wanted, rtol=1e-4)


def test_the_leave_one_out_density_is_a_ratio_of_marginal_likelihoods():
    def fitted(rows):
        return GPRegression(RBF(1.5), noise=0.05, optimize=False).fit(X[rows], Y[rows, 0])

    whole = fitted(np.arange(12))
    rest = [fitted(np.delete(np.arange(12), i)).log_marginal_likelihood_ for i in range(12)]
    assert whole.loo_log_density_ == pytest.approx(whole.log_marginal_likelihood_ - np.mean(rest))


def test_grid_search_sets_the_kernels_parameters():
    model = GPRegression(RBF(), noise=0.01, optimize=False, normalize_y=True)
    search = GridSearchCV(model, {"kernel__lengthscale": [0.01, 1.5, 100.0]}).fit(X, Y[:, 0])
    assert search.best_estimator_.kernel_ == RBF(1.5)
    assert model.kernel == RBF()
    pipeline = make_pipeline(GPRegression(RBF() + Periodic()))
    pipeline.set_params(gpregression__kernel__k2__period=7.0)
    assert pipeline.get_params()["gpregression__kernel__k2__period"] == 7.0


def test_many_rows_get_inducing_points_honest_intervals_and_progress(caplog):
    random = np.random.default_rng(0)
    X = random.uniform(-3, 3, (32_000, 3))
    truth = np.sin(X[:, 0]) + X[:, 1] * np.cos(X[:, 2])
    y = truth + random.normal(0, 0.1, len(X))
    with caplog.at_level(logging.INFO, "lpp_gplvm"):
        model = GPRegression(verbose=True).fit(X[2000:], y[2000:])
    assert "GPRegression: step 1" in caplog.text
    assert model.solver_ == "inducing"
    assert np.sqrt(np.mean((model.predict(X[:2000]) - truth[:2000]) ** 2)) < 0.01
    assert coverage(model, X[:2000], y[:2000]) == pytest.approx(0.9, abs=0.02)


def test_samples_follow_the_posterior():
    model = GPRegression(normalize_y=True).fit(X, Y)
    mean, covariance = model.predict(QUERIES[:4], return_cov=True, include_noise=False)
    draws = model.sample_y(QUERIES[:4], 20_000, random_state=0)
    np.testing.assert_allclose(draws.mean(axis=2), mean, atol=0.02)
    np.testing.assert_allclose(
        np.cov(draws[:, 1]), covariance[..., 1], atol=0.05 * covariance.max()
    )


def test_the_covariances_diagonal_is_the_variance():
    model = GPRegression().fit(X, Y)
    std, covariance = (
        model.predict(QUERIES, **{it: True})[1] for it in ("return_std", "return_cov")
    )
    np.testing.assert_allclose(covariance.diagonal().T, std**2, rtol=1e-6)


def test_a_pickle_of_the_first_release_predicts_as_it_did():
    kernel, model = RBF(1.5), GPRegression.__new__(GPRegression)
    C = kernel(X) + 0.1 * np.eye(90)
    state = {"X_train_": X, "kernel_": kernel, "noise_": 0.1, "n_features_in_": 3}
    state |= {"factor_": np.linalg.cholesky(C), "weights_": np.linalg.solve(C, Y)}
    vars(model).update(state, y_mean_=np.zeros(2), y_scale_=np.ones(2))
    found = pickle.loads(pickle.dumps(model)).predict(QUERIES)
    np.testing.assert_allclose(found, kernel(QUERIES, X) @ state["weights_"], atol=1e-9)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page, names = (Path(__file__).parents[2] / "docs" / "regression.md").read_text("utf-8"), {}
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL):
        exec(example, names)
    assert names["seasonal"].log_marginal_likelihood_ > names["model"].log_marginal_likelihood_
    assert names["forecast"] == pytest.approx([350 + 1.5 * 25.25 + 3], abs=0.3)
    assert names["search"].best_params_ == {"kernel__lengthscale": 0.4}


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ({}, {"noise": np.ones(5)}, "one variance for each of 90 rows"),
        ({}, {"noise": -np.ones(90)}, "cannot be -1"),
        ({}, {"noise": np.full(90, np.nan)}, "noise contains NaN"),
        ({"noise": np.ones(90)}, {"noise": np.ones(90)}, "not both"),
        ({}, {"y": np.ma.masked_greater(Y, 3.5)}, "no masked cells"),
        ({"kernel": RBF([1.0, 2.0])}, {}, "2 lengthscales for 3 dimensions"),
        ({"kernel": Periodic(active_dims=3)}, {}, "names column 3"),
    ],
)
def test_bad_input_names_the_cause(settings, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        GPRegression(**settings).fit(**{"X": X, "y": Y} | arguments)


def test_repeated_inputs_without_noise_name_the_cause():
    with pytest.raises(ValueError, match="raise the noise"):
        GPRegression(noise=1e-30, optimize=False).fit(np.zeros((5, 1)), np.arange(5.0))
