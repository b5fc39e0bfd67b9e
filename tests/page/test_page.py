"""map.html in headless Chromium, over a decoder whose answers are known in closed form."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from lpp_gplvm.data.tables.scaling import ColumnScaling
from lpp_gplvm.plots.page import writer
from lpp_gplvm.plots.page.writer import write_map_page

MARKUP = '</script><img src=x onerror="alert(1)"><b>$a_1$ 日本語 &amp;'


class Waves:
    """Feature k is sin(k + x₁) + x₂/2 + x₃, and is least sure far from x₁ = 0."""

    def __init__(self, embedding, width):
        self.embedding_, self.phases = embedding, np.arange(width)

    def inverse_transform(self, X, return_std=False):
        X = np.pad(X, [(0, 0), (0, 3 - X.shape[1])])
        mean = np.sin(self.phases + X[:, :1]) + X[:, 1:2] / 2 + X[:, 2:]
        std = np.broadcast_to(0.2 + X[:, :1] ** 2 / 20, mean.shape)
        return (mean, std) if return_std else mean

    def uncertainty(self, X):
        return self.inverse_transform(X, True)[1][:, 0]


def ring(count, dimensions=2):
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([3 * np.cos(angles), 2 * np.sin(angles), np.ones(count)])[:, :dimensions]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        # No name resolves, so the browser cannot call home either.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def show(browser, tmp_path):
    """Write a page and open it. Any error, dialogue or request to a network fails the test."""
    page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
    page.set_default_timeout(120_000)
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request))

    def write_and_open(model, **content):
        content.setdefault("values", model.inverse_transform(model.embedding_))
        write_map_page(tmp_path / "map.html", model, **{"title": "Waves", **content})
        page.goto((tmp_path / "map.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield write_and_open
    page.close()
    assert not faults


def view(page):
    return page.evaluate(
        "['xaxis', 'yaxis'].map(a => document.querySelector('#map').layout[a].range)"
    )


def point_at(page, x, y):
    (left, right), (bottom, top) = view(page)
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(
        box["x"] + box["width"] * (x - left) / (right - left),
        box["y"] + box["height"] * (top - y) / (top - bottom),
    )


def readouts(page):
    lines = page.locator(".readout").all_text_contents()
    return np.array([line.split(" ± ") for line in lines], dtype=float).T


def greys(page, canvas):
    script = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"
    return np.array(page.locator(canvas).evaluate(script)[::4])


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_any_place_decodes_in_the_users_units(show, dimensions):
    model = Waves(ring(12, dimensions), 3)
    scaling = ColumnScaling("columns", np.array([0, 100, -5.0]), np.array([1, 20, 0.1]))
    values = scaling.invert(model.inverse_transform(model.embedding_))
    page = show(model, values=values, scaling=scaling)
    point_at(page, 1.3, -0.7)
    assert page.is_hidden("#tip")
    mean, std = model.inverse_transform(np.array([[1.3, -0.7, 1]])[:, :dimensions], True)
    shown_mean, shown_std = readouts(page)
    np.testing.assert_allclose(scaling.apply(shown_mean), mean[0], atol=0.03)
    np.testing.assert_allclose(shown_std / scaling.scale, std[0], atol=0.02)


def test_hover_colour_shading_and_zoom(show):
    model = Waves(ring(12), 3)
    values = model.inverse_transform(model.embedding_)
    values[5, 1] = np.nan
    ids = [f"row {row}" for row in range(12)]
    page = show(model, values=values, ids=ids, labels=["b", "a", ""] * 4, features=list("uvw"))
    assert page.locator(".legendtext").all_text_contents() == ["a", "b", "(no label)"]
    point_at(page, *model.embedding_[4])
    assert page.inner_text("#tip") == "ID: row 4\nlabel: a"

    page.select_option("#colour", label="v")
    page.wait_for_selector(".colorbar")
    point_at(page, *model.embedding_[5])
    assert page.inner_text("#tip") == "ID: row 5\nv: missing"
    colours = page.evaluate("[...document.querySelector('#map').data[1].marker.color]")
    np.testing.assert_allclose(colours, np.delete(values[:, 1], 5), atol=1e-4)

    assert page.locator(".hm image").count() == 1
    page.uncheck("#shading")
    page.wait_for_selector(".hm image", state="detached")

    point_at(page, *model.embedding_[2])
    before = np.ptp(view(page))
    page.mouse.wheel(0, -300)
    page.wait_for_function(
        f"(([a, b]) => b - a < 0.99 * {before})(document.querySelector('#map').layout.xaxis.range)"
    )
    point_at(page, *model.embedding_[3])
    assert page.inner_text("#tip").startswith("ID: row 3")


def test_users_text_stays_text(show):
    model = Waves(ring(4), 1)
    page = show(
        model, title=MARKUP, ids=[MARKUP] * 4, labels=["<b>&amp;</b>"] * 4, features=[MARKUP]
    )
    assert page.title() == page.inner_text("h1") == MARKUP
    assert page.locator(".legendtext").all_text_contents() == ["<b>&amp;</b>"]
    page.select_option("#colour", label=MARKUP)
    assert page.text_content(".cbtitle").startswith(MARKUP[:35])
    point_at(page, *model.embedding_[1])
    assert page.inner_text("#tip").startswith(f"ID: {MARKUP}")
    assert page.locator("img").count() == 0


def test_sixty_thousand_pictures(show):
    embedding = np.random.default_rng(0).normal(size=(60_000, 2)) / 2
    embedding[-1] = [3, 3]
    model = Waves(embedding, 20)
    values = model.inverse_transform(embedding)
    page = show(model, image_shape=(5, 4), labels=[str(row % 10) for row in range(60_000)])
    assert page.evaluate("document.querySelector('#map').data[0].type") == "scattergl"
    assert page.locator(".no-webgl").count() == 0

    def as_greys(pixels):
        return 255 * (pixels - values.min()) / np.ptp(values)

    point_at(page, 3, 3)
    assert page.inner_text("#tip") == "ID: 60000\nlabel: 9"
    np.testing.assert_allclose(greys(page, "#row-picture"), as_greys(values[-1]), atol=1.1)
    point_at(page, 2.5, -1)
    expected = as_greys(model.inverse_transform(np.array([[2.5, -1]]))[0])
    np.testing.assert_allclose(greys(page, "#decoded-picture"), expected, atol=2.5)


def test_rows_too_large_to_embed_are_left_out_and_said_to_be(show, monkeypatch):
    monkeypatch.setattr(writer, "MAX_ROW_BYTES", 1000)
    page = show(Waves(ring(12), 500))
    assert "too many to fit" in page.inner_text("footer")
    assert page.locator("#colour option").count() == 1
    point_at(page, 0, 0)
    assert readouts(page)[0, 0] == pytest.approx(0, abs=0.03)
