"""`explain` on planted columns, and against SciPy's rank statistics."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from lpp_gplvm import GPLVM, LPPGPLVM, BackConstrainedGPLVM, BayesianGPLVM, load

GROUP = np.arange(200) < 50


def planted(shifts=(3, -2, 1), width=30):
    Y = np.random.default_rng(0).normal(size=(200, width))
    Y[GROUP, 5 : 5 + len(shifts)] += shifts
    return Y


def fitted(Y, **settings):
    return LPPGPLVM(max_iter=5, random_state=0).fit(Y, **settings)


@pytest.mark.parametrize("kind", [LPPGPLVM, GPLVM, BackConstrainedGPLVM, BayesianGPLVM])
def test_planted_columns_lead_in_order_whatever_their_units(kind, tmp_path):
    Y = pd.DataFrame(planted() * np.logspace(-2, 2, 30) + 7).add_prefix("x")
    Y.iloc[[60, 70]] = Y.iloc[0]
    kind(2, max_iter=5, random_state=0).fit(Y).save(tmp_path / "model")
    table = load(tmp_path / "model").explain(GROUP)
    assert table.index[:3].tolist() == ["x5", "x6", "x7"]
    Y = Y[table.index]
    np.testing.assert_allclose(table["difference"], Y[GROUP].mean() - Y[~GROUP].mean(), atol=1e-9)
    np.testing.assert_allclose(table["group_std"], Y[GROUP].std(ddof=0))


def test_separation_is_the_distance_between_ranks():
    Y, halves = planted().round(), np.arange(200) < 100
    Y[:, 0] = np.where(halves, 0, np.tile([-1, 1], 100))
    table = fitted(Y).explain(halves).sort_index()
    ranks = stats.rankdata(Y, axis=0).T / 200
    expected = [2 * stats.wasserstein_distance(it[halves], it[~halves]) for it in ranks]
    np.testing.assert_allclose(table["separation"], expected, atol=1e-12)
    assert table["separation"].idxmax() == 0
    area = stats.mannwhitneyu(Y[GROUP, 5], Y[~GROUP, 5]).statistic / (50 * 150)
    assert fitted(Y).explain(GROUP)["separation"][5] == pytest.approx(2 * area - 1)


def test_perfect_separations_are_ordered_by_their_size():
    assert fitted(planted((10, 30, -20))).explain(GROUP).index[:3].tolist() == [6, 7, 5]


def test_neither_a_wild_value_nor_gaps_nor_a_constant_mislead():
    Y = planted()
    Y[100, 5], Y[:, 0], Y[GROUP, 1], Y[1:50, 2], Y[0, 2] = 999999, 4, np.nan, np.nan, 9
    with pytest.warns(UserWarning, match="further out"):
        table = fitted(Y).explain(GROUP)
    assert table.index[:3].tolist() == [5, 6, 7]
    assert table.index[-1] == 1
    assert (table["separation"][0], table["group_size"][2], table["group_mean"][2]) == (0, 1, 9)


def test_a_second_group_and_positions():
    Y = planted()
    Y[50:100] = Y[:50] + 2.5 * np.eye(30)[20]
    table = fitted(Y).explain(range(50), np.arange(50, 100))
    assert (table.index[0], table["difference"].iloc[0]) == (20, pytest.approx(-2.5))
    assert table["separation"].iloc[1] == 0


def test_a_batchs_effect_is_left_out_unless_the_rows_are_given():
    Y, batch = planted(), np.arange(200) % 2 == 0
    Y[batch, 0] += 6
    model = fitted(Y, covariates=batch)
    assert model.explain(batch)["separation"][0] < 0.2
    assert model.explain(batch, X=Y)["separation"][0] > 0.99


def test_markers_in_sparse_counts_are_found_with_or_without_the_rows():
    rates = np.full((200, 400), 0.2)
    rates[GROUP, 10:15] = 4
    counts = sparse.csr_array(np.random.default_rng(0).poisson(rates))
    model = LPPGPLVM(counts=True, max_iter=5).fit(counts)
    exact, estimated = model.explain(GROUP, X=counts), model.explain(GROUP)
    assert set(exact.index[:5]) == set(estimated.index[:5]) == set(range(10, 15))
    totals = counts.sum(axis=1)
    logs = np.log1p(counts.toarray()[:, 10] * np.median(totals) / totals)
    assert exact["group_mean"][10] == pytest.approx(logs[GROUP].mean())
    np.testing.assert_allclose(estimated.loc[10], exact.loc[10], rtol=0.25)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([GROUP[:-1]], "each of the 200"),
        ([GROUP.astype(int)], "distinct positions"),
        ([[200]], "distinct positions"),
        ([np.where(GROUP, "a", "b")], "True or False"),
        ([[]], "no row"),
        ([GROUP | True], "every row"),
        ([GROUP, [0, 99]], "share 1 row"),
        ([GROUP, None, np.ones((5, 30))], "200 training rows"),
    ],
)
def test_a_bad_group_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        fitted(planted()).explain(*arguments)
