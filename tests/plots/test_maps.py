import numpy as np
import pytest
from PIL import Image

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.evaluation.view import shade
from lpp_gplvm.plots.maps import draw_maps, save_map_figure
from lpp_gplvm.plots.style import journal_style, save

POINTS = np.random.default_rng(0).normal(size=(60, 3))


def test_labels_are_shown_as_typed_and_in_natural_order(tmp_path):
    labels = ["class 10", "class 2", "$\\broken{$", "_hidden", "Ωмега", ""] * 10
    with journal_style():
        figure = draw_maps([("$5 or $6_", POINTS, None)], Annotation.of("", labels))
        save(figure, [tmp_path / "map.png"])
    shown = [text.get_text() for text in figure.legends[0].get_texts()]
    assert shown == ["$\\broken{$", "_hidden", "class 2", "class 10", "Ωмега", "(no label)"]
    assert sum(len(dots.get_offsets()) for dots in figure.axes[0].collections) == 60


@pytest.mark.parametrize(
    ("embedding", "labels"),
    [
        (POINTS[:, :1], None),
        (POINTS, Annotation.of("", [f"c{row}" for row in range(60)])),
        (np.zeros((60, 2)), None),
    ],
    ids=["one dimension", "a class for each row", "one place"],
)
def test_odd_maps_are_drawn_and_the_same_twice(tmp_path, embedding, labels):
    for name in "ab":
        save_map_figure([tmp_path / f"{name}.png", tmp_path / f"{name}.pdf"], embedding, labels)
    assert np.asarray(Image.open(tmp_path / "a.png").convert("L")).min() < 150
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()


def test_a_measured_label_gets_a_colour_bar():
    figure = draw_maps([("", POINTS, None)], Annotation.of("dose", POINTS[:, 0]))
    (dots,) = figure.axes[0].collections
    greens = dots.get_facecolors()[np.argsort(dots.get_offsets()[:, 0]), 1]
    assert (np.diff(greens) >= 0).all()
    assert figure.axes[1].get_xlabel() == "dose"


def test_the_shading_lies_under_the_places_it_was_computed_for():
    corners = np.array([[0.0, 0.0], [4.0, 4.0]])
    shading = shade(corners, lambda places: np.linalg.norm(places - [1, 3], axis=1))
    (image,) = draw_maps([("", corners, shading)], None).axes[0].images
    left, right, bottom, top = image.get_extent()
    side = len(image.get_array())
    row, column = divmod(image.get_array().argmin(), side)
    lightest = np.linspace(left, right, side)[column], np.linspace(bottom, top, side)[row]
    assert image.origin == "lower"
    assert lightest == pytest.approx((1, 3), abs=0.05)


def test_a_wild_value_is_off_the_scale_which_says_so():
    figure = draw_maps([("", POINTS, None)], Annotation("dose", np.append(np.arange(59.0), 999999)))
    assert figure.axes[1].get_xlim() == (0, 58)
    assert figure.axes[1].get_xlabel() == "dose\n(clipped; values span 0 to 999999)"


def test_numbered_clusters_get_a_legend_of_different_colours():
    figure = draw_maps([("", POINTS, None)], Annotation.of("cluster", np.arange(60) % 25))
    (legend,) = figure.legends
    assert legend.get_title().get_text() == "cluster"
    assert len({handle.get_color() for handle in legend.legend_handles}) == 25


def test_long_names_that_differ_only_at_the_end_stay_different():
    names = [f"{'a very long name ' * 12}{end}" for end in "xy"]
    (legend,) = draw_maps([("", POINTS, None)], Annotation.of("", names * 30)).legends
    assert [text.get_text()[-1] for text in legend.get_texts()] == ["x", "y"]


@pytest.mark.parametrize("count", [3, 4, 5])
def test_no_dimension_is_left_out_of_the_figure(count, monkeypatch):
    figures = []
    monkeypatch.setattr("lpp_gplvm.plots.maps.save", lambda figure, _: figures.append(figure))
    save_map_figure([], embedding := np.random.default_rng(0).normal(size=(60, count)))
    shown = set()
    for axes in figures[0].axes:
        for values, name in zip(
            axes.collections[0].get_offsets().T, [axes.get_xlabel(), axes.get_ylabel()], strict=True
        ):
            shown.add(dimension := int(name.split()[1]) - 1)
            np.testing.assert_array_equal(np.sort(values), np.sort(embedding[:, dimension]))
    assert shown == set(range(count))
