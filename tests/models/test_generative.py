import numpy as np
import pandas as pd
import pytest
from sklearn.impute import KNNImputer
from sklearn.manifold import trustworthiness

from lpp_gplvm import GPLVM, LPPGPLVM, BackConstrainedGPLVM

SOLVERS = ["exact", "lattice", "inducing"]


def with_gaps(Y, share=0.25):
    return np.where(np.random.default_rng(0).random(Y.shape) < share, np.nan, Y)


@pytest.fixture(
    scope="module",
    params=[
        (kind, solver) for kind in (GPLVM, LPPGPLVM, BackConstrainedGPLVM) for solver in SOLVERS
    ],
    ids=lambda param: f"{param[0].__name__}-{param[1]}",
)
def model(request, sheet):
    kind, solver = request.param
    fitted = kind(solver=solver, max_iter=50, random_state=0).fit(sheet[0])
    assert fitted.solver_ == solver
    return fitted


def test_decoding_answers_in_the_users_units_with_honest_error_bars(model, sheet):
    mean, deviation = model.inverse_transform(model.transform(sheet[1]), return_std=True)
    assert np.abs(mean - sheet[1]).mean() < 0.2 * sheet[1].std()
    assert 0.8 < np.mean(np.abs(mean - sheet[1]) < 1.645 * deviation) < 0.97


def test_uncertainty_rises_away_from_the_map(model, sheet):
    places = np.array([model.embedding_[0], [1e3, 1e3]])
    mean, deviation = model.inverse_transform(places, return_std=True)
    np.testing.assert_allclose(mean[1], sheet[0].mean(axis=0))
    assert (deviation[1] > 2 * deviation[0]).all()
    np.testing.assert_allclose(model.uncertainty(places), np.sqrt(np.mean(deviation**2, axis=1)))


def test_rows_off_the_manifold_score_lower(model, sheet):
    shuffled = np.random.default_rng(0).permuted(sheet[1], axis=0)
    threshold = np.quantile(model.score_samples(sheet[1]), 0.05)
    assert np.mean(model.score_samples(shuffled) < threshold) > 0.9


@pytest.mark.parametrize("kind", [GPLVM, LPPGPLVM])
@pytest.mark.parametrize("solver", SOLVERS)
def test_fitting_and_imputing_with_gaps(kind, solver, sheet):
    Y, held = with_gaps(sheet[0]), with_gaps(sheet[1])
    model, gaps = kind(solver=solver, max_iter=50, random_state=0).fit(Y), np.isnan(held)
    assert trustworthiness(sheet[0], model.embedding_) > 0.97
    filled, deviation = model.impute(held, return_std=True)
    np.testing.assert_array_equal(filled[~gaps], held[~gaps])
    np.testing.assert_array_equal(deviation > 0, gaps)
    errors = np.abs(filled - sheet[1])[gaps]
    assert errors.mean() < np.abs(KNNImputer().fit(Y).transform(held) - sheet[1])[gaps].mean()
    assert 0.78 < np.mean(errors < 1.645 * deviation[gaps]) < 0.98


def test_a_row_with_fewer_observed_values_is_placed_less_surely(sheet):
    model = GPLVM(max_iter=50).fit(sheet[0])
    full = model.transform(sheet[1], return_std=True)[1]
    partial = model.transform(np.where(np.arange(10) < 3, sheet[1], np.nan), return_std=True)[1]
    assert np.median(partial / full) > 1.3


def test_empty_rows_and_columns_are_named(sheet):
    frame = pd.DataFrame(
        sheet[0][:20].copy(), columns=list("abcdefghij"), index=[f"r{i}" for i in range(20)]
    )
    with pytest.raises(ValueError, match="Column 'c' has no observed value"):
        GPLVM().fit(frame.assign(c=np.nan))
    model = GPLVM(max_iter=2).fit(frame.to_numpy())
    frame.loc["r4"] = np.nan
    with pytest.raises(ValueError, match="Row 'r4' has no observed value"):
        GPLVM().fit(frame)
    with pytest.raises(ValueError, match=r"Row 4 \(counting from 0\)"):
        model.impute(frame.to_numpy())
