import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lpp_gplvm.locality import graph, starts
from lpp_gplvm.locality.neighbors import EXACT_UP_TO, NeighborIndex, nearest_neighbors


@pytest.mark.parametrize("columns", [2, 30])
def test_exact_neighbors_match_sorting_all_distances(columns):
    Y = 1e6 + np.random.default_rng(0).normal(size=(200, columns))
    distances = cdist(Y, Y, "sqeuclidean")
    found = nearest_neighbors(Y, 7)
    np.testing.assert_array_equal(found.indices, np.argsort(distances)[:, 1:8])
    np.testing.assert_allclose(found.squared_distances, np.sort(distances)[:, 1:8])
    np.testing.assert_array_equal(nearest_neighbors(Y, 1, Y[:5]).indices[:, 0], np.arange(5))


def test_approximate_neighbors_find_nearly_all_true_ones():
    random = np.random.default_rng(0)
    Y = np.tanh(random.normal(size=(EXACT_UP_TO + 1, 5)) @ random.normal(size=(5, 20)))
    index = NeighborIndex.build(Y)
    found, wanted = index.neighbors(10).indices, nearest_neighbors(Y, 10).indices
    assert index.cells is not None
    np.testing.assert_array_equal(index.query(Y[7:8], 11).indices[0, 1:], found[7])
    # More than its cells hold.
    np.testing.assert_array_equal(index.query(Y[:2], 9000), nearest_neighbors(Y, 9000, Y[:2]))
    assert (found[:, :, None] == wanted[:, None, :]).any(axis=2).mean() > 0.98
    assert (found != np.arange(len(Y))[:, None]).all()


def test_heat_weights_follow_the_paper():
    Y = np.random.default_rng(0).normal(size=(40, 3))
    distances = cdist(Y, Y, "sqeuclidean")
    near = np.isin(distances.argsort().argsort(), [1, 2, 3, 4])
    wanted = np.exp(-distances / 2.0) * (near | near.T)
    found = graph.heat_weights(nearest_neighbors(Y, 4), 2.0).toarray()
    np.testing.assert_allclose(found, wanted * 40 / wanted.sum())


def test_the_graph_start_keeps_disconnected_parts_apart_and_open():
    random = np.random.RandomState(0)
    parts = np.repeat(np.arange(4), 30)
    Y = 20 * random.normal(size=(4, 6))[parts] + random.normal(size=(120, 6))
    X = starts.graph_start(Y, graph.heat_weights(nearest_neighbors(Y, 5)), 2, random)
    found = nearest_neighbors(X, 1)
    assert (parts[found.indices[:, 0]] == parts).all()
    assert found.squared_distances.min() > 1e-12
