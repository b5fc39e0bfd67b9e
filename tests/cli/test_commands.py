import errno
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.preprocessing import StandardScaler

import lpp_gplvm
from lpp_gplvm.cli.fit import OUTPUTS
from lpp_gplvm.cli.main import main

FEATURES = ["a $x_1$", "b", "c", "d"]
AXES = ["map_1", "map_2"]
QUICK = ("--max-iter", "20")


@pytest.fixture(scope="module")
def flowers():
    values, classes = load_iris(return_X_y=True)
    frame = pd.DataFrame(values * [1, 1000, 1, 0.01], columns=FEATURES)[::2].reset_index(drop=True)
    frame.insert(0, "name", [f"{row * 7 % 75:03}" for row in frame.index])
    frame["kind"] = np.array(["=1+1", r"$\frac{a_$", "日本語"])[classes[::2]]
    frame["site"] = "north"
    frame.loc[4, "b"] = np.nan
    return frame


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, flowers):
    folder = tmp_path_factory.mktemp("""it's a "map" $HOME""") / "a \"b\" 'c'"
    table = folder.with_suffix(".xlsx")
    flowers.replace("=1+1", "'=1+1").to_excel(table, index=False)
    arguments = ["--label", "KIND", "--id", "name", "--out", str(folder), *QUICK]
    assert main(["fit", str(table), *arguments]) == 0
    return folder


def read(path):
    return pd.read_csv(path, dtype={"name": str})


def load(folder):
    return lpp_gplvm.load(folder / "map.model")


def files_here():
    return sorted(str(path) for path in Path().rglob("*"))


def test_fit_gives_the_librarys_map_under_the_tables_ids(fitted, flowers):
    assert sorted(path.name for path in fitted.iterdir()) == sorted(OUTPUTS)
    embedding = read(fitted / "embedding.csv")
    assert embedding["name"].tolist() == flowers["name"].tolist()
    assert embedding["kind"].tolist() == flowers["kind"].replace("=1+1", "'=1+1").tolist()
    model = load(fitted)
    np.testing.assert_allclose(embedding[AXES], model.embedding_)
    np.testing.assert_allclose(model.column_scales, StandardScaler().fit(flowers[FEATURES]).scale_)
    assert {"recall", "accuracy"} <= set(read(fitted / "scores.csv")["measure"])
    assert '"north"' not in (fitted / "map.html").read_text("utf-8")


def test_transform_matches_columns_by_name_and_scales_as_fit_did(command, fitted, flowers):
    new = flowers[5:9].assign(extra=[1.5, 2, 0, 7]).drop(columns="kind")
    new[new.columns[::-1]].rename(columns={"b": "B"}).to_csv("new.csv", index=False, sep=";")
    status, out, _ = command("transform", fitted, "new.csv", "--out", "deep/placed.csv")
    assert status == 0 and "'extra' (not among the features)" in out
    model = load(fitted)
    places, std = model.transform(new[FEATURES], return_std=True)
    placed = read("deep/placed.csv")
    assert placed["name"].tolist() == new["name"].tolist()
    np.testing.assert_allclose(placed.iloc[:, 1:], np.hstack([places, std]))


def test_impute_fills_the_gaps_and_changes_nothing_else(command, fitted, flowers):
    gappy = flowers[30:40].reset_index(drop=True)
    gappy.loc[::2, "b"] = np.nan
    gappy.to_csv("gaps.csv", index=False)
    assert command("impute", fitted, "gaps.csv", "--out", "full.csv", "--std", "std.csv")[0] == 0
    full, std = read("full.csv"), read("std.csv")
    pd.testing.assert_frame_equal(full.mask(gappy.isna()), gappy)
    model = load(fitted)
    mean, spread = model.impute(gappy[FEATURES][::2], return_std=True)
    np.testing.assert_allclose(full["b"][::2], mean["b"])
    np.testing.assert_allclose(std["b"][::2], spread["b"])
    assert (std["b"][1::2] == 0).all()


def test_images_keep_one_scale_and_have_only_label_free_scores(command):
    np.save("digits.npy", load_digits().images[:60])
    status, out, _ = command("fit", "digits.npy", "--out", "map", "--dimensions", "3", *QUICK)
    assert status == 0 and "scale: global" in out and "picture" in out
    assert read("map/embedding.csv").columns.tolist() == ["row", *AXES, "map_3"]
    scores = read("map/scores.csv").set_index("measure")["value"]
    assert "accuracy" not in scores and "scores, classes" not in out
    for measure in ("recall_1", "recall_30", "area", "global", "widest_gap", "continuity"):
        assert f"{measure} {scores[measure]:.3f}" in out

    np.save("wider.npy", load_digits().data[:5, [*range(64), 20]])
    assert (
        "65 columns and no names" in command("transform", "map", "wider.npy", "--out", "x.csv")[2]
    )


def test_a_header_of_numbers_is_settled_once(command, flowers):
    spectra = flowers[FEATURES].set_axis([400, 410, 420, 430], axis=1)
    spectra.to_csv("all.csv", index=False)
    spectra[:1].to_csv("one.csv", index=False)
    assert command("fit", "all.csv", "--out", "map", "--header", *QUICK)[0] == 0
    assert command("transform", "map", "one.csv", "--out", "placed.csv")[0] == 0
    assert len(read("placed.csv")) == 1


MISTAKES = {
    "fit absent.csv --out map": "absent.csv: there is no such file",
    "fit t.csv": "required: --out",
    "fit t.csv --out map --label knd": "did you mean 'kind'",
    "fit t.csv --out map --label kind --label site": "--label is given twice",
    "fit t.csv --out map --dimensions 0": "from 1 up",
    "fit t.csv --out map --image-shape 3x3": "needs 9 features",
    "fit t.csv --out t.csv": "t.csv: Not a directory",
    "fit t.csv --out MODEL": "exists; choose another name or add --overwrite",
    "transform MODEL t.csv --out t.csv": "t.csv exists",
    "transform MODEL t.csv --out p.xlsx": "must end in .csv",
    "transform MODEL t.csv --out p.csv --label colour": "no column 'colour'",
    "transform MODEL narrow.csv --out p.csv": "no column 'd'",
    "transform absent t.csv --out p.csv": "absent: No such file",
    "transform t.csv t.csv --out p.csv": "t.csv",
    "impute MODEL t.csv --out p.csv --std ./p.csv": "two outputs cannot go to one file",
}


@pytest.mark.parametrize(("line", "cause"), MISTAKES.items())
def test_a_mistake_gets_one_line_and_writes_nothing(command, fitted, flowers, line, cause):
    flowers.to_csv("t.csv", index=False)
    flowers.drop(columns="d").to_csv("narrow.csv", index=False)
    status, _, error = command(*(fitted if word == "MODEL" else word for word in line.split()))
    assert status != 0 and error.count("\n") == 1 and cause in error
    assert files_here() == ["narrow.csv", "t.csv"]


def test_a_full_disk_leaves_the_earlier_output_as_it_was(command, flowers, monkeypatch):
    flowers.to_csv("t.csv", index=False)
    Path("map").mkdir()
    Path("map/embedding.csv").write_text("earlier")
    Path("map/notes.txt").write_text("mine")
    arguments = ("fit", "t.csv", "--out", "map", "--overwrite", *QUICK)

    def fail_at_the_page(path, content, write=Path.write_bytes):
        if path.suffix == ".html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fail_at_the_page)
        status, _, error = command(*arguments)
    assert status == 1 and error.endswith("map/map.html: No space left on device\n")
    assert files_here() == ["map", "map/embedding.csv", "map/notes.txt", "t.csv"]
    assert Path("map/embedding.csv").read_text() == "earlier"

    assert command(*arguments)[0] == 0
    assert len(read("map/embedding.csv")) == 75 and Path("map/notes.txt").read_text() == "mine"


def test_termination_leaves_nothing(tmp_path, flowers):
    flowers.rename(columns={"b": "é"}).to_csv(tmp_path / "t.csv", index=False)
    with subprocess.Popen(
        [sys.executable, "-m", "lpp_gplvm.cli", "fit", "t.csv", "--out", "map"],
        cwd=tmp_path,
        env={"PYTHONIOENCODING": "ascii"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as child:
        assert any(line.startswith("scale:") for line in child.stdout)
        child.send_signal(signal.SIGTERM)
        assert (child.wait(), child.stderr.read()) == (130, "lpp-gplvm: error: interrupted\n")
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_load_no_numerical_library(flag):
    arguments = [sys.executable, "-X", "importtime", "-m", "lpp_gplvm.cli", flag]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "lpp-gplvm" in done.stdout and "argparse" in done.stderr and "numpy" not in done.stderr


def test_colours_reach_the_page_and_not_the_model(run, flowers):
    table = flowers.assign(
        dose=np.linspace(0, 1, len(flowers)), site=["north", "", "south"] * (len(flowers) // 3)
    )
    table.to_csv("t.csv", index=False)
    said = run("fit t.csv --label kind --color dose site --out map --max-iter 5 --dimensions 3")
    assert "place, ID, 'kind', 'dose' and 'site';" in said
    assert list(load(Path("map")).feature_names_in_) == FEATURES
    assert '"classes": ["north", "south"]' in Path("map/map.html").read_text("utf-8")
