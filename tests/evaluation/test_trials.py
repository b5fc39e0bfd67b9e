import numpy as np
import pytest
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA, KernelPCA
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from lpp_gplvm.data.dataset import Dataset
from lpp_gplvm.data.splits import make_split
from lpp_gplvm.evaluation.neighborhoods import neighborhood_scores
from lpp_gplvm.evaluation.projection import projection_tables
from lpp_gplvm.evaluation.regression import INPUTS, TARGETS, regression_tables
from lpp_gplvm.evaluation.training import build, train
from lpp_gplvm.evaluation.trials import Options, imputation, novelty
from lpp_gplvm.evaluation.trials.decoding import score_guess, score_intervals


def split_of(values, labels=None, **options):
    labels = np.full(len(values), "") if labels is None else labels
    return make_split(Dataset(values, labels, labels), 0, **options)


def test_true_intervals_have_their_nominal_coverage_and_errors_keep_their_units():
    split = split_of(np.random.default_rng(0).normal(0, 30, (1500, 20)), train=500)
    found = {it.measure: it.value for it in score_guess(split, 0.0, 30 / split.scale)}
    assert found["rmse"] == pytest.approx(30, rel=0.02)
    assert found["mae"] == pytest.approx(30 * np.sqrt(2 / np.pi), rel=0.02)
    for level in (50, 80, 90, 95, 99):
        assert found[f"coverage_{level}"] == pytest.approx(level / 100, abs=0.015)


def test_a_column_with_tight_intervals_shows_though_the_pool_hides_it():
    error, std = np.abs(np.random.default_rng(0).normal(size=(4000, 40))), np.ones(40)
    std[0], error[:, 1] = 0.1, 0.0
    spread = np.where(np.arange(40) == 1, 0.0, 2.0)  # The second column is constant.
    found = {it.measure: it.value for it in score_intervals(error, std, spread)}
    assert found["coverage_90_min"] == pytest.approx(0.131, abs=0.02)
    assert 0.87 < found["coverage_90"] < found["coverage_90_max"] < 0.92
    assert found["width_90"] == pytest.approx(38.1 / 39 / 2)


def test_the_gaussian_imputer_is_linear_regression_on_the_observed_columns():
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(50, 3)) @ generator.normal(size=(3, 3))
    weights = np.linalg.lstsq(np.column_stack([rows[:, [0, 2]], np.ones(50)]), rows[:, 1])[0]
    filled = imputation.gaussian(rows, np.array([[0.5, np.nan, -1.0]]), 0.0)
    np.testing.assert_allclose(filled, [[0.5, weights @ [0.5, -1, 1], -1]])


def test_tuned_imputers_beat_column_means_on_correlated_data():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(200, 2)) @ generator.normal(size=(2, 12))
    split = split_of(values + generator.normal(0, 0.05, values.shape))
    errors = {
        name: it[0].value for name, it in imputation.baselines(split, Options(gaps=0.3)).items()
    }
    assert max(errors["gaussian"], errors["ppca_imputer"]) < 0.2 * errors["column_means"]
    assert errors["knn_imputer"] < 0.5 * errors["column_means"]


def test_a_distant_class_is_found_novel():
    labels = np.array(list("abc") * 40)
    values = np.random.default_rng(0).normal(size=(120, 8)) + 20 * (labels == "c")[:, None]
    found = novelty.baselines(split_of(values, labels, train=40, without="c"), Options())
    assert {name: it[0].value for name, it in found.items()} == {
        "nearest_neighbor": 1,
        "pca_residual_2": 1,
    }


def test_kernel_pca_gets_a_width_that_beats_its_default():
    rows = make_swiss_roll(150, random_state=0)[0]
    default, chosen = (
        train(KernelPCA(2, kernel="rbf"), [], rows, rows[:0], choose).embedding
        for choose in (False, True)
    )
    assert (
        neighborhood_scores(rows, chosen)["recall"] > neighborhood_scores(rows, default)["recall"]
    )


def test_gaps_are_filled_only_for_methods_that_need_it():
    rows = np.random.default_rng(0).normal(size=(30, 4))
    rows[0, 0] = np.nan
    assert train(PCA(2), [], rows, rows[:3]).gaps_filled
    assert not train(
        PCA(2), [build("sklearn.impute.KNNImputer", {}, 0, 1)], rows, rows[:3]
    ).gaps_filled


def test_building_passes_the_seed_and_names_mistakes():
    assert build("sklearn.decomposition.PCA", {}, 7, 1).random_state == 7
    with pytest.raises(ValueError, match="no parameter 'n_component'"):
        build("sklearn.decomposition.PCA", {"n_component": 2}, 0, 1)
    with pytest.raises(ValueError, match=r"cannot load sklearn\.decomposition\.PCB"):
        build("sklearn.decomposition.PCB", {}, 0, 1)


def test_the_regression_example_agrees_with_scikit_learn_and_peaks_at_its_optimum():
    tables = regression_tables((25, 0.1), [])
    curve = tables["curves"].query("fit == 0")
    theirs = GaussianProcessRegressor(kernels.RBF(0.1), alpha=1 / 25, optimizer=None)
    expected = theirs.fit(INPUTS, TARGETS).predict(curve[["x"]].to_numpy(), return_std=True)
    np.testing.assert_allclose(curve[["mean", "function_std"]].T, expected, atol=1e-7)
    gaussian, richer = tables["fits"].query("use == 'learned'")["log_likelihood"]
    assert richer > gaussian >= tables["surface"]["log_likelihood"].max() > gaussian - 0.1


def test_in_figure_1_only_lpp_keeps_the_groups_apart():
    points, directions = projection_tables().values()
    apart = {}
    for method in directions.itertuples():
        groups = (points["x"] * method.x + points["y"] * method.y).groupby(points["group"])
        apart[method.method] = groups.min().max() > groups.max().min()
    assert apart == {"PCA": False, "LPP": True}


def test_a_peer_that_shifts_its_map_in_transform_is_scored_in_one_frame():
    pytest.importorskip("openTSNE")
    rows = np.random.default_rng(0).exponential(size=(150, 3)) ** 2
    rows[:10] += 30
    tsne = build("openTSNE.sklearn.TSNE", {"perplexity": 10}, 0, 1)
    fitted = train(tsne, [], rows, rows)
    np.testing.assert_allclose(fitted.embedding, tsne.embedding_)
    assert np.abs(np.median(fitted.placed - fitted.embedding, axis=0)).max() < 0.3
