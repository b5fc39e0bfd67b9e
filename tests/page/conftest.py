"""The page in headless Chromium and Firefox."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.plots.page.writer import build_page

# No name resolves in either browser, so neither can call home.
LAUNCHES = {
    "chromium": {"args": ["--host-resolver-rules=MAP * ~NOTFOUND"]},
    "firefox": {"channel": "moz-firefox", "firefox_user_prefs": {"network.dns.disabled": True}},
}


class Waves:
    """A decoder in closed form: feature k is sin(k + x₁) + x₂/2 + x₃, least sure far from x₁ = 0.

    By default its rows lie on a ring.
    """

    def __init__(self, count=12, width=3, dimensions=2, embedding=None):
        angles = 2 * np.pi * np.arange(count) / count
        ring = np.column_stack([3 * np.cos(angles), 2 * np.sin(angles), np.sin(2 * angles)])
        self.embedding_ = ring[:, :dimensions] if embedding is None else embedding
        self.phases = np.arange(width)
        self.rows = self.inverse_transform(self.embedding_)

    def inverse_transform(self, X, return_std=False):
        X = np.pad(X[:, :3], [(0, 0), (0, max(0, 3 - X.shape[1]))])
        mean = np.sin(self.phases + X[:, :1]) + X[:, 1:2] / 2 + X[:, 2:]
        std = np.broadcast_to(0.2 + X[:, :1] ** 2 / 20, mean.shape)
        return (mean, std) if return_std else mean

    def uncertainty(self, X):
        return self.inverse_transform(X, True)[1][:, 0]


class Visitor:
    """What a person does with the page, and sees on it. All else goes to the browser's tab."""

    def __init__(self, tab, embedding, downloads):
        self.downloads = downloads
        self.is_firefox = tab.context.browser.browser_type.name == "firefox"
        self.tab, self.embedding = tab, np.pad(embedding, [(0, 0), (0, 1)])

    def __getattr__(self, name):
        return getattr(self.tab, name)

    def settle(self):
        self.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")

    def text(self, selector):
        self.settle()
        return self.inner_text(selector)

    def texts(self, selector):
        self.settle()
        return self.locator(selector).all_text_contents()

    def box(self, selector):
        self.settle()
        return self.locator(selector).evaluate("node => node.getBoundingClientRect().toJSON()")

    def pixel(self, x, y):
        """Where a place is in the window, judged by the outline of the decoded square."""
        low, high = self.embedding[:, :2].min(axis=0), self.embedding[:, :2].max(axis=0)
        box, (cx, cy) = self.box("#square"), (low + high) / 2
        scale = box["width"] / (1.12 * (high - low).max())
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        return round(middle[0] + scale * (x - cx)), round(middle[1] - scale * (y - cy))

    def pixel_of(self, row):
        return self.pixel(*self.embedding[row, :2])

    def point_at(self, x, y):
        self.mouse.move(*self.pixel(x, y))

    def drag(self, *pixels):
        self.mouse.move(*pixels[0])
        self.mouse.down()
        for pixel in pixels[1:]:
            self.mouse.move(*pixel, steps=2)
        self.mouse.up()

    def find(self, text):
        self.fill("#search", text)
        self.press("#search", "Enter")

    def pin_centre(self):
        box = self.box("#pin")
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def dot_at(self, pixel):
        """The red, green, blue and alpha of the dots' canvas."""
        self.settle()
        return self.locator("#dots").evaluate(
            """(c, [x, y]) => {
                const box = c.getBoundingClientRect(), k = c.width / box.width;
                const pen = c.getContext("2d");
                return [...pen.getImageData(k * (x - box.x), k * (y - box.y), 1, 1).data];
            }""",
            list(pixel),
        )

    def greys(self, canvas):
        self.settle()
        script = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"
        return np.array(self.locator(canvas).evaluate(script)[::4])

    def decoded(self):
        return np.array([it.split("±") for it in self.texts("td.decoded")], dtype=float).T

    def contrast(self):
        self.settle()
        self.wait_for_selector("#contrast tr")
        cells = np.reshape(self.texts("#contrast th, #contrast td"), (-1, 5))
        columns = ["separation", "group_mean", "other_mean", "difference"]
        numbers = np.where(np.isin(cells[:, 1:], ["", "missing"]), "nan", cells[:, 1:])
        return pd.DataFrame(numbers.astype(float), cells[:, 0], columns)

    def saved(self, button):
        """The name and bytes of the file that a button saves."""
        self.settle()
        if not self.is_firefox:
            with self.expect_download() as download:
                self.click(button)
            return download.value.suggested_filename, download.value.path().read_bytes()
        # Playwright does not hear of Firefox's downloads. Their files are empty until complete.
        before = set(self.downloads.iterdir())
        self.click(button)
        for _ in range(600):
            self.wait_for_timeout(100)
            new = list(set(self.downloads.iterdir()) - before)
            if len(new) == 1 and new[0].suffix in (".csv", ".png") and new[0].stat().st_size:
                return new[0].name, new[0].read_bytes()
        raise TimeoutError("Nothing was saved.")

    def saved_rows(self, **reading):
        return pd.read_csv(io.BytesIO(self.saved("#save-rows")[1]), **reading)

    def saved_picture(self):
        name, content = self.saved("#save-picture")
        return name, Image.open(io.BytesIO(content))


@pytest.fixture
def waves():
    return Waves


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=list(LAUNCHES))
def browser(request, downloads):
    name = request.param
    if not (program := shutil.which(name)):
        pytest.skip(f"the browser {name} is not on the PATH")
    with sync_playwright() as playwright:
        browser = getattr(playwright, name).launch(
            executable_path=program, downloads_path=downloads, **LAUNCHES[name]
        )
        yield browser
        browser.close()


@pytest.fixture
def show(browser, downloads, tmp_path):
    """Open a model's page. Any error, dialogue or request to a network fails the test."""
    tabs, faults = [], []

    def open_page(model, page=None, size=(1280, 800), touch=False, colors=None, **content):
        if page is None:
            values = content.setdefault("values", model.rows)
            content.setdefault("features", [f"f{at}" for at in range(values.shape[1])])
            content.setdefault("ids", [f"r{row}" for row in range(values.shape[0])])
            annotations = [Annotation.of(*item) for item in (colors or {}).items()]
            page = build_page(model, annotations=annotations, **{"title": "Waves", **content})
        page.save(tmp_path / "map.html")
        tab = browser.new_page(viewport={"width": size[0], "height": size[1]}, has_touch=touch)
        tabs.append(tab)
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda fault: faults.append(fault))
        tab.on("dialog", lambda fault: faults.append(fault))
        tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
        tab.on("request", lambda request: request.url.startswith("http") and faults.append(request))
        tab.goto((tmp_path / "map.html").as_uri())
        tab.wait_for_selector("body[data-ready]")
        return Visitor(tab, model.embedding_, downloads)

    yield open_page
    for tab in tabs:
        tab.close()
    assert not faults
