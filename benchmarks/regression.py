"""GP regression at its defaults, beside scikit-learn's best of five starts and GPy's sparse GP."""

import warnings
from functools import partial

import GPy
import numpy as np
from common import header, report, timed
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk
from sklearn.preprocessing import StandardScaler

from lpp_gplvm import GPRegression


def compared(y, ours, theirs):
    """The error and the 90% intervals' coverage of two (mean, deviation) pairs."""
    errors = [np.sqrt(np.mean((mean - y) ** 2)) for mean, _ in (ours, theirs)]
    covered = [np.mean(np.abs(mean - y) < 1.645 * std) for mean, std in (ours, theirs)]
    return "error {:.4g} against {:.4g}; 90% intervals cover {:.0%} against {:.0%}".format(
        *errors, *covered
    )


def against_scikit_learn(name, X, y, n):
    """The peer gets standardised data and a lengthscale for each column."""
    ours, model = timed(partial(GPRegression(verbose=False).fit, X[:n], y[:n]), 2)
    scaled = StandardScaler().fit(X[:n]).transform(X)
    kernel = 1.0 * sk.RBF(np.ones(X.shape[1]), (1e-3, 1e3)) + sk.WhiteKernel(0.1)
    peer = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=4, random_state=0
    )
    seconds, _ = timed(partial(peer.fit, scaled[:n], y[:n]))
    theirs = peer.log_marginal_likelihood_value_ - n * np.log(y[:n].std())
    notes = f"log likelihood {model.log_marginal_likelihood_:.1f} against {theirs:.1f}; "
    notes += compared(y[n:], model.predict(X[n:], True), peer.predict(scaled[n:], True))
    report(f"`GPRegression.fit`, {name}, {n} × {X.shape[1]}", ours, "scikit-learn", seconds, notes)


def against_gpy(name, function, n=100_000):
    random = np.random.default_rng(0)
    X = random.uniform(-3, 3, (n + 10_000, 3))
    y = function(*X.T) + random.normal(0, 0.1, len(X))
    ours, model = timed(partial(GPRegression(verbose=False).fit, X[:n], y[:n]))

    def sparse_fit():
        kernel = GPy.kern.RBF(3, ARD=True)
        peer = GPy.models.SparseGPRegression(X[:n], y[:n, None], kernel, Z=X[:100].copy())
        peer.optimize(max_iters=100)
        return peer

    seconds, peer = timed(sparse_fit)
    mean, variance = peer.predict(X[n:])
    notes = compared(y[n:], model.predict(X[n:], True), (mean[:, 0], np.sqrt(variance[:, 0])))
    report(f"`GPRegression.fit`, {name}, {n:,} × 3", ours, "GPy, sparse", seconds, notes)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    header()
    for n in (50, 300):
        against_scikit_learn("diabetes", *load_diabetes(return_X_y=True, scaled=False), n)
    against_scikit_learn("Friedman 1", *make_friedman1(3000, noise=1.0, random_state=0), 1000)
    against_gpy("smooth", lambda a, b, c: np.sin(a) + b * np.cos(c))
    against_gpy("creased", lambda a, b, c: np.sin(a * b) + np.abs(c))
