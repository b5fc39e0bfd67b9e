import numpy as np
import pytest
from sklearn.gaussian_process import kernels as sk

from lpp_gplvm.gp.kernels import RBF, Constant, Linear, Matern, White

PAIRS = [
    (RBF(0.7, 2.0), 2.0 * sk.RBF(0.7)),
    (RBF([0.5, 1.0, 3.0]), sk.RBF([0.5, 1.0, 3.0])),
    *[(Matern(0.8, 1.5, nu=nu), 1.5 * sk.Matern(0.8, nu=nu)) for nu in (0.5, 1.5, 2.5)],
    (Linear(0.3), 0.3 * sk.DotProduct(0.0)),
    (RBF() + Constant(0.4) + White(0.2), sk.RBF() + sk.ConstantKernel(0.4) + sk.WhiteKernel(0.2)),
]


@pytest.mark.parametrize(("ours", "theirs"), PAIRS, ids=str)
def test_kernels_match_scikit_learn(ours, theirs):
    X, Z = np.split(3 * np.random.default_rng(0).normal(size=(70, 3)), [40])
    np.testing.assert_allclose(ours(X), theirs(X), rtol=1e-12, atol=1e-14)
    np.testing.assert_allclose(ours(X, Z), theirs(X, Z), rtol=1e-12, atol=1e-14)


def test_fixed_hyperparameters_are_not_in_theta():
    kernel = RBF([1.0, 2.0], 3.0, fixed=("variance",)) + White(0.5)
    np.testing.assert_allclose(kernel.theta, np.log([1.0, 2.0, 0.5]))
    assert kernel.with_theta(np.zeros(3)) == RBF([1.0, 1.0], 3.0, fixed=("variance",)) + White(1.0)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: RBF(-1.0), "lengthscale must be positive"),
        (lambda: RBF(fixed=("width",)), "no hyperparameter 'width'"),
        (lambda: Matern(nu=2.0), "nu must be"),
        (lambda: RBF([1.0, 2.0])(np.ones((2, 3))), "2 lengthscales for 3 dimensions"),
    ],
)
def test_bad_kernels_name_the_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
