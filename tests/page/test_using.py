"""Searching, selecting, explaining and saving, by pointer, finger and keyboard."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lpp_gplvm import LPPGPLVM
from lpp_gplvm.data.tables.writer import write_csv
from lpp_gplvm.plots.page import decoding

LABELS = {"kind": ["b", "a", ""] * 4}


def test_a_pinned_row_stays_while_the_pointer_moves_on(show, waves):
    page = show(model := waves(), colors=LABELS)
    page.mouse.click(*page.pixel_of(4))
    page.point_at(*model.embedding_[6])
    assert page.texts("#row-name, #row-facts, #tip") == ["ID: r4", "kind: a", "ID: r6\nkind: b"]
    page.click("#unpin")
    assert page.text("#row-name") == "ID: r6"


def test_search_prefers_the_whole_id_and_brings_the_row_into_view(show, waves):
    page = show(waves(), ids=[f"r(1{row or ''}" for row in range(11, -1, -1)])
    page.mouse.move(*page.pixel_of(5))
    page.mouse.wheel(0, -900)
    page.find("R(1")
    assert page.text("#row-name") == "ID: r(1"
    assert page.pin_centre() == pytest.approx(page.pixel_of(11), abs=1.5)
    assert page.dot_at(page.pin_centre())[3] == 255
    page.fill("#search", "(11")
    page.click("text=Select 3 rows")
    assert page.saved_rows()["ID"].tolist() == ["r(111", "r(110", "r(11"]
    page.fill("#search", "nobody")
    assert page.text("#matches") == "Nothing matches."


def test_hidden_classes_stay_hidden_until_reset(show, waves):
    page = show(model := waves(), colors=LABELS)
    assert page.texts("#classes button") == ["a", "b", "(no label)"]
    page.get_by_label("Show a", exact=True).uncheck()
    page.select_option("#colour", label="f1")
    assert [page.dot_at(page.pixel_of(row))[3] for row in range(3)] == [255, 0, 255]
    assert page.text("#hidden-names") == "Hidden: kind = a"
    page.point_at(*model.embedding_[1])
    assert page.is_hidden("#tip")
    home = page.pixel_of(1)
    page.drag((300, 300), (340, 330))
    assert page.pixel_of(1) == (home[0] + 40, home[1] + 30)
    page.click("#reset")
    assert page.dot_at(home)[3] == 255


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_class_is_explained_as_in_python(show, form):
    random, labels = np.random.default_rng(0), np.arange(240) % 3
    values = random.poisson(0.7, (240, 24)) * random.choice([-1.0, 1.0], 24)
    values[:, :8] += random.normal(size=(240, 8)) + labels[:, None] * np.arange(8) ** 2 / 4
    values[:, 8] = 5
    if form is np.asarray:
        values[:, 4:12][random.random((240, 8)) < np.linspace(0, 0.9, 8)] = np.nan
        values[labels == 1, 12] = np.nan
    model = LPPGPLVM(max_iter=10, random_state=0).fit(values)
    page = show(model, model.page(labels, X=form(values)))

    def check(expected):
        shown = page.contrast()
        assert shown.index.tolist() == [f"column {at}" for at in expected.index]
        np.testing.assert_allclose(shown, expected[shown.columns], rtol=0.006, atol=0.0051)

    page.click("#classes button >> nth=1")
    check(model.explain(labels == 1))
    page.click("#keep")
    page.click("#classes button >> nth=2")
    check(model.explain(labels == 2, labels == 1))
    assert (
        page.text("#group-note")
        == "Against 80 other rows of the baseline, label = 1, less any in both."
    )


def test_other_columns_than_the_fits_are_explained(show, waves):
    model = LPPGPLVM(random_state=0).fit(waves(30).rows)
    genes = pd.DataFrame(
        {"flat": 1.0, "marker": np.arange(30) // 20}, [f"c{at}" for at in range(30)]
    )
    page = show(model, model.page(np.arange(30) >= 20, X=genes))
    page.find("c25")
    assert (page.texts("td.own"), page.texts("td.decoded")) == (["1", "1"], ["", ""])
    page.find("True")
    assert page.contrast()["separation"].to_dict() == {"marker": 1, "flat": 0}


def test_a_lasso_saves_its_rows_exactly_with_text_as_text(show, waves, tmp_path):
    model = waves()
    ids = ["=1+1", "-5", ' @a,"b"', "007", "-x\ny", "Ωμέγα", "+1e3", *"hijkl"]
    values = model.rows.copy()
    values[1, 1] = np.nan
    page = show(
        model, ids=ids, values=values, colors={"=k": ["@a"] * 12}, features=["-u", "v", "w"]
    )
    page.click("#lasso")
    page.drag(*(page.pixel(x, y) for x, y in [(-3.2, -0.3), (3.2, -0.3), (3.2, 2.4), (-3.2, 2.4)]))
    assert page.text("#group-name") == "Lasso: 7 rows"
    assert page.dot_at(page.pixel_of(8))[3] < 100
    columns = {
        "ID": ids,
        "=k": "@a",
        "map_1": model.embedding_[:, 0],
        "map_2": model.embedding_[:, 1],
    }
    frame = pd.DataFrame(columns | dict(zip(["-u", "v", "w"], values.T, strict=True)))
    write_csv(frame[:7], tmp_path / "expected.csv")
    reading = {"dtype": {"ID": str}}
    saved, expected = page.saved_rows(**reading), pd.read_csv(tmp_path / "expected.csv", **reading)
    assert saved["ID"][0] == "'=1+1"
    pd.testing.assert_frame_equal(saved, expected)
    pd.testing.assert_frame_equal(saved.iloc[:, 4:], expected.iloc[:, 4:], check_exact=True)


def test_a_saved_picture_is_named_for_what_it_shows_and_fit_to_print(show, waves):
    page = show(waves(), size=(390, 760), title="My/table", colors=LABELS)
    name, picture = page.saved_picture()
    assert name == "My-table-kind.png"
    assert min(picture.size) >= 2400
    pixels = np.asarray(picture.convert("RGB"))
    is_orange = (pixels == (0xE6, 0x9F, 0)).all(axis=2)
    # Row 0, of class b, lies at the right end of the ring, and the key at the right of the map.
    assert is_orange[1200, round(1200 * (1 + 1 / 1.12))] and is_orange[:, 2400:].any()


def test_a_tapped_row_keeps_its_id(show, waves):
    page = show(waves(), size=(390, 760), touch=True)
    x, y = page.pixel_of(3)
    if page.is_firefox:  # Playwright cannot send it touches.
        page.mouse.click(x, y)
    else:
        page.touchscreen.tap(x + 12, y + 8)
    assert page.text("#row-name") == "ID: r3"
    assert page.box("#row-name")["bottom"] < 760
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_two_fingers_zoom_about_their_middle(show, waves):
    page = show(waves(), size=(390, 760), touch=True)
    if page.is_firefox:
        pytest.skip("Playwright cannot send touches to Firefox")
    (x, y), width = page.pixel_of(2), page.box("#square")["width"]
    session = page.context.new_cdp_session(page.tab)
    for kind, reach in [("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)]:
        fingers = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1) if reach]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert page.box("#square")["width"] == pytest.approx(2 * width, rel=0.03)
    assert page.pixel_of(2) == pytest.approx((x, y), abs=3)


def test_the_keyboard_reaches_everything(show, waves):
    page = show(waves(), colors=LABELS, size=(900, 500))
    reached = set()
    for _ in range(18):
        page.keyboard.press("Tab")
        reached.add(
            page.evaluate("(e => e.id || e.ariaLabel || e.textContent)(document.activeElement)")
        )
    assert {
        "search",
        "colour",
        "reset",
        "save-picture",
        "map",
        "Show a",
        "a",
        "group-tab",
    } <= reached

    def press(key, times=1):
        for _ in range(times):
            page.press("#map", key)

    press("ArrowUp", 6)
    press("Enter")
    assert page.text("#row-name") == "ID: r3"
    press("ArrowLeft", 3)
    for way in ("ArrowRight", "ArrowUp", "ArrowLeft"):
        press(" ")
        press(way, 6)
    press(" ")
    press("Enter")
    assert page.saved_rows()["ID"].tolist() == ["r3"]
    width = page.box("#square")["width"]
    press("+")
    assert page.box("#square")["width"] == pytest.approx(1.5 * width, abs=2)


def test_three_dimensions_rotate_and_any_axes_can_be_chosen(show, waves, monkeypatch):
    monkeypatch.setattr(decoding, "MOST_ANCHORS", 4)
    embedding = np.vstack([np.zeros(4), np.diag([1.0, 2, 3, 4])])
    page = show(model := waves(embedding=embedding))

    def offsets():
        """Where the rows on the four axes are shown, from the one at the origin."""
        centres = [page.find(f"r{row}") or page.pin_centre() for row in range(5)]
        return (np.array(centres[1:]) - centres[0]) * [1, -1]

    page.select_option("#axis-0", label="4")
    shown = offsets()
    np.testing.assert_allclose(shown / shown[3, 0], [[0, 0], [0, 0.5], [0, 0], [1, 0]], atol=0.01)
    page.select_option("#axis-2", label="3")
    before = offsets()
    page.drag((100, 200), (200, 240))
    after = offsets()
    assert np.abs(after - before)[1:].max(axis=1).min() > 20
    for shown in (before, after):  # A rotation's projection has orthogonal lines of one length.
        lines = shown[1:] / [[2], [3], [4]]
        np.testing.assert_allclose(lines.T @ lines / np.sum(lines[:, 0] ** 2), np.eye(2), atol=0.02)
    stand_ins = 0
    for row in range(5):
        page.find(f"r{row}")
        assert page.dot_at(page.pin_centre())[3] == 255
        decoded = int(page.text("#place").partition("nearby row r")[2].strip(".") or row)
        stand_ins += decoded != row
        np.testing.assert_allclose(page.decoded()[0], model.rows[decoded], atol=0.01)
    assert stand_ins == 1


def test_a_hundred_thousand_rows(show, waves):
    embedding = np.random.default_rng(0).normal(size=(100_000, 2)) / 2
    embedding[-1] = [3, 3]
    page = show(waves(embedding=embedding), colors={"digit": np.arange(100_000) % 10})
    page.point_at(3, 3)
    assert page.text("#tip") == "ID: r99999\ndigit: 9"
    page.click("#lasso")
    page.drag(*(page.pixel(x, y) for x, y in [(0, 0), (2.5, 0), (2.5, 2.5), (0, 2.5)]))
    count = int(page.text("#group-name").split()[1].replace(",", ""))
    assert count == pytest.approx((embedding > 0).all(axis=1).sum(), rel=0.03)
