import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata, spearmanr
from sklearn.manifold import trustworthiness
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from lpp_gplvm.evaluation import distances, knn, neighborhoods
from lpp_gplvm.evaluation.knn import knn_hits
from lpp_gplvm.evaluation.neighborhoods import neighborhood_scores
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
    found = neighborhood_scores(VALUES + 1e6, MAP)
    assert {name: found[name] for name in list(found)[:3]} == pytest.approx(
        {
            "recall": overlap(None, None),
            "trustworthiness": trustworthiness(VALUES, MAP, n_neighbors=10),
            "continuity": trustworthiness(MAP, VALUES, n_neighbors=10),
        }
    )
    recall = neighborhood_scores(VALUES[:100], MAP[:100], new=(VALUES[100:], MAP[100:]))["recall"]
    assert recall == pytest.approx(overlap(VALUES[100:], MAP[100:], slice(100)))


def test_a_new_row_is_scored_as_if_it_were_the_only_one_added():
    found = neighborhood_scores(VALUES[1:], MAP[1:], new=(VALUES[:1], MAP[:1]))
    in_data, in_map = (rankdata(((it[1:] - it[0]) ** 2).sum(axis=1)) for it in (VALUES, MAP))
    torn = np.maximum(in_map[in_data <= 10] - 10, 0).sum()
    assert found["continuity"] == pytest.approx(1 - 2 * torn / (10 * (2 * 150 - 31)))


def test_a_collapsed_map_scores_like_chance():
    assert neighborhood_scores(VALUES, np.zeros((150, 2)))["continuity"] < 0.6


def test_sampled_scores_are_close_and_marked():
    whole, part = (pd.DataFrame(score_map(VALUES, MAP, sample=rows)) for rows in (150, 75))
    assert part["sampled"].all() and not whole["sampled"].any()
    assert 0 < (whole["value"] - part["value"]).abs().max() < 0.06


def test_scores_over_all_scales_follow_their_definitions():
    orders = [np.argsort(squareform(pdist(points)))[:, 1:] for points in (VALUES, MAP)]
    sizes = np.arange(1, 149)
    recall = np.array(
        [
            np.mean([len({*a[:K]} & {*b[:K]}) / K for a, b in zip(*orders, strict=True)])
            for K in sizes
        ]
    )
    expected = {f"recall_{K}": recall[K - 1] for K in (1, 3, 10, 30, 100)} | {
        "area": ((149 * recall - sizes) / (149 - sizes) / sizes).sum() / (1 / sizes).sum(),
        "global": spearmanr(pdist(VALUES), pdist(MAP)).statistic,
        "widest_gap": minimum_spanning_tree(squareform(pdist(MAP))).max() / np.ptp(MAP, 0).max(),
        "accuracy_10": knn_hits(MAP, LABELS, [10])[10].mean(),
    }
    scores = score_map(VALUES, MAP, LABELS)
    found = {score.measure: score.value for score in scores}
    assert len(found) == len(scores)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_the_estimates_for_many_rows_are_close_to_the_exact_scores(monkeypatch):
    values = np.random.default_rng(1).normal(size=(3000, 5)) * [3, 2, 1, 1, 1]
    arguments = values, values[:, :2], np.where(values[:, 0] > values[:, 2], "up", "down")
    exact = score_map(*arguments, sample=300)
    monkeypatch.setattr(neighborhoods, "_NEAR", 100)
    monkeypatch.setattr(neighborhoods, "_FAR", 400)
    monkeypatch.setattr(knn, "MOST_LEFT_OUT", 2500)
    for whole, part in zip(exact, score_map(*arguments, sample=300), strict=True):
        assert part.value == pytest.approx(whole.value, abs=0.005, rel=0.05 * (whole.value > 1))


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
    assert "area" in measures and not {"errors", "accuracy", "accuracy_10"} & set(measures)
