import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

from lpp_gplvm import GPLVM, LPPGPLVM, BackConstrainedGPLVM, load
from lpp_gplvm.data.gait import gait
from lpp_gplvm.locality.timeline import Timeline, TimePrior

RANDOM = np.random.default_rng(0)
TIMES, NAMES = np.cumsum(RANDOM.uniform(0.5, 2, 20)), np.repeat(["a", "b"], [12, 8])


def test_the_prior_is_the_natural_splines_energy_with_the_right_gradient():
    X, order = RANDOM.normal(size=(20, 2)), RANDOM.permutation(20)
    prior = TimePrior(Timeline.of(TIMES[order], NAMES[order], 20), order, 3.0)
    parts = [(TIMES[name == NAMES], X[name == NAMES]) for name in "ab"]
    unit, energy, speeds = np.median(np.concatenate([np.diff(t) for t, _ in parts])), 0.0, []
    for t, x in parts:
        grid = np.linspace(t[0], t[-1], 20_000) / unit
        bends = CubicSpline(t / unit, x, bc_type="natural")(grid, 2)
        energy += np.trapezoid(np.sum(bends**2, axis=1), grid)
        speeds += list(np.linalg.norm(np.diff(x, axis=0), axis=1) / np.diff(t / unit))
    duration = sum(np.ptp(t) for t, _ in parts) / unit
    value, gradient = prior(X)
    assert value == pytest.approx(3 * energy / duration / np.mean(np.sqrt(speeds)) ** 4, rel=1e-4)
    step = 1e-6 * RANDOM.normal(size=X.shape)
    assert (prior(X + step)[0] - prior(X - step)[0]) / 2 == pytest.approx(np.sum(gradient * step))


@pytest.mark.parametrize("kind", [LPPGPLVM, GPLVM])
@pytest.mark.parametrize("n", [55, 150])
def test_a_cycle_is_a_smooth_loop_and_lost_frames_beat_linear_interpolation(kind, n):
    t = np.arange(float(n))
    Y, lost = gait(t, seed=7), np.flatnonzero(t % 5 == 2)
    kept = np.random.default_rng(0).permutation(np.delete(np.arange(n), lost))
    model = kind(random_state=0).fit(Y[kept], times=t[kept])
    steps = np.linalg.norm(np.diff(X := model.trajectory(t), axis=0), axis=1)
    assert steps.max() < 3 * np.median(steps)
    assert np.linalg.norm(X[30:] - X[:-30], axis=1).mean() < X.std()
    linear = (Y[lost - 1] + Y[lost + 1]) / 2
    assert np.std(model.frames(t[lost]) - Y[lost]) < 0.7 * np.std(linear - Y[lost])


def test_sequences_and_dates_survive_saving(tmp_path):
    t = np.tile(np.arange(40), 2)
    Y, names = np.vstack([gait(t[:40] + 0.0), gait(t[:40] + 100.5)]), np.repeat([1, 2], 40)
    dates = np.datetime64("2020-01-01") + t * np.timedelta64(1, "D")
    LPPGPLVM(random_state=0).fit(Y, times=dates, sequences=names).save(tmp_path / "m")
    model = load(tmp_path / "m")
    np.testing.assert_allclose(model.trajectory(dates[:40], 2), model.embedding_[40:], atol=1e-9)
    assert np.std(model.frames(dates[:40], 2) - Y[40:]) < 0.05
    with pytest.raises(ValueError, match="sequence must be one of"):
        model.trajectory(dates[:1])
    with pytest.raises(ValueError, match="first and last frames"):
        model.trajectory(dates[:1] - 1, 1)


@pytest.mark.parametrize(
    ("model", "given", "cause"),
    [
        (GPLVM(), {"times": np.arange(9)}, "one value for each of 20 rows"),
        (GPLVM(), {"times": np.arange(20) % 10}, "Rows 0 and 10 .* have the same time"),
        (GPLVM(), {"times": list("abcdefghijklmnopqrst")}, "must be numbers"),
        (GPLVM(), {"sequences": NAMES}, "needs times"),
        (GPLVM(), {"times": TIMES, "sequences": np.arange(20) // 2}, "at least three rows"),
        (BackConstrainedGPLVM(), {"times": TIMES}, "no prior over time"),
    ],
)
def test_mistakes_name_the_cause(model, given, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(gait(TIMES), **given)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_pandas_dates_serve_as_times(zone):
    dates = pd.Series(pd.date_range("2020-01-01", periods=20, freq="h", tz=zone))
    model = GPLVM(max_iter=3).fit(gait(TIMES), times=dates, sequences=np.ones(20))
    np.testing.assert_allclose(model.trajectory(dates[3], 1), model.embedding_[3:4], atol=1e-9)
