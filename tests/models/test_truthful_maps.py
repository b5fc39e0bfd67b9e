"""The default map on data whose answer is known."""

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import make_swiss_roll
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE

from lpp_gplvm import GPLVM, LPPGPLVM, load
from lpp_gplvm.evaluation.scores import score_map
from lpp_gplvm.locality import neighbors

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def mapped(Y, **settings):
    return LPPGPLVM(random_state=0, verbose=False, **settings).fit_transform(Y)


def scores(Y, X):
    return {score.measure: score.value for score in score_map(Y, X)}


def curved(latent, random, frequency):
    waves = np.sin(frequency * latent @ random.normal(size=(latent.shape[1], 50)) + np.arange(50))
    return waves + 0.1 * random.normal(size=waves.shape)


def circle(n, random):
    angle = random.uniform(0, 2 * np.pi, n)
    return np.column_stack([np.cos(angle), np.sin(angle)])


def branches(n, random):
    arms = random.normal(size=(4, 20))[random.integers(4, size=n)]
    return random.random((n, 1)) * arms + 0.1 * random.normal(size=(n, 20))


CONNECTED = {
    "square": lambda n, random: random.random((n, 2)),
    "line": lambda n, random: random.random((n, 1)) * [1, 2, 3],
    "circle": circle,
    "gaussian": lambda n, random: random.normal(size=(n, 3)),
    "noise": lambda n, random: random.normal(size=(n, 40)),
    "sheet": lambda n, random: curved(random.random((n, 2)), random, 2),
    "path": lambda n, random: curved(random.random((n, 1)), random, 6),
    "branches": branches,
}


@pytest.mark.parametrize("n", [400, 1000])
@pytest.mark.parametrize("shape", CONNECTED)
def test_connected_data_stays_in_one_piece_and_no_row_strays(shape, n):
    X = mapped(CONNECTED[shape](n, np.random.default_rng(n)))
    assert minimum_spanning_tree(cdist(X, X)).max() < 0.13 * np.ptp(X, axis=0).max()
    radii = np.linalg.norm(X - np.median(X, axis=0), axis=1)
    assert radii.max() < 4 * np.median(radii)


@pytest.mark.parametrize("n", [800, 4500])
def test_a_swiss_roll_unrolls(n):
    Y, turn = make_swiss_roll(n, noise=0.2, random_state=5)
    flat = np.column_stack([turn**2 / 2, Y[:, 1]])[:800]
    assert spearmanr(pdist(flat), pdist(mapped(Y)[:800])).statistic > 0.95


def test_clusters_stay_apart_and_fill_the_picture():
    random, labels = np.random.default_rng(0), np.arange(800) % 8
    centres = random.normal(size=(8, 20)) * np.geomspace(3, 100, 8)[:, None]
    X = mapped(centres[labels] + random.normal(size=(800, 20)))
    assert (labels[neighbors.nearest_neighbors(X, 10).indices] == labels[:, None]).all()
    assert np.mean(np.histogram2d(*X.T, bins=20)[0] > 0) > 0.08


def test_the_map_is_ahead_of_tsne_over_all_scales(digits):
    Y = digits[0]
    ours, theirs = scores(Y, mapped(Y)), scores(Y, TSNE(random_state=0).fit_transform(Y))
    assert ours["area"] > theirs["area"] + 0.01
    assert ours["global"] > theirs["global"]


def test_the_likelihood_irons_out_a_smooth_surface():
    Y = np.random.default_rng(1).random((500, 2))
    assert scores(Y, mapped(Y))["area"] > scores(Y, mapped(Y, prior_weight=1e6))["area"] + 0.02


@pytest.mark.parametrize("n_components", [2, 3])
def test_many_rows_use_one_index_for_the_graph_and_new_rows(n_components, monkeypatch, tmp_path):
    monkeypatch.setattr(neighbors, "EXACT_UP_TO", 1000)
    random, labels = np.random.default_rng(0), np.arange(7000) % 5
    Y = 10 * random.normal(size=(5, 8))[labels] + random.normal(size=(7000, 8))
    LPPGPLVM(n_components, verbose=False).fit(Y[100:]).save(tmp_path / "m")
    monkeypatch.delattr(neighbors.NeighborIndex, "build")
    model = load(tmp_path / "m")
    assert model.atlas_.cells is not None
    nearest = neighbors.nearest_neighbors(model.embedding_, 1, model.transform(Y[:100])).indices
    assert (labels[100:][nearest[:, 0]] == labels[:100]).all()


@pytest.mark.parametrize("kind", [GPLVM, LPPGPLVM])
def test_running_out_of_steps_is_reported(kind, digits):
    with pytest.warns(ConvergenceWarning, match="10 steps ran out"):
        assert not kind(max_iter=10).fit(digits[0][:100]).converged_
