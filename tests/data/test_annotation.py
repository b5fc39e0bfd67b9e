import numpy as np
import pandas as pd
import pytest

from lpp_gplvm.data.annotation import Annotation

ROWS = np.arange(400)
CASES = {
    "25 clusters": (ROWS % 25, 25),
    "90 clusters from 1": (ROWS % 90 + 1.0, 90),
    "clusters and noise": (ROWS % 50 - 1, 50),
    "site codes": (100 * (ROWS % 18), 18),
    "clusters with one gone": (np.delete(np.arange(26), 7)[ROWS % 25], 25),
    "young ages": (ROWS % 27 + 18, None),
    "doses": (10.0 ** -(ROWS % 4), 4),
    "flags": (ROWS < 9, 2),
    "three rows": (ROWS[:3], 3),
    "ages": (ROWS % 60 + 18, None),
    "row numbers": (ROWS, None),
    "tenths": (ROWS % 25 / 10, None),
    "a dozen weights": (ROWS[:12] * 7 + 50, None),
}


@pytest.mark.parametrize(("cells", "count"), CASES.values(), ids=CASES)
def test_numbers_and_their_text_are_judged_alike(cells, count):
    for form in (cells, list(map(str, cells)), [str(it).replace(".", ",") for it in cells]):
        annotation = Annotation.of("x", form)
        assert (annotation.classes and len(annotation.classes)) == count
        expected = cells if count is None else np.unique(cells, return_inverse=True)[1]
        np.testing.assert_array_equal(annotation.values, expected)


def test_a_categorical_is_classes_in_its_own_order():
    cells = pd.Categorical([0.5, None, 0.25, *ROWS[1:]], [9e9, 0.5, 0.25, *ROWS[1:]])
    annotation = Annotation.of("x", cells)
    assert annotation.classes[:3] == ["0.5", "0.25", "1"]
    np.testing.assert_array_equal(annotation.values[:3], [0, np.nan, 1])


@pytest.mark.parametrize("gap", ["", None, np.nan, pd.NA])
def test_every_kind_of_gap_is_no_class(gap):
    annotation = Annotation.of("x", ["b10", gap, "B9"])
    assert annotation.classes == ["B9", "b10"]
    np.testing.assert_array_equal(annotation.values, [1, np.nan, 0])
    assert np.isnan(Annotation.of("x", [gap, gap]).values).all()


@pytest.mark.parametrize("form", ["{:05}", "1_{}", "{},200", "<0.{}"])
def test_text_that_only_resembles_numbers_is_classes(form):
    assert len(Annotation.of("x", [form.format(row + 1) for row in ROWS]).classes) == 400


def test_many_dates_are_a_measurement_and_few_are_classes():
    dates = pd.date_range("2020-01-01", periods=400)
    for form in (dates, dates.astype(str), dates.date, dates.tz_localize("UTC")):
        annotation = Annotation.of("visit", form)
        assert annotation.name == "visit (year)"
        assert annotation.values[[0, 183, 366]].tolist() == [2020, 2020.5, 2021]
    np.testing.assert_array_equal(Annotation.of("x", dates - dates[0]).values, ROWS)
    assert Annotation.of("x", dates[ROWS % 2]).classes == ["2020-01-01", "2020-01-02"]
