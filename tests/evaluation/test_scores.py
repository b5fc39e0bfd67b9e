import numpy as np
import pytest
from sklearn.manifold import trustworthiness
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from lpp_gplvm.evaluation import distances
from lpp_gplvm.evaluation.knn import knn_hits
from lpp_gplvm.evaluation.neighborhoods import held_out_recall, neighborhood_scores
from lpp_gplvm.evaluation.scores import score_map

VALUES = np.random.default_rng(0).normal(size=(150, 5))
MAP = VALUES[:, :2]
LABELS = np.where(VALUES[:, 0] + VALUES[:, 2] > 0, "up", "down")


def overlap(queries, placed, rows=slice(None)):
    found = [
        NearestNeighbors().fit(points[rows]).kneighbors(asked, 10, False)
        for points, asked in ((VALUES, queries), (MAP, placed))
    ]
    return np.mean([len(set(a) & set(b)) / 10 for a, b in zip(*found, strict=True)])


def test_neighborhood_scores_agree_with_scikit_learn():
    assert neighborhood_scores(VALUES + 1e6, MAP) == pytest.approx(
        {
            "recall": overlap(None, None),
            "trustworthiness": trustworthiness(VALUES, MAP, n_neighbors=10),
            "continuity": trustworthiness(MAP, VALUES, n_neighbors=10),
        }
    )
    recall = held_out_recall(VALUES[:100], MAP[:100], VALUES[100:], MAP[100:], 10)
    assert recall == pytest.approx(overlap(VALUES[100:], MAP[100:], slice(100)))


def test_a_collapsed_map_scores_like_chance():
    assert neighborhood_scores(VALUES, np.zeros((150, 2)))["continuity"] < 0.6


def test_sampled_scores_are_close_and_marked():
    for whole, part in zip(score_map(VALUES, MAP), score_map(VALUES, MAP, sample=75), strict=True):
        assert (whole.sampled, part.sampled) == (False, True)
        assert 0 < abs(whole.value - part.value) < 0.04


@pytest.mark.parametrize("few_pairs", [0, 10**6])
def test_votes_agree_with_scikit_learn(monkeypatch, few_pairs):
    monkeypatch.setattr(distances, "_FEW_PAIRS", few_pairs)
    left_out = knn_hits(MAP[:60], LABELS[:60], [1, 5])
    held_out = knn_hits(MAP[:60], LABELS[:60], [1, 5], (MAP[60:], LABELS[60:]))
    for k in (1, 5):
        classifier = KNeighborsClassifier(k).fit(MAP[:60], LABELS[:60])
        predicted = cross_val_predict(classifier, MAP[:60], LABELS[:60], cv=LeaveOneOut())
        np.testing.assert_array_equal(left_out[k], predicted == LABELS[:60])
        np.testing.assert_array_equal(held_out[k], classifier.predict(MAP[60:]) == LABELS[60:])


def test_unlabelled_rows_do_not_vote_and_ties_go_to_the_nearest():
    points, labels = np.array([[0.0], [1], [2], [9]]), np.array(["", "z", "a", "a"])
    hits = knn_hits(points, labels, [2, 50], (np.zeros((1, 1)), np.array(["z"])))
    assert {k: hit.tolist() for k, hit in hits.items()} == {2: [True]}
    measures = [score.measure for score in score_map(VALUES, MAP, [""] * 150)]
    assert measures == ["recall", "trustworthiness", "continuity"]
