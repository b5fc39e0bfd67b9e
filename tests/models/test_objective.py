import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from lpp_gplvm import GPLVM, LPPGPLVM
from lpp_gplvm.fit.parameters import MapObjective
from lpp_gplvm.gp.kernels import RBF, Constant, Linear, Matern, White
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.exact import Exact
from lpp_gplvm.gp.solvers.inducing import Inducing
from lpp_gplvm.gp.solvers.lattice import Lattice
from lpp_gplvm.locality.forces import Edges, Layout
from lpp_gplvm.locality.graph import heat_weights
from lpp_gplvm.locality.neighbors import nearest_neighbors
from lpp_gplvm.locality.priors import RatioPrior, SumOfPriors, mean_square

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(45, 2)) * 2, RANDOM.normal(size=(45, 3))
W = heat_weights(nearest_neighbors(Y, 5))
SMOOTH = [RBF(1.2, 0.7), RBF([0.8, 1.5])]
KERNELS = [
    *SMOOTH,
    *(Matern([1.1, 0.9], nu=nu) for nu in (0.5, 1.5, 2.5)),
    Linear(0.5) + White(0.1),
    RBF(fixed=("lengthscale",)) + Constant(0.3) + Linear(0.2),
]
VARIANTS = {
    "plain": {},
    "ratio prior": {"priors": [RatioPrior(W, 3.0)]},
    "default prior": {
        "priors": [
            SumOfPriors(
                [
                    (30, Edges(W, np.arange(45))),
                    (20, Layout(Y, np.random.RandomState(0))),
                    (0.1, mean_square),
                ]
            )
        ]
    },
    "back constraints": {"basis": np.exp(-cdist(Y, Y, "sqeuclidean"))},
    "gaps": {"gaps": RANDOM.random(Y.shape) < 0.2},
}
MODELS = [(s, k) for s in (Exact(), Inducing(np.arange(0, 45, 4))) for k in KERNELS]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("solver", "kernel"), MODELS + [(Lattice(8), k) for k in SMOOTH])
def test_gradient_of_every_solver_kernel_and_prior(solver, kernel, variant):
    objective = MapObjective(Process(X, Y, kernel, 0.3), solver, **VARIANTS[variant])
    x = objective.pack(X)
    gradient = objective(x)[1]
    random = np.random.default_rng(1)
    for direction in (random.normal(size=len(x)), *np.eye(len(x))[X.size - 1 : X.size + 5]):
        numeric = (objective(x + 1e-6 * direction)[0] - objective(x - 1e-6 * direction)[0]) / 2e-6
        assert gradient @ direction == pytest.approx(numeric, rel=1e-5, abs=1e-5)


def test_priors_match_their_formulas():
    dense, degrees = W.toarray(), W.sum(axis=1)
    centred = X - np.average(X, axis=0, weights=degrees)
    spread = centred.T @ np.diag(degrees) @ centred / len(X)
    ratio = np.trace(np.linalg.solve(spread, centred.T @ (np.diag(degrees) - dense) @ centred))
    assert RatioPrior(W, 3.0)(X)[0] == pytest.approx(1.5 * ratio)
    assert RatioPrior(W, 3.0)(X @ [[2.0, 1.0], [0.0, 0.1]] + 5)[0] == pytest.approx(1.5 * ratio)
    order = np.random.default_rng(0).permutation(len(X))
    pulled = np.sum(dense * np.log1p(cdist(X, X, "sqeuclidean"))) / dense.sum()
    assert Edges(W, order)(X[order])[0] == pytest.approx(pulled)


def scipy_log_likelihood(model, rows):
    scaled = (rows - np.nanmean(rows, axis=0)) / model.scaling_.scale
    distances = cdist(model.embedding_, model.embedding_, "sqeuclidean")
    K = model.kernel_.variance * np.exp(-distances / (2 * model.kernel_.lengthscale**2))
    K += model.noise_ * np.eye(len(K))
    columns = ((column, ~np.isnan(column)) for column in scaled.T)
    return sum(multivariate_normal(cov=K[seen][:, seen]).logpdf(y[seen]) for y, seen in columns)


@pytest.mark.parametrize("kind", [GPLVM, LPPGPLVM])
def test_reported_likelihood_matches_scipy(kind, sheet):
    rows = sheet[0][:80]
    model = kind(max_iter=30, random_state=0).fit(rows)
    assert model.solver_ == "exact"
    assert model.scaling_.scale == pytest.approx((rows - rows.mean(axis=0)).std())
    assert model.log_likelihood_ == pytest.approx(scipy_log_likelihood(model, rows), rel=1e-8)


def test_with_gaps_the_likelihood_is_a_close_lower_bound(sheet):
    rows = np.where(np.random.default_rng(0).random((150, 10)) < 0.1, np.nan, sheet[0][:150])
    model = GPLVM(max_iter=60, random_state=0).fit(rows)
    assert 0 < scipy_log_likelihood(model, rows) - model.log_likelihood_ < 0.03 * rows.size


@pytest.mark.parametrize("model", [GPLVM(), LPPGPLVM(), LPPGPLVM(prior="ratio")], ids=str)
@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0.0), (1e12, 0.0), (3.0, -1e4)])
def test_shifting_or_rescaling_leaves_the_objective_alone(model, scale, shift, sheet):
    model.set_params(max_iter=5, random_state=0)
    before = model.fit(sheet[0][:80]).objective_
    assert model.fit(sheet[0][:80] * scale + shift).objective_ == pytest.approx(before, rel=1e-5)
