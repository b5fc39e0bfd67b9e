"""`plot`, `plot_explanation` and `page`, as a notebook calls them."""

import base64
import gzip
import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import EllipseCollection
from matplotlib.quiver import Quiver
from nbclient import NotebookClient
from scipy import sparse

from lpp_gplvm import LPPGPLVM, load

SQUARE = np.random.default_rng(0).random((300, 2))
TABLE = pd.DataFrame(SQUARE @ [[1, 0, 1], [0, 1, 1]], columns=["east", "north", "$\\sum{$"])


@pytest.fixture(scope="module")
def model():
    return LPPGPLVM(random_state=0).fit(TABLE)


@pytest.fixture(autouse=True)
def _drawn_and_closed():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def only(kind, axes):
    (found,) = (it for it in axes.collections if isinstance(it, kind))
    return found


def test_classes_and_new_rows_go_on_the_given_axes(model):
    _, (left, right) = pyplot.subplots(1, 2)
    new = TABLE[:3].assign(north=np.nan, east=[0.1, 0.5, 0.9])
    labels = pd.Series(np.where(SQUARE[:, 0] < 0.5, "_west", "$\\east{$"), name="$\\side{$")
    assert model.plot(labels, new=new, ax=right) is right
    assert not left.collections and len(right.images) == 1
    assert right.get_legend().get_title().get_text() == labels.name
    assert [it.get_text() for it in right.get_legend().get_texts()][:2] == ["$\\east{$", "_west"]
    places, deviations = model.transform(new, return_std=True)
    ellipses = only(EllipseCollection, right)
    np.testing.assert_allclose(ellipses.get_offsets(), places)
    np.testing.assert_allclose(ellipses.get_widths(), 4 * deviations[:, 0])


def test_a_feature_colours_by_its_name(model):
    axes = model.plot("north", uncertainty=False)
    (dots,) = axes.collections
    rows = [np.flatnonzero((model.embedding_ == it).all(axis=1))[0] for it in dots.get_offsets()]
    assert (np.diff(dots.get_facecolors()[np.argsort(SQUARE[rows, 1]), 1]) >= 0).all()
    assert not axes.images and axes.figure.axes[1].get_ylabel() == "north"


@pytest.mark.parametrize(("count", "dimensions"), [(1, None), (3, None), (3, (2, 0, 1)), (2, (1,))])
def test_other_dimensions_are_drawn_and_named(count, dimensions):
    model = LPPGPLVM(count, max_iter=5).fit(TABLE[:80])
    axes, shown = model.plot(new=TABLE[-2:], dimensions=dimensions), (dimensions or (0,))[0]
    assert axes.get_xlabel() == ("" if count == 1 else f"Dimension {shown + 1} of {count}")
    assert (axes.name == "3d") == (len(dimensions or ()) == 3)
    assert len(model.plot_explanation(range(9), n_columns=1).axes) == min(count, 2)


def test_arrows_point_the_way_that_a_planted_column_rises(model):
    figure = model.plot_explanation(SQUARE[:, 1] > 0.7)
    assert figure.axes[0].get_title().startswith("north\n+0.")
    arrows = only(Quiver, figure.axes[0])
    north = np.linalg.lstsq(model.embedding_ - model.embedding_.mean(0), SQUARE[:, 1])[0]
    angles = np.angle((arrows.U + 1j * arrows.V) / complex(*north), deg=True)
    assert len(angles) > 30 and np.abs(angles).max() < 25


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.plot([1, 2]), "each of the 300"),
        (lambda it: it.plot("west"), "no feature called 'west'"),
        (lambda it: it.plot(TABLE), "one column"),
        (lambda it: it.plot(dimensions=(0, 2)), "from 0 to 1"),
        (lambda it: it.page(ids="ab"), "ids needs one value"),
        (lambda it: it.page(image_shape=(2, 2)), "3 features"),
        (lambda it: it.plot_explanation([0], X=SQUARE), "cannot be decoded"),
    ],
)
def test_bad_arguments_are_named(model, call, message):
    with pytest.raises(ValueError, match=message):
        call(model)


def test_a_page_holds_what_it_says_and_no_more():
    rows = sparse.random_array((60, 200), density=0.2, rng=0, format="csr")
    model, secret = LPPGPLVM(max_iter=5).fit(rows), rows.data[7].tobytes()

    def holds_it(page):
        blobs = re.findall(r'type="application/gzip">([^<]*)', page.html)
        return any(secret in gzip.decompress(base64.b64decode(blob)) for blob in blobs)

    without, given = model.page(), model.page({"arm": ["a", "b"] * 30}, X=rows)
    assert not holds_it(without) and "place and ID; no feature values" in without.contents
    assert holds_it(given) and "'arm'; the exact feature values of every row" in given.contents


def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "exploring.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [it for cell in notebook.cells for it in cell.get("outputs", ())]
    assert sum("image/png" in it.get("data", ()) for it in outputs) == 2
    assert any(it.get("data", {}).get("text/html", "").startswith("<iframe") for it in outputs)
    assert (tmp_path / "wine.html").exists()


def test_empty_space_is_dark_beside_a_wild_row():
    wild = TABLE.assign(east=TABLE["east"].mask(TABLE.index == 0, 999999))
    with pytest.warns(UserWarning, match="further out"):
        model = LPPGPLVM(random_state=0).fit(wild)
    (image,) = model.plot().images
    assert np.median(image.norm(image.get_array()).data) > 0.8


def test_rows_in_another_order_are_refused_and_ids_follow_the_index(tmp_path):
    shuffled = TABLE.sample(frac=1, random_state=0)
    LPPGPLVM(max_iter=5).fit(shuffled).save(tmp_path / "model")
    model, is_east = load(tmp_path / "model"), TABLE["east"] > 0.5
    for call in (model.explain, model.plot, model.page, lambda _: model.explain([0], X=TABLE)):
        with pytest.raises(ValueError, match="in another order"):
            call(is_east)
    with pytest.raises(ValueError, match="not their positions"):
        model.explain(shuffled.index[:9])
    is_east, named = is_east[shuffled.index], shuffled.iloc[:, ::-1].assign(name="text")
    assert model.explain(is_east.astype("boolean").mask(~is_east), X=named).index[0] == "east"
    assert model.page(is_east).html == model.page({"east": is_east}).html
    assert model.page(is_east).html == model.page(is_east, ids=shuffled.index).html


def test_an_empty_colour_column_is_drawn(model):
    axes = model.plot(np.full(300, np.nan))
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["(no label)"]
