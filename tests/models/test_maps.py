import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph

from lpp_gplvm import GPLVM, LPPGPLVM, BackConstrainedGPLVM
from lpp_gplvm.gp.kernels import Linear, Matern
from lpp_gplvm.locality.neighbors import nearest_neighbors
from lpp_gplvm.predict.placement import PLACEMENTS


@pytest.fixture(scope="module")
def fitted(digits):
    return LPPGPLVM(random_state=0).fit(digits[0])


def relative_edge_length(X, Y):
    ends = X[nearest_neighbors(Y, 10).indices]
    return np.sqrt(np.mean((ends - X[:, None]) ** 2)) / X.std()


def recall(X, Y):
    found, wanted = (nearest_neighbors(Z, 10).indices for Z in (X, Y))
    return (found[:, :, None] == wanted[:, None, :]).any(axis=2).mean()


@pytest.mark.parametrize("prior", ["ratio", "robust"])
def test_a_heavier_prior_keeps_neighbors_closer(prior, digits):
    Y = digits[0][:200]
    models = (
        LPPGPLVM(prior=prior, prior_weight=weight, init="pca", max_iter=80, random_state=0)
        for weight in (0.0, 0.1, 1.0)
    )
    none, light, heavy = (relative_edge_length(model.fit_transform(Y), Y) for model in models)
    assert none > light > heavy


def test_without_weight_the_papers_model_is_the_gplvm(sheet):
    plain = GPLVM(init="lpp", max_iter=15).fit_transform(sheet[0])
    paper = LPPGPLVM(prior="ratio", prior_weight=0, n_neighbors=15, max_iter=15).fit_transform(
        sheet[0]
    )
    np.testing.assert_allclose(paper, plain, atol=1e-8)


def test_the_default_map_is_more_local_than_the_gplvms(fitted, digits):
    assert recall(fitted.embedding_, digits[0]) > recall(
        GPLVM().fit_transform(digits[0]), digits[0]
    )


@pytest.mark.parametrize("n_components", [1, 3, 10])
@pytest.mark.parametrize("prior", ["ratio", "robust"])
def test_any_number_of_components(n_components, prior, digits):
    model = LPPGPLVM(n_components, prior=prior, max_iter=40, random_state=0).fit(digits[0][:150])
    assert trustworthiness(digits[0][:150], model.embedding_) > 0.75
    assert model.transform(digits[2][:5]).shape == (5, n_components)


def test_held_out_rows_are_classified_about_as_well_as_in_the_data_space(fitted, digits):
    Y, labels, held, held_labels = digits
    on_map = KNeighborsClassifier(1).fit(fitted.embedding_, labels)
    in_data = KNeighborsClassifier(1).fit(Y, labels).score(held, held_labels)
    assert on_map.score(fitted.transform(held), held_labels) > in_data - 0.02


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_each_row_is_placed_on_its_own_and_the_model_is_unchanged(placement, fitted, digits):
    model = pickle.loads(pickle.dumps(fitted)).set_params(placement=placement)
    before, rows = pickle.dumps(model), digits[2][:40].copy()
    rows[::3, ::4] = np.nan
    together = model.transform(rows)
    np.testing.assert_allclose(
        np.vstack([model.transform(r[None]) for r in rows]), together, atol=1e-6
    )
    assert pickle.dumps(model) == before


def test_training_rows_and_their_near_copies_come_home(fitted, digits):
    np.testing.assert_array_equal(fitted.transform(digits[0][::-1]), fitted.embedding_[::-1])
    home = nearest_neighbors(fitted.embedding_, 1, fitted.transform(digits[0] + 1e-3)).indices
    assert np.mean(home[:, 0] == np.arange(400)) > 0.9


def test_placement_finds_a_minimum_of_the_predictive_density(sheet):
    model, rows = GPLVM(max_iter=60).fit(sheet[0]), sheet[1][:10]
    inverse = np.linalg.inv(model.kernel_(model.embedding_) + model.noise_ * np.eye(250))

    def cost(x, y):
        k = model.kernel_([x], model.embedding_)[0]
        spread = model.kernel_.variance + model.noise_ - k @ inverse @ k
        error = model.scaling_.forward(y[None])[0] - k @ inverse @ model.scaling_.forward(sheet[0])
        return 5 * np.log(spread) + error @ error / (2 * spread)

    for x, y in zip(model.transform(rows), rows, strict=True):
        assert cost(x, y) < minimize(cost, x, args=(y,), method="Nelder-Mead").fun + 0.05


def test_back_constraints_give_the_map_directly(sheet):
    model = BackConstrainedGPLVM(max_iter=40).fit(sheet[0])
    np.testing.assert_allclose(model.transform(sheet[0]), model.embedding_, atol=1e-8)
    assert model.history_["objective"][-1] < model.history_["objective"][0]
    again = BackConstrainedGPLVM(max_iter=40, width=model.width_).fit(sheet[0])
    assert again.objective_ == pytest.approx(model.objective_, rel=0.02)


def test_a_prior_kernel_start_and_graph_of_ones_own(sheet):
    Y = sheet[0][:100]
    target = np.column_stack([np.linspace(-2, 2, 100), np.zeros(100)])
    pinned = GPLVM(prior=lambda X: (1e6 * np.sum((X - target) ** 2), 2e6 * (X - target)))
    np.testing.assert_allclose(pinned.fit_transform(Y), target, atol=0.01)

    assert LPPGPLVM(kernel=Matern() + Linear(0.1), max_iter=10).fit(Y).kernel_.parts[0].nu == 1.5
    np.testing.assert_array_equal(GPLVM(init=Y[:, :2], max_iter=0).fit_transform(Y), Y[:, :2])

    other = np.random.default_rng(0).normal(size=(100, 2))
    steered = LPPGPLVM(graph=kneighbors_graph(other, 10), random_state=0).fit_transform(Y)
    usual = LPPGPLVM(random_state=0).fit_transform(Y)
    assert relative_edge_length(steered, other) < 0.7 * relative_edge_length(usual, other)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"init": np.ones((3, 2))}, r"init must have shape \(30, 2\)"),
        ({"init": np.ones((30, 2))}, "init must vary"),
        ({"graph": np.ones((4, 4))}, "graph must be 30 × 30"),
        ({"graph": np.eye(30)}, "join some distinct rows"),
        ({"prior": lambda X: (0.0, 0.0)}, "gradient of the shape of X"),
        ({"solver": "lattice", "n_components": 3}, "two latent dimensions"),
        ({"placement": "nearest"}, "'placement' parameter"),
    ],
)
def test_bad_settings_name_the_cause(settings, cause, sheet):
    with pytest.raises(ValueError, match=cause):
        LPPGPLVM(max_iter=5, **settings).fit(sheet[0][:30])


def test_well_separated_clusters_keep_their_inner_detail():
    random = np.random.default_rng(0)
    Y = random.normal(size=(400, 10)) + np.tile(20 * random.normal(size=(4, 10)), (100, 1))
    X = LPPGPLVM(random_state=0).fit_transform(Y)
    assert recall(X, Y) > recall(TSNE(random_state=0).fit_transform(Y), Y) - 0.03


def test_column_scales_act_as_a_scaler_but_keep_the_units(sheet):
    scales = 2.0 ** np.arange(-5, 5)
    Y, new = sheet[0][:80], np.where(np.eye(9, 10), np.nan, sheet[1][:9])
    plain = LPPGPLVM(max_iter=10, random_state=0).fit(Y)
    scaled = LPPGPLVM(max_iter=10, random_state=0, column_scales=scales).fit(Y * scales)
    np.testing.assert_allclose(scaled.transform(new * scales), places := plain.transform(new))
    for found, wanted in (
        (scaled.inverse_transform(places, True), plain.inverse_transform(places, True)),
        (scaled.impute(new * scales, True), plain.impute(new, True)),
    ):
        np.testing.assert_allclose(found, scales * np.array(wanted))
    jacobians = ~np.isnan(new) @ np.log(scales)
    np.testing.assert_allclose(
        scaled.score_samples(new * scales), plain.score_samples(new) - jacobians
    )
    with pytest.raises(ValueError, match="10 positive numbers"):
        LPPGPLVM(column_scales=scales[1:]).fit(Y)


def test_a_row_in_the_wrong_units_gets_a_warning_and_wide_error_bars(sheet):
    model = LPPGPLVM(max_iter=10, random_state=0).fit(sheet[0][:80])
    rows = np.array([[np.nan, 0, 1e4, *np.zeros(7)], [np.nan, *sheet[1][0, 1:]]])
    with pytest.warns(UserWarning, match=r"1 row.* far outside .* column 2 "):
        errors, deviations = model.transform(rows, True)[1], model.impute(rows, True)[1]
    assert (errors[0] > 5 * errors[1]).all()
    assert deviations[0, 0] > sheet[0].std() > deviations[1, 0]
