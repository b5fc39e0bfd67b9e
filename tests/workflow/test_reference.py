"""Writing the reference results, checking a run against them and redrawing from them."""

import pytest

from lpp_gplvm.steps.planning.configuration import merge

SETTINGS = {
    "seeds": [0, 1],
    "datasets": {"digits": {"train": 300, "test": 100}},
    "methods": {"lpp_gplvm": {"params": {"max_iter": "auto"}}},
    "experiments": {"own": {"datasets": ["digits"], "methods": ["lpp_gplvm"]}},
    "reference": {"folder": "kept", "include": ["own"], "figures": ["own/maps-digits"]},
    "check": {"experiment": "own"},
}


@pytest.fixture(scope="module")
def kept(shared_project):
    shared_project.config = merge(shared_project.config, SETTINGS)
    folder = shared_project.folder / "kept"
    folder.mkdir()
    for name, text in {"files.txt": "old.csv\n", "old.csv": "", "README.md": ""}.items():
        (folder / name).write_text(text)
    shared_project.run("reference")
    return shared_project


def test_the_reference_replaces_only_its_own_files_and_names_no_local_path(kept):
    folder = kept.folder / "kept"
    files = [path for path in folder.rglob("*") if path.is_file()]
    listed = (folder / "files.txt").read_text().split()
    assert {str(path.relative_to(folder)) for path in files} == {*listed, "files.txt", "README.md"}
    assert set(listed) == {
        "figures/own/maps-digits.png",
        *(f"tables/own/{name}.csv" for name in ("summary", "scores", "fits")),
        *(f"tables/own/{name}-digits.csv" for name in ("maps", "shading")),
    }
    assert not [path for path in files if str(kept.folder).encode() in path.read_bytes()]


def test_the_reference_is_written_each_time(kept):
    (kept.folder / "kept/tables/own/summary.csv").unlink()
    kept.run("reference")
    assert (kept.folder / "kept/tables/own/summary.csv").exists()


def test_headline_figures_are_redrawn_from_the_reference_alone(kept):
    kept.run("redraw", config={"output": "empty"})
    assert not {"runs", "data", "tables"} & {
        path.name for path in (kept.folder / "empty").iterdir()
    }
    redrawn = kept.folder / "empty/redrawn/own/maps-digits.png"
    assert redrawn.read_bytes() == (kept.folder / "kept/figures/own/maps-digits.png").read_bytes()


def test_check_passes_and_fails_once_the_prior_is_switched_off(kept):
    kept.run("check")
    assert (kept.output / "check.csv").exists()
    off = {"methods": {"lpp_gplvm": {"params": {"prior_weight": 0}}}}
    said = kept.run("check", config=off, succeeds=False)
    assert "scores differ from the reference: lpp_gplvm on digits" in said
    assert not (kept.output / "check.csv").exists()
