from itertools import islice

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from lpp_gplvm.gp import blas, linear
from lpp_gplvm.gp.conditional import conditioned
from lpp_gplvm.gp.optimize import descend, descend_rows


@pytest.mark.parametrize(
    "shape", [(1, 1, 1), (1, 5, 4), (6, 1, 4), (6, 5, 1), (6, 5, 4), (3, 0, 2)]
)
def test_matmul_handles_every_layout(shape):
    random = np.random.default_rng(0)
    A, B = random.normal(size=shape[:2]), random.normal(size=shape[1:])

    def layouts(M):
        yield from (M, np.asfortranarray(M), M[::-1].copy()[::-1], np.repeat(M, 2, 1)[:, ::2])
        yield np.pad(M, 2)[2:-2, 2:-2]

    for left in layouts(A):
        for right in layouts(B):
            np.testing.assert_allclose(blas.matmul(left, right), A @ B, atol=1e-13)


@pytest.mark.parametrize("shape", [(60, 9), (9, 60), (200, 180)])
def test_principal_axes_match_the_svd(shape, monkeypatch):
    monkeypatch.setattr(linear, "_DIRECT_UP_TO", 100)
    Y = np.random.default_rng(0).normal(size=shape) / np.arange(1, shape[1] + 1)
    axes, variances = linear.principal_axes(Y, 3)
    _, values, vectors = np.linalg.svd(Y)
    np.testing.assert_allclose(variances, values[:3] ** 2 / len(Y), rtol=1e-8)
    np.testing.assert_allclose(np.abs(axes @ vectors[:3].T), np.eye(3), atol=1e-6)


@pytest.mark.parametrize("rank", [2, 40, 90])
def test_conditioning_matches_the_block_formula(rank):
    random, D = np.random.default_rng(0), 100
    F, Y, centre = random.normal(size=(rank, D)), random.normal(size=(50, D)), random.normal(size=D)
    Y[random.random(Y.shape) < np.linspace(0, 0.5, 50)[:, None]] = np.nan
    filled, C = conditioned(Y, centre, F, 0.3), F.T @ F + 0.3 * np.eye(D)
    for i, gaps in enumerate(np.isnan(Y)):
        gain = C[gaps][:, ~gaps] @ np.linalg.inv(C[~gaps][:, ~gaps])
        mean = centre[gaps] + gain @ (Y[i] - centre)[~gaps]
        np.testing.assert_allclose(filled[i, gaps], mean, atol=1e-8)
        np.testing.assert_array_equal(filled[i, ~gaps], Y[i, ~gaps])


def test_both_optimisers_find_rosenbrocks_minimum():
    *_, (x, _) = descend(lambda x: (rosen(x), rosen_der(x)), np.zeros(6), lambda x: np.ones(6))
    np.testing.assert_allclose(x, 1.0, atol=1e-6)
    starts = np.random.default_rng(0).normal(size=(5, 2))
    X, _ = descend_rows(
        lambda rows, X: (rosen(X.T), rosen_der(X.T).T),
        starts,
        (rosen(starts.T), rosen_der(starts.T).T),
        np.tile(np.eye(2), (5, 1, 1)),
        500,
        1e-16,
    )
    np.testing.assert_allclose(X, 1.0, atol=1e-3)


def test_descent_does_not_crawl_down_a_concave_slope():
    def objective(x):
        """A steep valley along x₁, whose floor is the flank of a wide bell."""
        bell = 30 * np.exp(-(x[1] ** 2) / 50)
        return 1e4 * x[0] ** 2 - bell, np.array([2e4 * x[0], bell * x[1] / 25])

    *_, (x, _) = islice(descend(objective, np.array([1.0, 9.0]), lambda x: np.ones(2)), 60)
    np.testing.assert_allclose(x, 0, atol=1e-3)
