from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from threadpoolctl import threadpool_limits

from lpp_gplvm.gp.blas import NotPositiveDefiniteError
from lpp_gplvm.gp.hyperparameters import log_hyperparameters, with_log_hyperparameters
from lpp_gplvm.gp.kernels import RBF, Linear, Matern, Periodic, White
from lpp_gplvm.gp.linear import narrow_factor
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.choice import choose_solver
from lpp_gplvm.gp.solvers.exact import Dense, Exact
from lpp_gplvm.gp.solvers.inducing import Inducing, pivoted_subset, spread_subset
from lpp_gplvm.gp.solvers.lattice import Lattice


def smooth_process(noise=0.05, N=300, extent=(8.0, 12.0)):
    random = np.random.default_rng(0)
    X = random.random((N, 2)) * extent
    Y = np.sin(X @ random.normal(size=(2, 4)) / 2) + np.sqrt(noise) * random.normal(size=(N, 4))
    return Process(X, Y, RBF(1.0, 0.8), noise)


def plain(process, queries):
    """The textbook formulas, with dense inverses."""
    X, Y, (N, D) = process.X, process.Y, process.Y.shape
    signal = 0.8 * np.exp(-cdist(X, X, "sqeuclidean") / 2)
    K = signal + process.noise * np.eye(N)
    inverse = np.linalg.inv(K)
    H = (D * inverse - inverse @ Y @ Y.T @ inverse) / 2 * signal
    k = 0.8 * np.exp(-cdist(queries, X, "sqeuclidean") / 2)
    return SimpleNamespace(
        value=(D * np.linalg.slogdet(2 * np.pi * K)[1] + np.trace(Y.T @ inverse @ Y)) / 2,
        dX=2 * (H @ X - H.sum(axis=1)[:, None] * X),
        mean=k @ inverse @ Y,
        variance=0.8 - np.sum(k @ inverse * k, axis=1),
    )


def relative(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


@pytest.mark.parametrize("extent", [(3.0, 3.0), (8.0, 90.0), (400.0, 5.0)])
def test_exact_solver_matches_a_plain_implementation(extent):
    process = smooth_process(extent=extent)
    queries = np.random.default_rng(1).uniform(-0.2, 1.2, (300, 2)) * extent
    wanted, found = plain(process, queries), Exact().evidence(process)
    mean, variance = Exact().posterior(process).predict(queries)
    assert found.value == pytest.approx(wanted.value, rel=1e-10)
    assert relative(found.dX, wanted.dX) < 1e-9
    np.testing.assert_allclose(mean, wanted.mean, atol=1e-9)
    np.testing.assert_allclose(variance, wanted.variance, atol=1e-9)


@pytest.mark.parametrize("noise", [0.05, 1e-3, 1e-4])
@pytest.mark.parametrize("name", ["exact", "lattice", "inducing"])
@pytest.mark.parametrize(("precise", "error"), [(False, 0.15), (True, 0.02)])
def test_chosen_approximations_stay_close_to_the_exact_answer(name, noise, precise, error):
    process = smooth_process(noise, N=700, extent=(6.0, 8.0))
    queries = np.random.default_rng(1).uniform(-3, 11, (200, 2))
    solver, wanted = choose_solver(name, process, precise), plain(process, queries)
    found, (mean, variance) = solver.evidence(process), solver.posterior(process).predict(queries)
    assert solver.name == name
    assert abs(found.value - wanted.value) / process.Y.size < error / 20
    assert relative(found.dX, wanted.dX) < error
    assert relative(mean, wanted.mean) < error
    assert np.abs(variance - wanted.variance).max() < error


def test_inducing_value_is_an_upper_bound_that_tightens():
    process = replace(smooth_process(), kernel=Matern(2.0, nu=2.5) + Linear(0.01))
    bounds = [Inducing(spread_subset(process.X, m)).evidence(process).value for m in (20, 80, 300)]
    exact = Exact().evidence(process).value
    assert bounds[0] > bounds[1] > bounds[2] > exact
    assert bounds[2] == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("name", ["exact", "lattice", "inducing"])
def test_posterior_pullback_matches_finite_differences(name):
    process, random = smooth_process(), np.random.default_rng(1)
    posterior = choose_solver(name, process, precise=True).posterior(process)
    X, direction = random.uniform(-2, 13, (40, 2)), random.normal(size=(40, 2))
    dmean, dvariance = random.normal(size=(40, 4)), random.normal(size=40)

    def value(step):
        mean, variance, _ = posterior.at(X + step * direction)
        return np.sum(dmean * mean, axis=1) + dvariance * variance

    found = np.sum(posterior.at(X).pullback(dmean, dvariance) * direction, axis=1)
    np.testing.assert_allclose(found, (value(1e-5) - value(-1e-5)) / 2e-5, atol=1e-5)


@pytest.mark.parametrize("name", ["exact", "lattice", "inducing"])
def test_leave_one_out_matches_refitting(name):
    process = smooth_process(N=80, extent=(4.0, 5.0))
    solver = choose_solver(name, process, precise=True)
    residual, variance = solver.posterior(process).leave_one_out()
    rest = plain(replace(process, X=process.X[1:], Y=process.Y[1:]), process.X[:1])
    np.testing.assert_allclose(residual[0], process.Y[0] - rest.mean[0], atol=5e-3)
    assert variance[0] == pytest.approx(rest.variance[0] + process.noise, rel=0.01)


@pytest.mark.parametrize("kernel", [RBF(1.0, 0.8), Matern(2.0) + White(0.3)], ids=["rbf", "white"])
def test_fitted_values_match_predictions_at_the_same_inputs(kernel):
    process = replace(smooth_process(), kernel=kernel, row_noise=np.linspace(0, 0.2, 300))
    posterior, rows = Exact().posterior(process), np.array([250, 3, 17, 3])
    for found, wanted in zip(
        posterior.fitted(rows), posterior.predict(process.X[rows]), strict=True
    ):
        np.testing.assert_allclose(found, wanted, atol=1e-9)


@pytest.mark.parametrize("solver", [Exact(), Lattice(8)], ids=str)
def test_permuting_rows_permutes_the_gradient(solver):
    process, order = smooth_process(), np.random.default_rng(2).permutation(300)
    before = solver.evidence(process)
    after = solver.evidence(replace(process, X=process.X[order], Y=process.Y[order]))
    assert after.value == pytest.approx(before.value, rel=1e-11)
    np.testing.assert_allclose(after.dX, before.dX[order], atol=1e-8)


def unequally_noisy(N=80):
    known = np.random.default_rng(3).exponential(0.2, N)
    return replace(smooth_process(N=N, extent=(4.0, 5.0)), row_noise=known)


def scikit_learns(process):
    model = GaussianProcessRegressor(0.8 * sk.RBF(), alpha=process.total_noise, optimizer=None)
    return model.fit(process.X, process.Y)


@pytest.mark.parametrize("solver", [Exact(), Dense(), Inducing(np.arange(80))], ids=type)
def test_noise_for_each_row_matches_scikit_learn(solver):
    process, queries = unequally_noisy(), np.random.default_rng(1).uniform(-1, 6, (30, 2))
    posterior, theirs = solver.posterior(process), scikit_learns(process)
    mean, covariance = theirs.predict(queries, return_cov=True)
    wanted = -theirs.log_marginal_likelihood_value_
    assert solver.evidence(process).value == pytest.approx(wanted, abs=1e-3)
    np.testing.assert_allclose(posterior.mean_at(queries), mean, atol=1e-4)
    np.testing.assert_allclose(posterior.covariance(queries), covariance[..., 0], atol=1e-4)
    residual, variance = posterior.leave_one_out()
    mean, std = scikit_learns(process.take(np.arange(1, 80))).predict(process.X[:1], True)
    np.testing.assert_allclose(residual[0], process.Y[0] - mean[0], atol=1e-4)
    assert variance[0] == pytest.approx(std[0, 0] ** 2 + process.total_noise[0], rel=1e-4)


@pytest.mark.parametrize("N", [60, 300])
@pytest.mark.parametrize("solver", [Exact(), Dense(), Inducing(np.arange(20))], ids=type)
def test_gradients_with_noise_for_each_row(solver, N):
    process = replace(unequally_noisy(N), kernel=Periodic(3.0, active_dims=0) * RBF([2.0, 1.5]))
    logs, found = log_hyperparameters(process), solver.evidence(process)

    def slope(step, shift=0.0):
        ends = (replace(process, X=process.X + sign * shift) for sign in (1, -1))
        moved = map(with_log_hyperparameters, ends, (logs + step, logs - step))
        return np.subtract(*(solver.evidence(end).value for end in moved)) / 2e-6

    wanted = [slope(step) for step in 1e-6 * np.eye(len(logs))]
    np.testing.assert_allclose(np.r_[found.dtheta, found.dnoise], wanted, rtol=1e-5)
    direction = np.random.default_rng(1).normal(size=process.X.shape)
    assert np.sum(found.dX * direction) == pytest.approx(slope(0.0, 1e-6 * direction), rel=1e-5)


def test_variances_stay_precise_with_almost_no_noise():
    process = smooth_process(1e-10, extent=(4.0, 5.0))
    queries = np.random.default_rng(1).uniform(0, 4, (30, 2))
    wanted = scikit_learns(process).predict(queries, return_std=True)[1][:, 0] ** 2
    np.testing.assert_allclose(Exact().posterior(process).variance(queries), wanted, atol=1e-11)


def test_pivots_stop_once_they_explain_the_rest():
    X, kernel = smooth_process().X, RBF([2.0, 50.0])
    Z = X[pivoted_subset(X, kernel, 200, 1e-4)]
    explained = kernel(X, Z) @ np.linalg.solve(kernel(Z), kernel(Z, X))
    assert len(Z) < 30
    assert np.mean(1 - explained.diagonal()) < 1e-4


def test_a_narrow_factor_gives_the_same_likelihood():
    wide = replace(smooth_process(N=20), Y=np.random.default_rng(0).normal(size=(20, 90)))
    narrow = replace(wide, Y=narrow_factor(wide.Y), n_outputs=90)
    assert narrow.Y.shape == (20, 20)
    assert Exact().evidence(narrow).value == pytest.approx(plain(wide, wide.X).value)


def test_one_far_outlier_does_not_blow_up_the_lattice():
    process = smooth_process()
    far = replace(process, X=np.vstack([process.X[:-1], [3e6, -8e6]]))
    assert Lattice().cost(far).floats < 2 * Lattice().cost(process).floats
    assert Lattice().evidence(far).value == pytest.approx(plain(far, far.X).value, abs=0.1)


def test_the_lattice_gives_one_answer_on_any_number_of_threads():
    process = smooth_process(N=5000)
    with threadpool_limits(1):
        serial = Lattice(6).evidence(process)
    with threadpool_limits(2):
        shared = Lattice(6).evidence(process)
    assert shared.value == pytest.approx(serial.value, rel=1e-10)
    assert relative(shared.dX, serial.dX) < 1e-8


def test_auto_picks_by_cost():
    large = smooth_process(N=20_000)
    assert choose_solver("auto", smooth_process(N=60)).name == "exact"
    assert choose_solver("auto", large).name == "lattice"
    assert choose_solver("auto", replace(large, kernel=Matern())).name == "inducing"


def test_impossible_requests_are_refused_with_the_way_out():
    with pytest.raises(MemoryError, match=r"about [\d,.]+ GB.*solver='inducing'"):
        choose_solver("exact", smooth_process(N=900_000, extent=(2.0, 2.0)))
    with pytest.raises(ValueError, match="two latent dimensions and a plain RBF"):
        choose_solver("lattice", replace(smooth_process(), kernel=Matern()))
    with pytest.raises(NotPositiveDefiniteError, match="raise the noise"):
        Exact().evidence(replace(smooth_process(extent=(0.1, 0.1)), noise=1e-30))
