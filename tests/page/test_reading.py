"""What the page shows is true, whole and on the screen."""

import numpy as np
import pytest
from matplotlib import colormaps
from scipy import sparse

from lpp_gplvm import LPPGPLVM
from lpp_gplvm.data.tables.scaling import ColumnScaling
from lpp_gplvm.plots.page import decoding, writer

MARKUP = '</script><img src=x onerror="alert(1)"><b>$a_1$ 日本語 &amp;'
PHONE = (390, 760)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_any_place_decodes_in_the_users_units(show, waves, dimensions):
    model = waves(dimensions=dimensions)
    scaling = ColumnScaling("columns", np.array([0, 100, -5.0]), np.array([1, 20, 0.1]))
    page = show(model, values=scaling.invert(model.rows), scaling=scaling)
    page.point_at(1.3, -0.7)
    mean, std = model.inverse_transform(np.array([[1.3, -0.7]])[:, :dimensions], True)
    shown_mean, shown_std = page.decoded()
    np.testing.assert_allclose(scaling.apply(shown_mean), mean[0], atol=0.03)
    np.testing.assert_allclose(shown_std / scaling.scale, std[0], atol=0.02)
    assert page.is_hidden("#tip")


@pytest.mark.parametrize("size", [(1280, 800), PHONE])
def test_every_feature_is_named_and_no_number_is_cut(show, waves, size):
    model, scales = waves(width=48), np.logspace(-7, 9, 48)
    scaling = ColumnScaling("columns", 50 * scales, scales)
    names = [f"a_long_name_without_any_space_{at}" for at in range(48)]
    page = show(
        model, size=size, values=scaling.invert(model.rows), scaling=scaling, features=names
    )
    page.find("r0")
    assert page.texts("#profile th") == names
    np.testing.assert_allclose(page.decoded()[1], 0.65 * scales, rtol=0.05)
    np.testing.assert_allclose(scaling.apply(page.decoded()[0]), model.rows[0], atol=0.06)
    cut = "cells => cells.filter(c => c.scrollWidth > c.clientWidth || c.getBoundingClientRect().right > innerWidth).length"  # noqa: E501
    assert page.locator("#profile td:not(.bar)").evaluate_all(cut) == 0


def test_a_wild_value_changes_no_other_rows_value_or_colour(show):
    values = np.random.default_rng(0).poisson(10, (60, 4)).astype(float)
    values[:5, 0], values[:5, 1] = [999999, 13, 14, 15, 9], [0.1, 123.456789, np.nan, 1e-9, -3]
    values[:, 1:] += [0, 0, 1_700_000_000.5]
    with pytest.warns(UserWarning, match="further out"):
        model = LPPGPLVM(random_state=0).fit(values)
    page = show(model, model.page())
    page.select_option("#colour", label="column 0")
    assert (
        page.text("#key-note")
        == f"The scale is clipped: values span {values[:, 0].min():.0f} to 999999."
    )
    low, high = values[1:, 0].min(), values[1:, 0].max()
    assert page.text("#scale-high") == f"≥ {high:.0f}"
    for row in range(5):
        page.find(str(row))
        own = [np.nan if it == "missing" else float(it) for it in page.texts("td.own")]
        np.testing.assert_array_equal(own, values[row])
        mean, std = model.inverse_transform(model.embedding_[[row]], return_std=True)
        assert (np.abs(page.decoded()[0] - mean) < 0.2 * std).all()
    page.find("4")
    expected = colormaps["viridis"]((9 - low) / (high - low), bytes=True)
    np.testing.assert_allclose(page.dot_at(page.pin_centre()), expected, atol=4)


def test_the_key_names_the_label_and_every_class_in_full(show, waves):
    long = [f"a class whose name runs on and on before it differs {row % 2}" for row in range(100)]
    colors = {"cluster": np.arange(100) % 25, "kind": long, "dose": np.linspace(0, 1, 100)}
    page = show(waves(100), colors=colors)
    assert page.text("#key-name") == "cluster"
    assert page.texts("#classes button") == list(map(str, range(25)))
    assert len({tuple(page.dot_at(page.pixel_of(row))) for row in range(25)}) == 25
    assert page.text("#shading-key").split() == ["low", "high", "not", "decoded"]
    page.select_option("#colour", label="kind")
    assert page.texts("#classes button") == long[:2]
    page.select_option("#colour", label="dose")
    assert (page.text("#scale").split(), page.texts("#key-note")) == (["0", "1"], [""])


def test_the_shading_is_darkest_where_the_model_is_least_sure(show, waves):
    model = waves()
    model.uncertainty = lambda X: np.hypot(X[:, 0] - 3.36, X[:, 1] - 3.36)
    greys = show(model).greys("#shade").reshape(64, 64)
    assert (greys[0, -1], greys[-1, 0]) == (255, 204)


@pytest.mark.parametrize("size", [(1280, 800), (640, 720), PHONE])
def test_pictures_are_on_the_screen_and_leave_with_the_square(show, waves, size):
    model = waves(width=20)
    page = show(model, size=size, image_shape=(5, 4), colors={"label": np.arange(12) % 10})

    def as_greys(pixels):
        return 255 * (pixels - model.rows.min()) / np.ptp(model.rows)

    page.point_at(*model.embedding_[2])
    assert page.text("#tip") == "ID: r2\nlabel: 2"
    np.testing.assert_allclose(page.greys("#row-picture"), as_greys(model.rows[2]), atol=1)
    page.point_at(1, -0.5)
    expected = as_greys(model.inverse_transform(np.array([[1, -0.5]]))[0])
    np.testing.assert_allclose(page.greys("#decoded-picture"), expected, atol=5)
    box = page.box("#decoded-picture")
    assert box["height"] > 80 and box["bottom"] <= size[1] and box["right"] <= size[0]
    assert page.is_hidden("#row-picture") and page.box("#map")["height"] > 0.35 * size[1]

    page.click("#zoom-out")
    page.point_at(3.6, 0.5)
    assert "outside the decoded square" in page.text("#place")
    assert page.is_hidden("#decoded-picture")
    assert "204, 204, 204" in page.evaluate("getComputedStyle(map).backgroundImage")


def test_users_text_stays_text(show, waves):
    page = show(
        waves(4, 1),
        title=MARKUP,
        ids=[MARKUP] * 4,
        colors={MARKUP: [MARKUP] * 4},
        features=[MARKUP],
    )
    assert page.title() == page.text("h1") == page.text("#key-name") == MARKUP
    page.fill("#search", MARKUP[:20])
    assert [text.startswith(MARKUP) for text in page.texts("#matches button")] == [True] * 6 + [
        False
    ]
    page.click("#matches button >> nth=1")
    assert page.text("#row-name").startswith(f"ID: {MARKUP}")
    assert page.texts("#classes button, #profile th") == [MARKUP] * 2
    assert page.locator("img, b").count() == 0


def test_rows_beyond_the_budget_are_sampled_and_said_to_be(show, waves, monkeypatch):
    monkeypatch.setattr(writer, "MAX_VALUE_BYTES", 4000)
    monkeypatch.setattr(decoding, "MOST_ANCHORS", 10)
    model = waves(400)
    page = show(model, colors={"half": np.arange(400) < 200})
    held = int(page.text_content("#contents").split("values of ")[1].split(" rows drawn")[0])
    assert 140 < held <= 4000 / 24
    found = []
    for row in range(8):
        page.find(f"r{row}")
        np.testing.assert_allclose(page.decoded()[0], model.rows[row], atol=0.02)
        found.append("does not hold" not in page.text("#place"))
        own = [float(it) for it in page.texts("td.own") if it]
        np.testing.assert_allclose(own, model.rows[row] if found[-1] else [], atol=1e-5)
    assert 0 < sum(found) < 8
    page.find("True")
    assert page.contrast()["difference"].iloc[0] == pytest.approx(1.27, abs=0.25)
    assert "only some rows" in page.text("#group-note")
    assert list(page.saved_rows().columns) == ["ID", "half", "map_1", "map_2"]


def test_any_of_thousands_of_sparse_features_is_found(show, waves):
    values = sparse.random_array((12, 3000), density=0.2, rng=0, format="lil", dtype=np.float32)
    values[:, 2999] = np.where(np.arange(12) == 5, 0.3, 0)[:, None]
    page = show(waves(width=3000), values=values.tocsr())
    page.find("F2999")
    assert page.text("#key-name") == page.text("#colour option:checked") == "f2999"
    assert page.dot_at(page.pixel_of(5))[0] > 240 > 80 > page.dot_at(page.pixel_of(4))[0]
    page.find("r5")
    page.fill("#feature-filter", "f2999")
    assert page.texts("td.own") == ["0.3"]
    assert "200 features that vary most" in page.text_content("#contents")


def test_it_works_in_a_notebooks_frame(show, waves, tmp_path):
    model = LPPGPLVM(random_state=0).fit(waves(30).rows)
    page = show(model, made := model.page(title=MARKUP))
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{made._repr_html_()}', "utf-8")
    page.goto((tmp_path / "cell.html").as_uri())
    frame = page.frame_locator("iframe")
    frame.locator("body[data-ready]").wait_for()
    assert frame.locator("h1").inner_text() == MARKUP
