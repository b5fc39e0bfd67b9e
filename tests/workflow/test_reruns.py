"""Exactly the right jobs rerun."""

import os
import shutil

import pytest

SUMMARIES = {"gather/own", "tables/own/summary"}
MAPS = {"layouts/own/wine", "figures/own/maps-wine"}


def fit(method, draw="wine/seed0"):
    return {f"train/{draw}/{method}", f"evaluate/own/{draw}"}


def whole_draw(draw):
    return fit("pca", draw) | fit("lpp_gplvm", draw) | {f"preprocess/{draw}"}


def own(**changes):
    return {"experiments": {"own": changes}}


@pytest.fixture
def edited(tmp_path, checkout):
    """The environment of a copy of the checkout in which the given files have grown a comment."""

    def edit(*names):
        for folder in ("src", "workflow"):
            shutil.copytree(checkout / folder, tmp_path / folder)
        for name in ("Snakefile", "config.yaml", "README.md"):
            shutil.copy(checkout / name, tmp_path)
        for name in names:
            assert (tmp_path / name).exists()
            with (tmp_path / name).open("a") as file:
                file.write("# edited\n")
        return {"PYTHONPATH": str(tmp_path / "src")}

    return edit


def test_comments_docs_and_mirrors_rerun_nothing(finished, edited):
    environment = edited("config.yaml", "README.md", "workflow/report/caption.rst")
    options = {"config": {"mirrors": ["elsewhere"]}, "comment": "# mine\n"}
    assert finished.planned("own", environment=environment, **options) == set()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("plots/style.py", {"figures/own/maps-wine"}),
        ("evaluation/tables/typeset.py", {"tables/own/summary", "figures/own/maps-wine"}),
        ("gp/solvers/exact.py", fit("lpp_gplvm") | SUMMARIES | MAPS),
    ],
)
def test_code_reruns_what_uses_it(finished, edited, name, expected):
    assert finished.planned("own", environment=edited(f"src/lpp_gplvm/{name}")) == expected


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"style": {"font_size": 9}}, {"figures/own/maps-wine"}),
        ({"methods": {"pca": {"params": {"whiten": True}}}}, fit("pca") | SUMMARIES | MAPS),
        ({"seeds": [0, 1]}, whole_draw("wine/seed1") | SUMMARIES),
        (own(methods=["pca", "lpp_gplvm", "lpp"]), fit("lpp") | SUMMARIES | MAPS),
        (
            own(datasets=["wine", "digits"]),
            whole_draw("digits/seed0")
            | {"read/digits", "layouts/own/digits", "figures/own/maps-digits", *SUMMARIES},
        ),
    ],
    ids=["figure setting", "parameter", "seed added", "method added", "data set added"],
)
def test_a_setting_reruns_what_follows_from_it(finished, config, expected):
    assert finished.planned("own", config=config) == expected


def test_an_upgraded_library_reruns_all(finished, tmp_path):
    (tmp_path / "scipy-99.dist-info").mkdir()
    (tmp_path / "scipy-99.dist-info/METADATA").write_text("Name: scipy\nVersion: 99\n")
    environment = {"PYTHONPATH": f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}"}
    assert whole_draw("wine/seed0") <= finished.planned("own", environment=environment)


def test_new_content_of_a_data_file_reruns_all_even_if_it_looks_old(finished):
    table = finished.folder / finished.table
    content, before = table.read_bytes(), table.stat()
    try:
        table.write_bytes(content.replace(b"14.23", b"14.24"))
        os.utime(table, (0, 0))
        planned = finished.planned("own")
    finally:
        table.write_bytes(content)
        os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert planned == {"read/wine"} | whole_draw("wine/seed0") | SUMMARIES | MAPS


def test_the_figures_target_never_trains(finished):
    stale = {"methods": {"pca": {"params": {"whiten": True}}}, "style": {"dpi": 60}}
    assert finished.planned("figures", config=stale) == {"figures/own/maps-wine"}


def test_a_removed_method_is_dropped_from_the_summaries(finished):
    fewer = own(methods=["pca"])
    assert finished.planned("own", config=fewer) == {"evaluate/own/wine/seed0"} | SUMMARIES | MAPS
    scores = f"{finished.output.name}/tables/own/scores.csv"
    try:
        finished.run(scores, config=fewer)
        assert set(finished.scores()["method"]) == {"data_space", "pca"}
    finally:
        finished.run("own")
