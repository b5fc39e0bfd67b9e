import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lpp_gplvm.locality.crowding import GroupedSum
from lpp_gplvm.locality.forces import Layout
from lpp_gplvm.locality.mesh import Mesh


def plain_sum(X):
    total, gradient = -len(X), np.empty(X.shape)
    for rows in np.array_split(np.arange(len(X)), 20):
        closeness = 1 / (1 + cdist(X[rows], X, "sqeuclidean"))
        total += closeness.sum()
        springs = closeness**2
        gradient[rows] = -4 * (springs.sum(axis=1)[:, None] * X[rows] - springs @ X)
    return total, gradient


@pytest.mark.parametrize(
    ("kind", "shape", "error"),
    [
        (GroupedSum, (700, 1), 1e-4),
        (GroupedSum, (1500, 2), 1e-4),
        (GroupedSum, (1100, 10), 1e-4),
        (GroupedSum, (9000, 3), 0.3),
        (lambda X: Mesh(), (3000, 2), 0.2),
    ],
)
def test_sums_match_the_plain_one_and_their_own_gradient(kind, shape, error):
    random = np.random.default_rng(0)
    X = 100 + 15 * random.normal(size=shape)
    pair_sum = kind(X)
    (total, gradient), (wanted, wanted_gradient) = pair_sum(X), plain_sum(X)
    assert total == pytest.approx(wanted, rel=error / 3)
    assert np.linalg.norm(gradient - wanted_gradient) < error * np.linalg.norm(wanted_gradient)
    step = 0.01 * gradient / np.abs(gradient).max()
    change = (pair_sum(X + step)[0] - pair_sum(X - step)[0]) / 2
    assert change == pytest.approx(np.sum(gradient * step), rel=0.01)


def test_the_layout_costs_nothing_for_a_scale_model_and_most_for_noise():
    random = np.random.RandomState(0)
    space = random.normal(size=(300, 2))
    layout = Layout(space, random)
    assert layout(40 * space[:, ::-1] + 3)[0] == pytest.approx(0, abs=1e-5)
    assert layout(random.normal(size=(300, 2)))[0] == pytest.approx(1, abs=0.1)
