"""Time making, opening and using the page, beside a Plotly Express scatter plot of the same map.

    python benchmarks/page.py [ROWS ...]

The rows have 50 features, an ID and a class. Plotly's page holds no features and no decoder.
It needs Plotly, and Chromium and Firefox on the PATH.
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import plotly.express
from common import timed
from playwright.sync_api import sync_playwright
from sklearn.datasets import make_blobs

from lpp_gplvm import LPPGPLVM

LAUNCHES = {
    "chromium": {"args": ["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-unsafe-swiftshader"]},
    "firefox": {"channel": "moz-firefox", "firefox_user_prefs": {"network.dns.disabled": True}},
}
# Each of these scripts does step k of an action.
ZOOM = """k => document.querySelector('#map, .nsewdrag').dispatchEvent(new WheelEvent('wheel',
    {deltaY: k % 2 ? 20 : -20, clientX: 400, clientY: 400, bubbles: true, cancelable: true}))"""
POINT = """k => document.querySelector('#map').dispatchEvent(
    new PointerEvent('pointermove', {clientX: 200 + 13 * k, clientY: 400}))"""
COLOUR = """k => { const menu = document.querySelector('#colour');
    menu.selectedIndex = 2 + k; menu.dispatchEvent(new Event('change')); }"""
SEARCH = """k => { const box = document.querySelector('#search');
    box.value = `s${123 + k}`; box.dispatchEvent(new Event('input')); }"""


def milliseconds_a_step(tab, step, count=30):
    """The mean time from one frame to the next, with a step in each."""
    return tab.evaluate(f"""async () => {{
        const frame = () => new Promise(requestAnimationFrame), start = await frame();
        for (let k = 0; k < {count}; k++) {{ ({step})(k); await frame(); await new Promise(r => setTimeout(r)); }}
        return (performance.now() - start) / {count};
    }}""")  # noqa: E501


def opened(browser, path, selector):
    tab = browser.new_page(viewport={"width": 1280, "height": 800})
    tab.set_default_timeout(60_000)

    def load():
        tab.goto(path.as_uri())
        tab.wait_for_selector(selector)
        tab.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")

    return tab, timed(load, repeat=2)[0]


def explain(tab):
    tab.click("#classes button")
    tab.evaluate("""async () => {
        while (!document.querySelector('#contrast tr')) await new Promise(r => setTimeout(r, 10));
    }""")


def use(browser, name, rows, ours, theirs):
    tab, seconds = opened(browser, ours, "body[data-ready]")
    drawn = float(tab.get_attribute("body", "data-drawn")) / 1000
    steps = [milliseconds_a_step(tab, step) for step in (ZOOM, POINT, SEARCH)]
    tab.press("#search", "Escape")
    explaining = timed(partial(explain, tab))[0]
    steps.append(milliseconds_a_step(tab, COLOUR, 10))
    cells = " | ".join(f"{step:.0f}" for step in steps)
    print(f"| {rows:,} | {name} | {drawn:.2f} | {seconds:.2f} | {cells} | {explaining:.2f} |")
    tab.close()
    if name == "chromium":  # Headless Firefox has no WebGL, which Plotly needs.
        tab, seconds = opened(browser, theirs, ".legendtext")
        zoom = milliseconds_a_step(tab, ZOOM, 6)
        print(f"| {rows:,} | Plotly | | {seconds:.2f} | {zoom:.0f} | | | | |", flush=True)
        tab.close()


def write(rows, ours, theirs):
    values, classes = make_blobs(rows, 50, centers=8, cluster_std=5, random_state=0)
    ids = np.char.add("s", np.arange(rows).astype(str)).tolist()
    model = LPPGPLVM(random_state=0, verbose=False).fit(values)
    making = timed(lambda: model.page(classes, ids=ids).save(ours))[0]
    x, y = model.embedding_.T
    scatter = partial(plotly.express.scatter, x=x, y=y, color=classes.astype(str), hover_name=ids)
    peer = timed(lambda: scatter().write_html(theirs, config={"scrollZoom": True}))[0]
    sizes = [f"{path.stat().st_size / 1e6:.0f} MB" for path in (ours, theirs)]
    return f"{rows:,} rows: written in {making:.2f} s, {sizes[0]}; Plotly {peer:.2f} s, {sizes[1]}"


if __name__ == "__main__":
    print("| Rows | Page | Drawn, s | Ready, s | Zoom, ms | Point | Search | Colour | Explain, s |")
    print("|--:|---|--:|--:|--:|--:|--:|--:|--:|")
    notes = []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        paths = Path(scratch, "ours.html"), Path(scratch, "theirs.html")
        for rows in map(int, sys.argv[1:] or (10_000, 100_000, 1_000_000)):
            notes.append(write(rows, *paths))
            for name, settings in LAUNCHES.items():
                kind = getattr(playwright, name)
                with kind.launch(executable_path=shutil.which(name), **settings) as browser:
                    use(browser, name, rows, *paths)
    print("", *notes, sep="\n")
