"""Model files of every format version give the answers of the code that wrote them.

`make_models.py` wrote the files and the answers. When a test here fails, mend the package or add a
migration; do not make the files again.
"""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import lpp_gplvm
from lpp_gplvm.cli.main import main
from lpp_gplvm.models.storage import VERSION

HERE = Path(__file__).parent
FILES = sorted([*HERE.glob("version-*/**/*.model"), *HERE.glob("version-*/*.pickle")])
REGRESSIONS = [path for path in FILES if path.stem.startswith("regression")]
MAPS = [path for path in FILES if path not in REGRESSIONS]
COMMANDS = sorted(HERE.glob("version-*/command"))

pytestmark = pytest.mark.filterwarnings("ignore:.*(lie far outside|land badly|feature names)")


def name(path):
    return path.relative_to(HERE).as_posix()


def opened(path):
    return pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else lpp_gplvm.load(path)


def assert_same(found, wanted):
    """Equal but for rounding, which differs between processors."""
    assert_allclose(found, wanted, rtol=0, atol=1e-6 * np.std(wanted))


def assert_same_map(model, stored):
    rows = sparse.csr_array(stored["rows"]) if stored["is_sparse"] else stored["rows"]
    known = {"covariates": stored["covariates"]} if "covariates" in stored else {}
    places = model.transform(rows, **known)
    if "embedding" in stored:
        assert_array_equal(model.embedding_, stored["embedding"])
    if type(model).__name__ in ("GPLVM", "LPPGPLVM", "BayesianGPLVM"):
        fitted = len(model.embedding_)
        assert_array_equal(places[:fitted], stored["embedding"])
        # The search for a new row's place may improve, but must end in the same part of the map.
        moved = np.linalg.norm(places - stored["transform"], axis=1)[fitted:]
        assert np.median(moved) < 0.1 * np.linalg.norm(model.embedding_.std(axis=0))
    else:
        assert_same(places, stored["transform"])
    if "decoded" in stored:
        assert_same(model.inverse_transform(stored["places"]), stored["decoded"])
    if "shifted" in stored:
        shifted = model.inverse_transform(stored["places"], covariates=stored["covariates"][:10])
        assert_same(shifted, stored["shifted"])
    if "times" in stored:
        assert_same(model.trajectory(stored["times"], "b"), stored["trajectory"])
        # These come from a regression that is learned on first use, so its optimiser counts too.
        assert_allclose(model.frames(stored["times"], "b"), stored["frames"], rtol=1e-3)
    for attribute in (key for key in stored if key.endswith("_")):
        assert_array_equal(getattr(model, attribute), stored[attribute])


def test_every_estimator_has_a_file_in_every_version_that_knew_it():
    estimators = {it for it in lpp_gplvm.__all__ if isinstance(getattr(lpp_gplvm, it), type)}
    for version in range(1, VERSION + 1):
        held = {type(opened(it)).__name__ for it in FILES if it.parent.name == f"version-{version}"}
        assert held == estimators - ({"BayesianGPLVM"} if version == 1 else set())


@pytest.mark.parametrize("path", MAPS, ids=name)
def test_a_map_has_the_same_coordinates_and_decoded_rows(path, tmp_path):
    stored = dict(np.load(path.with_suffix(".npz")))
    assert_same_map(model := opened(path), stored)
    model.save(tmp_path / "again.model")
    assert_same_map(opened(tmp_path / "again.model"), stored)


@pytest.mark.parametrize("path", REGRESSIONS, ids=name)
def test_a_regression_predicts_the_same(path, tmp_path):
    stored = np.load(path.with_suffix(".npz"))
    opened(path).save(tmp_path / "again.model")
    for model in map(opened, (path, tmp_path / "again.model")):
        mean, std = model.predict(stored["rows"], return_std=True)
        assert_same(mean, stored["mean"])
        assert_allclose(std, stored["std"], rtol=1e-5)


@pytest.mark.parametrize("folder", COMMANDS, ids=name)
def test_the_command_places_and_fills_rows_with_an_earlier_map(folder, tmp_path):
    table, gappy, out = (
        pd.read_csv(folder / "table.csv"),
        tmp_path / "gappy.csv",
        tmp_path / "o.csv",
    )
    assert main(["transform", str(folder), str(folder / "table.csv"), "--out", str(out)]) == 0
    wanted = pd.read_csv(folder / "embedding.csv")
    pd.testing.assert_frame_equal(pd.read_csv(out)[wanted.columns], wanted)

    table.assign(c=table["c"].mask(table.index < 10)).to_csv(gappy, index=False)
    assert main(["impute", str(folder), str(gappy), "--out", str(out), "--overwrite"]) == 0
    assert (pd.read_csv(out)["c"] - table["c"])[:10].abs().mean() < table["c"].std() / 2
