"""Error bars cover what they promise, and answers respect the data."""

import numpy as np
import pytest

from lpp_gplvm import GPLVM, LPPGPLVM, BackConstrainedGPLVM

MODELS = {
    "default": lambda **given: LPPGPLVM(random_state=0, **given),
    "paper": lambda: LPPGPLVM(prior="ratio", max_iter=100),
    "gplvm": lambda: GPLVM(max_iter=100),
    "back constraints": lambda: BackConstrainedGPLVM(max_iter=60),
}


def covered(mean, std, truth, z=1.645):
    return np.abs(mean - truth) < z * std


@pytest.fixture(scope="module")
def uneven():
    """A curved sheet whose columns have very different amounts of noise."""
    random = np.random.default_rng(0)
    Y = np.sin(random.uniform(-1.5, 1.5, (1200, 2)) @ random.normal(size=(2, 8)))
    return np.split(Y + np.geomspace(0.03, 0.5, 8) * random.normal(size=Y.shape), [400])


@pytest.mark.parametrize("name", MODELS)
def test_decoded_columns_are_each_covered_on_new_rows_and_on_the_fitted_table(name, uneven):
    model = MODELS[name]().fit(uneven[0])
    for rows in uneven:
        mean, std = model.inverse_transform(model.transform(rows), return_std=True)
        assert covered(mean, std, rows).mean() == pytest.approx(0.9, abs=0.03)
        # The noisiest columns shape the map, and run a few points low on new rows.
        assert covered(mean, std, rows).mean(axis=0) == pytest.approx(0.89, abs=0.065)
        assert covered(mean, std, rows, 0.674).mean() == pytest.approx(0.5, abs=0.08)
        assert covered(mean, std, rows, 2.576).mean() > 0.97
        assert (std.mean(axis=0) < 1.3 * (mean - rows).std(axis=0)).all()


def test_fifty_rows_are_enough(uneven):
    shares = []
    for rows in np.split(uneven[0], 8):
        model = MODELS["default"]().fit(rows)
        shares += [covered(*model.inverse_transform(model.transform(uneven[1]), True), uneven[1])]
    assert np.mean(shares, axis=(0, 1)) == pytest.approx(0.9, abs=0.06)


def test_continuous_columns_beside_one_hot_ones_are_covered():
    random = np.random.default_rng(1)
    numbers = random.normal(size=(1100, 1)) + random.normal(size=(1100, 3))
    Y, new = np.split(np.hstack([numbers, np.eye(20)[random.integers(20, size=1100)]]), [500])
    model = MODELS["default"](column_scales=Y.std(axis=0)).fit(Y)
    mean, std = model.inverse_transform(model.transform(new), return_std=True)
    assert covered(mean, std, new)[:, :3].mean(axis=0) == pytest.approx(0.9, abs=0.055)
    assert 0 <= mean[:, 3:].min() <= mean[:, 3:].max() <= 1


def test_the_place_of_a_row_with_gaps_covers_that_of_the_complete_row(digits):
    model, rows, widths = MODELS["default"]().fit(digits[0]), digits[2][:150], []
    complete, draws = model.transform(rows), np.random.default_rng(0).random(rows.shape).argsort()
    for observed in (3, 12, 32, 56):
        places, std = model.transform(np.where(draws < observed, rows, np.nan), return_std=True)
        assert covered(places, std, complete).mean() == pytest.approx(0.9, abs=0.06)
        widths.append(np.median(std))
    assert widths == sorted(widths, reverse=True)
    assert widths[0] > 0.5 * model.embedding_.std() > 10 * widths[-1]


def test_a_row_unlike_all_others_could_be_anywhere(digits):
    model, rows = MODELS["default"]().fit(digits[0]), digits[2][:30]
    usual = model.transform(rows, return_std=True)[1]
    unlike = model.transform(16 - rows, return_std=True)[1]
    assert unlike.min() > 0.5 * model.embedding_.std() > 10 * np.median(usual)


@pytest.mark.filterwarnings("ignore:.*(further out than|far outside) the")
@pytest.mark.parametrize(("count", "value"), [(5, 100.0), (1, -1e6)])
@pytest.mark.parametrize("name", ["default", "gplvm"])
def test_far_rows_decode_to_their_values_and_spare_the_rest(name, count, value):
    Y = np.random.default_rng(0).normal(size=(600 + count, 5))
    Y[600:] += value
    model = MODELS[name]().fit(Y)
    mean, std = model.inverse_transform(model.embedding_, return_std=True)
    np.testing.assert_allclose(mean[600:], Y[600:], rtol=0.1)
    assert covered(mean, std, Y, 4.0)[600:].all()
    assert np.std((mean - Y)[:600]) < 0.8


def test_fills_stay_within_bounds_and_masks_count_as_gaps():
    random = np.random.default_rng(0)
    Y = np.maximum(random.normal(size=(200, 1)) + 0.5 * random.normal(size=(200, 6)), 0) ** 2
    gaps = random.random(Y.shape) < 0.15
    masked = np.ma.masked_array(np.where(gaps, -999, Y), gaps)
    model = MODELS["default"]().fit(masked)
    filled = model.impute(masked)
    assert filled.min() >= 0
    assert np.std((filled - Y)[gaps]) < 0.9 * Y.std()
    np.testing.assert_array_equal(filled, model.impute(masked.filled(np.nan)))


def test_a_mixed_batch_gets_the_places_and_error_bars_of_its_rows_alone(sheet):
    model = LPPGPLVM(max_iter=10, random_state=0).fit(sheet[0][:60])
    rows = np.vstack([sheet[1][:2], sheet[0][:2], sheet[1][2:3]])
    places, std = model.transform(rows, return_std=True)
    np.testing.assert_array_equal(places, model.transform(rows))
    alone = [model.transform([row], return_std=True)[1][0] for row in rows]
    np.testing.assert_allclose(std, alone, rtol=1e-5)
