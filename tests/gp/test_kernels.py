import numpy as np
import pytest
from sklearn.gaussian_process import kernels as sk

from lpp_gplvm.gp.kernels import RBF, Constant, Linear, Matern, Periodic, RationalQuadratic, White

PAIRS = [
    (RBF(0.7, 2.0), 2.0 * sk.RBF(0.7)),
    (RBF([0.5, 1.0, 3.0]), sk.RBF([0.5, 1.0, 3.0])),
    *[(Matern(0.8, 1.5, nu=nu), 1.5 * sk.Matern(0.8, nu=nu)) for nu in (0.5, 1.5, 2.5)],
    (Linear(0.3), 0.3 * sk.DotProduct(0.0)),
    (RBF() + Constant(0.4) + White(0.2), sk.RBF() + sk.ConstantKernel(0.4) + sk.WhiteKernel(0.2)),
    (RationalQuadratic(0.8, 1.5, alpha=0.6), 1.5 * sk.RationalQuadratic(0.8, 0.6)),
    (RBF(2.0) * Linear(0.3), 0.3 * sk.RBF(2.0) * sk.DotProduct(0.0)),
    (np.float64(3) * (RBF() + White()) * 2, 6 * (sk.RBF() + sk.WhiteKernel())),
    (0.5 * ((RBF() + White()) * Matern()), 0.5 * (sk.RBF() + sk.WhiteKernel()) * sk.Matern()),
]
KERNELS = [
    RationalQuadratic([0.8, 1.5, 2.0], 1.3, alpha=0.6),
    RationalQuadratic(1.4, active_dims=[2, 0]),
    Periodic(2.3, 0.9, 1.4),
    Periodic([2.3, 1.1], active_dims=[1, 2]),
    Linear([0.3, 2.0], origin=[1.0, -2.0], active_dims=[0, 2]),
    Periodic(1.7, active_dims=0) * (RBF([1.0, 2.0], active_dims=[1, 2]) + White(0.1)) * Linear(),
    Matern(active_dims=1, fixed="variance") * Constant(2.0) + Linear(0.2),
]


@pytest.mark.parametrize(("ours", "theirs"), PAIRS, ids=str)
def test_kernels_match_scikit_learn(ours, theirs):
    X, Z = np.split(3 * np.random.default_rng(0).normal(size=(70, 3)), [40])
    np.testing.assert_allclose(ours(X), theirs(X), rtol=1e-12, atol=1e-14)
    np.testing.assert_allclose(ours(X, Z), theirs(X, Z), rtol=1e-12, atol=1e-14)


def test_periodic_is_a_product_of_scikit_learns_over_the_columns():
    X = 3 * np.random.default_rng(0).normal(size=(30, 2))
    wanted = 1.5 * sk.ExpSineSquared(0.7, 2.0)(X[:, :1]) * sk.ExpSineSquared(0.7, 5.0)(X[:, 1:])
    np.testing.assert_allclose(Periodic([2.0, 5.0], 0.7, 1.5)(X), wanted, rtol=1e-11)


@pytest.mark.parametrize("kind", [RBF, Matern, RationalQuadratic, Periodic, Linear])
def test_active_dims_select_columns(kind):
    X = np.random.default_rng(0).normal(size=(20, 4))
    found = kind([0.7, 1.9], active_dims=[3, 1])(X)
    np.testing.assert_allclose(found, kind([0.7, 1.9])(X[:, [3, 1]]))


@pytest.mark.parametrize("kernel", KERNELS, ids=range(len(KERNELS)))
def test_gradients_match_finite_differences(kernel):
    random = np.random.default_rng(0)
    X, Z, G, g = (random.normal(size=shape) for shape in ((9, 3), (7, 3), (9, 7), 9))
    named, dX, dZ = kernel.cross_gradients(X, Z, G)
    named_diag, dX_diag = kernel.diag_gradients(X, g)
    found = np.r_[kernel.flatten(named) + kernel.flatten(named_diag), (dX + dX_diag).flat, dZ.flat]

    def value(x):
        theta, A, B = np.split(x, [len(kernel.theta), len(x) - Z.size])
        moved, A = kernel.with_theta(theta), A.reshape(X.shape)
        return np.sum(G * moved.cross(A, B.reshape(Z.shape))) + g @ moved.diag(A)

    x = np.r_[kernel.theta, X.flat, Z.flat]
    wanted = [(value(x + step) - value(x - step)) / 2e-6 for step in 1e-6 * np.eye(len(x))]
    np.testing.assert_allclose(found, wanted, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("tolerance", [0.5, 1e-3, 1e-14])
@pytest.mark.parametrize("kernel", [RBF(2.0), *(Matern(2.0, nu=nu) for nu in (0.5, 1.5, 2.5))])
def test_the_covariance_is_below_the_tolerance_at_the_reach(kernel, tolerance):
    assert tolerance / 100 < kernel([[0.0]], [[kernel.reach(tolerance)]]) < tolerance * 1.001


def test_parameters_of_parts_are_set_by_position():
    changed = (RBF() + Periodic() * RBF()).with_parameters(k1__variance=2, k2__k1__period=12)
    assert changed == 2 * RBF() + Periodic(12) * RBF()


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
        (lambda: -2 * RBF(), "variance must be positive"),
        (lambda: RBF(active_dims=["age"]), "distinct column numbers"),
        (lambda: RBF(active_dims=[1, 1]), "distinct column numbers"),
        (lambda: RBF(active_dims=3)(np.ones((2, 3))), "column 3, but .* 0 to 2"),
        (lambda: (RBF() + RBF()).with_parameters(variance=1), "it has .*k1__variance"),
        (lambda: RBF([1.0, 2.0])(np.ones((2, 3))), "2 lengthscales for 3 dimensions"),
    ],
)
def test_bad_kernels_name_the_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
