import numpy as np
import pytest
from scipy.stats import beta, norm
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import KNNImputer
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsClassifier

from lpp_gplvm.predict import fill_columns, fill_forest, fill_gaussian, fill_local, fill_search
from lpp_gplvm.predict.filling import Filler


def hide(Y, share, seed=0):
    return np.where(np.random.default_rng(seed).random(Y.shape) < share, np.nan, Y)


def factors(N, D, noise, seed=0):
    random = np.random.default_rng(seed)
    loadings = random.normal(size=(3, D))
    Y = random.normal(size=(N, 3)) @ loadings + noise * random.normal(size=(N, D))
    return Y, loadings.T @ loadings + noise**2 * np.eye(D)


def error(filled, truth, H):
    return np.sqrt(np.mean((filled - truth)[np.isnan(H)] ** 2))


def coverage(answer, truth, H, level=0.9, axis=None):
    filled, std = answer
    inside = np.abs(filled - truth) < norm.ppf(0.5 + level / 2) * std
    return inside.sum(axis=axis) / np.isnan(H).sum(axis=axis)


def fitted(H):
    return Filler(H).fill(H, np.arange(len(H)), with_std=True)


def conditional(C, row):
    m, o = np.isnan(row), ~np.isnan(row)
    gain = C[np.ix_(m, o)] @ np.linalg.inv(C[np.ix_(o, o)])
    return gain @ row[o], np.sqrt(np.diag(C[np.ix_(m, m)] - gain @ C[np.ix_(o, m)]))


@pytest.mark.parametrize("D", [7, 200])
def test_the_gaussian_matches_the_block_formula(D):
    Y, C = factors(6, D, 0.5)
    H = hide(Y, 0.5)
    gaussian = fill_gaussian.Gaussian(np.array([0, D]), np.zeros(D), np.linalg.inv(C))
    found = gaussian.given(H)[0]
    for i, row in enumerate(H):
        np.testing.assert_allclose(found[:, i, np.isnan(row)], conditional(C, row), atol=1e-8)


@pytest.mark.parametrize("n", [1, 3, 4, 17, 48, 70])
def test_the_inverse_matches_lapack_and_reads_only_the_lower_triangle(n):
    C = factors(1, n, 0.1)[1]
    found = fill_gaussian.inverse(np.tril(C))
    np.testing.assert_allclose(found, np.linalg.inv(C), rtol=1e-8, atol=1e-8)


def test_a_columns_line_matches_scikit_learns_ridge_regression():
    Y = factors(200, 12, 1.0)[0] + 3
    terms = np.c_[np.ones(200), Y]
    line = fill_columns._line(terms.T @ terms)
    peer = RidgeCV(fill_columns._RIDGES).fit(Y[:, :-1], Y[:, -1])
    np.testing.assert_allclose([*line.slopes, line.intercept], [*peer.coef_, peer.intercept_], 1e-6)
    assert line.error == pytest.approx(np.sqrt(-peer.best_score_), rel=0.01)


def test_a_forest_is_as_good_as_scikit_learns_and_can_leave_out_a_fold():
    X, folds = np.random.default_rng(0).normal(size=(1500, 9)), np.arange(1000) % 5
    y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2]
    forest = fill_forest.Forest(X[:1000], y[:1000], folds, 5)
    peer = ExtraTreesRegressor(50, max_features=3, min_samples_split=5, random_state=0)
    peer.set_params(bootstrap=True, max_samples=0.9).fit(X[:1000], y[:1000])
    found, wanted = forest.predict(X[1000:], None)[0], peer.predict(X[1000:])
    assert np.std(found - y[1000:]) < 1.05 * np.std(wanted - y[1000:])
    spoiled = fill_forest.Forest(X[:1000], np.where(folds == 2, 1e3, y[:1000]), folds, 5)
    assert spoiled.predict(X, 2)[0].max() <= y.max() < spoiled.predict(X, None)[0].max()


def test_kriging_matches_a_gp_on_the_neighbours_that_have_each_column():
    random, K = np.random.default_rng(0), factors(1, 31, 0.3)[1]
    targets, known = random.normal(size=(4, 30)), random.random((30, 4)) < 0.7
    found = fill_local._krige(K.copy(), np.c_[targets, np.ones(4)], known, *map(np.arange, (30, 4)))
    for g, has in enumerate(known.T):
        t = targets[g, has]
        means, stds = conditional(K, np.r_[np.where(has, targets[g], np.nan), np.nan])
        amplitude = np.sqrt(t @ np.linalg.solve(K[:30, :30][np.ix_(has, has)], t) / len(t))
        np.testing.assert_allclose(found[:, g], [means[-1], amplitude * stds[-1]], rtol=1e-8)


@pytest.mark.parametrize(("N", "recall"), [(500, 0.999), (20_000, 0.9)])
def test_the_search_finds_the_nearest_other_rows(N, recall):
    Y = factors(N, 8, 0.3)[0]
    H = hide(Y[:50], 0.2)
    found = fill_search.Search(Y, np.arange(N)).nearest(H, np.arange(50), 10)
    exact = np.argsort(np.nansum((H[:, None] - Y) ** 2, axis=2), axis=1)[:, 1:11]
    assert np.mean([np.isin(a, b) for a, b in zip(found, exact, strict=True)]) > recall


@pytest.mark.parametrize("noise", [0.1, 3.0])
def test_gaussian_rows_are_filled_nearly_as_well_as_by_their_true_covariance(noise):
    Y, C = factors(400, 15, noise)
    best = (H := hide(Y, 0.15)).copy()
    for row in best:
        row[np.isnan(row)] = conditional(C, row)[0]
    assert error(Filler(H).completed(), Y, H) < 1.06 * error(best, Y, H)


def test_plain_noise_is_filled_as_by_column_means():
    H = hide(Y := np.random.default_rng(0).normal(size=(300, 20)), 0.2)
    assert error(Filler(H).completed(), Y, H) < 1.01 * error(np.nanmean(H, axis=0), Y, H)


def test_a_real_table_is_filled_better_than_by_scikit_learns_neighbours():
    Y = load_wine().data
    H = hide(Y := Y / Y.std(axis=0), 0.2)
    assert error(Filler(H).completed(), Y, H) < 0.95 * error(KNNImputer().fit_transform(H), Y, H)


def test_repeated_ratings_count():
    random = np.random.default_rng(2)
    Y = np.round(4.5 + 0.6 * random.normal(size=(3000, 1)) + 0.5 * random.normal(size=(3000, 3)))
    Y = np.clip(Y, 1, 5)
    H = Y[2000:] * [np.nan, 1, 1]
    filled = Filler(*np.unique(Y[:2000], axis=0, return_counts=True)).fill(H)[0]
    assert filled[:, 0].mean() == pytest.approx(Y[2000:, 0].mean(), abs=0.05)
    assert error(filled, Y[2000:], H) < 0.9 * Y[:, 0].std()


def test_copied_rows_do_not_narrow_the_bars():
    Y = factors(800, 6, 1.0)[0]
    H = hide(Y[200:], 0.2)
    assert 0.85 < coverage(Filler(Y[:200], np.full(200, 3)).fill(H, None, True), Y[200:], H) < 0.95


@pytest.mark.parametrize(("level", "slack"), [(0.5, 0.1), (0.9, 0.05), (0.99, 0.025)])
def test_bars_hold_in_each_column_beside_one_hot_columns(level, slack):
    random = np.random.default_rng(0)
    Y = np.c_[factors(3600, 4, 1.0)[0], np.eye(20)[random.integers(20, size=3600)]]
    H = hide(Y[600:], 0.2)
    covered = coverage(Filler(Y[:600]).fill(H, None, True), Y[600:], H, level, axis=0)
    np.testing.assert_allclose(covered[:4], level, atol=slack)


def test_bars_from_fifty_rows_hold_and_are_not_merely_wide():
    Y = factors(1050, 10, 0.5)[0]
    answer = Filler(Y[:50]).fill(H := hide(Y[50:], 0.2), None, True)
    assert 0.85 < coverage(answer, Y[50:], H) < 0.95
    assert answer[1][np.isnan(H)].mean() < 1.2 * error(answer[0], Y[50:], H)


def test_bars_hold_for_two_batches_that_measured_different_columns():
    Y = load_breast_cancer().data
    H, first = Y.copy(), np.random.default_rng(0).random(len(Y)) < 0.5
    H[first, :10] = H[~first, -10:] = np.nan
    assert 0.85 < coverage(fitted(H), Y, H) < 0.95


def test_bars_hold_for_a_mostly_missing_column():
    """Sixty values fix a column's coverage only to within a few points, so draws are averaged."""
    Y, covered = factors(600, 8, 0.5)[0], []
    for column in range(8):
        H = np.where(np.arange(8) == column, hide(Y, 0.9, seed=column), Y)
        covered.append(coverage(fitted(H), Y, H))
    assert 0.87 < np.mean(covered) < 0.93
    # A bar at the 55th smallest of 60 errors covers a share that follows Beta(55, 6).
    assert min(covered) > beta.ppf(0.01 / len(covered), 55, 6)


def test_a_rare_far_group_is_filled_from_its_own_kind():
    Y = np.random.default_rng(0).normal(size=(605, 5)) + 100 * (np.arange(605) >= 600)[:, None]
    H = Y.copy()
    H[-1, 0] = np.nan
    filled, std = fitted(H)
    assert abs(filled[-1, 0] - 100) < min(30, 2 * std[-1, 0])


def test_columns_never_seen_together_get_their_whole_spread():
    random = np.random.default_rng(0)
    H = (Y := random.normal(size=(400, 1)) + 0.1 * random.normal(size=(400, 4))).copy()
    H[:200, :2] = H[200:, 2:] = np.nan
    assert 0.85 < coverage(fitted(H), Y, H) < 0.95


def test_a_far_row_gets_wide_bars():
    Y = factors(300, 6, 0.3)[0]
    near = Y[0] * [np.nan, 1, 1, 1, 1, 1] + 0.01
    std = Filler(Y).fill(np.array([near, near + 30 * np.eye(6)[1]]), None, True)[1][:, 0]
    assert std[1] > 4 * std[0]


def test_an_outlier_keeps_its_value_and_spoils_no_other_fill():
    spoiled = (H := hide(Y := factors(300, 6, 0.3)[0], 0.15)).copy()
    spoiled[0] = [1e9, 0, 0, 0, 0, np.nan]
    clean, filled = Filler(H).completed(), Filler(spoiled).completed()
    assert filled[0, 0] == 1e9
    assert error(filled[1:], Y[1:], H[1:]) < 1.15 * error(clean[1:], Y[1:], H[1:])


def test_answers_follow_the_units_and_not_the_batch():
    H = hide(load_wine().data, 0.2)
    filler, own, scales = Filler(H), np.arange(len(H)), np.geomspace(1e-6, 1e6, 13)
    filled, std = filler.fill(H, own, True)
    np.testing.assert_array_equal(filled, filler.completed())
    np.testing.assert_array_equal(std > 0, np.isnan(H))
    np.testing.assert_allclose(filler.fill(H[7:9], own[7:9], True), [filled[7:9], std[7:9]])
    np.testing.assert_allclose(filler.sample(H[7:9], 5), filler.sample(H[:9], 5)[7:])
    moved = fitted((H - 40) * scales)
    np.testing.assert_allclose([moved[0] / scales + 40, moved[1] / scales], [filled, std], 1e-6)


@pytest.mark.parametrize("shape", [(1, 3), (2, 1), (2, 3), (3, 2), (40, 1), (9, 4), (12, 1100)])
def test_small_narrow_and_wide_tables_with_a_constant_column(shape):
    Y = np.c_[factors(*shape, 0.3)[0], np.full(shape[0], 7.0)]
    filler = Filler(np.r_[Y[:1], hide(Y[1:], 0.2)])
    H = np.r_[hide(Y, 0.5, seed=1), np.full((1, Y.shape[1]), np.nan)]
    filled, std = filler.fill(H, None, True)
    for answer in filled, filler.completed(), filler.sample(H, 3):
        assert np.isfinite(answer).all()
        assert (answer[..., -1] == 7).all()
    assert np.isfinite(std).all()
    np.testing.assert_array_equal(filled[~np.isnan(H)], H[~np.isnan(H)])


def test_completions_of_three_pixels_are_different_digits():
    Y, labels = load_digits(return_X_y=True)
    H = np.full((10, 64), np.nan)
    H[:, [3, 11, 60]] = Y[-10:, [3, 11, 60]]
    samples = Filler(Y[:600]).sample(H, 20)
    np.testing.assert_array_equal(samples[:, 5, [3, 11, 60]], H[:, [3, 11, 60]])
    judge = KNeighborsClassifier(1).fit(Y[600:], labels[600:])
    assert np.median([len(set(judge.predict(rows))) for rows in samples]) >= 5
    real = judge.kneighbors(Y[:600])[0].mean()
    assert judge.kneighbors(samples.reshape(-1, 64))[0].mean() < 1.25 * real


def test_bars_hold_for_columns_that_one_row_alone_makes_vary():
    random = np.random.default_rng(0)
    Y = np.sin(random.normal(size=(1500, 3)) @ random.normal(size=(3, 30)))
    Y[:, 10:] = 0
    Y[random.choice(1300, 20), np.arange(10, 30)] = 100
    gaps = random.random((200, 30)) < 0.3
    filled, std = Filler(Y[:1300]).fill(np.where(gaps, np.nan, Y[1300:]), with_std=True)
    # Even the column's mean is uncertain by its one value's share, so a fill cannot be surer.
    assert std[:, 10:][gaps[:, 10:]].min() > 0.99 * 100 / 1300
    assert np.median(np.abs(filled - Y[1300:])[:, 10:][gaps[:, 10:]]) < 100 / 1300
