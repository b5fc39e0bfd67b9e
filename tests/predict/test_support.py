import numpy as np
import pytest

from lpp_gplvm.predict.support import Support

random = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("column", "low", "high"),
    [
        (random.normal(size=200), -np.inf, np.inf),
        (random.lognormal(size=200), 0, np.inf),
        (-random.lognormal(size=200), -np.inf, 0),
        (random.integers(2, size=200), 0, 1),
        (random.integers(1, 6, size=200), 1, 5),
        (np.r_[np.zeros(100), np.arange(100)], 0, np.inf),
        (np.clip(random.normal(128, 100, size=200), 0, 255), 0, 255),
        (np.arange(1, 5), -np.inf, np.inf),
    ],
)
def test_bounds_of_plain_columns_ignore_gaps(column, low, high):
    support = Support.of(np.r_[column, np.full(500, np.nan)][:, None])
    assert (support.low[0], support.high[0]) == (low, high)


def test_clipping_moves_only_what_is_outside():
    support = Support.of(np.c_[random.integers(2, size=50), random.normal(size=50)])
    clipped = support.clip(np.array([[1.2, 9.0], [-0.1, -9.0], [0.4, np.nan]]))
    np.testing.assert_array_equal(clipped, [[1, 9], [0, -9], [0.4, np.nan]])
