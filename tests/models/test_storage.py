import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import kneighbors_graph

from lpp_gplvm import (
    GPLVM,
    LPP,
    LPPGPLVM,
    PPCA,
    BackConstrainedGPLVM,
    Denoiser,
    GPRegression,
    __version__,
    load,
)
from lpp_gplvm.gp.kernels import RBF, Matern, Periodic, White

FIXTURES = Path(__file__).parent / "fixtures"


def answers(model, rows):
    places = model.transform(rows)
    found = {"transform": places}
    if hasattr(model, "embedding_"):
        found["mean"], found["deviation"] = model.inverse_transform(places, return_std=True)
        found["score"] = model.score_samples(rows)
    if hasattr(model, "impute"):
        found["impute"] = model.impute(np.where(np.eye(*rows.shape), np.nan, rows))
    return found


@pytest.mark.parametrize(
    "model",
    [
        LPP(),
        PPCA(),
        Denoiser(),
        GPLVM(3, kernel=Matern([1.0, 2.0, 1.0]) + White(0.1), solver="inducing", max_iter=5),
        GPLVM(prior=lambda X: (np.sum(X**2), 2 * X), max_iter=5),
        LPPGPLVM(solver="lattice", denoise=4, max_iter=5, random_state=np.random.RandomState(0)),
        LPPGPLVM(prior="ratio", graph=kneighbors_graph(np.arange(80.0)[:, None], 3), max_iter=5),
        BackConstrainedGPLVM(max_iter=5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_loaded_model_gives_identical_answers(model, sheet, tmp_path):
    model.fit(sheet[0][:80]).save(tmp_path / "m", {"note": "é"})
    loaded = load(tmp_path / "m")
    np.testing.assert_equal(answers(loaded, sheet[1][:9]), answers(model, sheet[1][:9]))
    assert loaded.metadata_ == {"note": "é"}
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_a_regression_is_saved_without_pickle(tmp_path):
    x = np.linspace(0, 9, 40)[:, None]
    model = GPRegression(Periodic() * RBF(3.0)).fit(x, np.hstack([np.sin(x), 50 + x]))
    model.save(tmp_path / "m")
    np.testing.assert_equal(
        load(tmp_path / "m").predict(x + 0.1, True), model.predict(x + 0.1, True)
    )


def test_column_names_and_output_setting_survive(sheet, tmp_path):
    frame = pd.DataFrame(sheet[0][:30], columns=list("abcdefghij"))
    model = GPLVM(max_iter=2).set_output(transform="pandas").fit(frame)
    model.save(tmp_path / "m")
    pd.testing.assert_frame_equal(load(tmp_path / "m").transform(frame), model.transform(frame))


def test_the_version_1_file_still_opens():
    model, wanted = (
        load(FIXTURES / "version-1.model"),
        json.loads((FIXTURES / "version-1.json").read_text()),
    )
    np.testing.assert_array_equal(model.transform(wanted["rows"]), wanted["embedding"])
    np.testing.assert_allclose(model.inverse_transform(wanted["embedding"]), wanted["decoded"])


def test_damage_gives_a_clear_error_or_the_same_answers(tmp_path):
    whole, random = (FIXTURES / "version-1.model").read_bytes(), np.random.default_rng(0)
    wanted, refused = load(FIXTURES / "version-1.model").embedding_, 0
    for trial in range(400):
        damaged = bytearray(whole[: random.integers(len(whole))] if trial % 4 == 0 else whole)
        if trial % 4:
            damaged[random.integers(len(damaged))] ^= int(random.integers(1, 256))
        (tmp_path / "m").write_bytes(damaged)
        try:
            np.testing.assert_array_equal(load(tmp_path / "m").embedding_, wanted)
        except ValueError as error:
            assert "is damaged" in str(error)
            refused += 1
    assert refused > 300


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    header = json.dumps({"format": "lpp-gplvm model", "version": 3}).encode()
    np.savez(tmp_path / "new.npz", header=np.frombuffer(header, np.uint8))
    with pytest.raises(ValueError, match=r"format version 3.*upgrade"):
        load(tmp_path / "new.npz")


def test_a_failed_save_keeps_the_old_file(sheet, tmp_path):
    class Mine(RBF):
        pass

    (tmp_path / "m").write_text("old")
    with pytest.raises(ValueError, match="Mine of your own cannot be saved"):
        GPLVM(kernel=Mine(), max_iter=1).fit(sheet[0][:20]).save(tmp_path / "m")
    assert (tmp_path / "m").read_text() == "old"


def test_a_version_1_model_answers_everything_and_survives_saving_again(tmp_path):
    model = load(FIXTURES / "version-1.model")
    rows = 1.01 * np.array(json.loads((FIXTURES / "version-1.json").read_text())["rows"])
    assert model.atlas_.counts.sum() == len(model.embedding_)
    model.save(tmp_path / "m")
    np.testing.assert_equal(answers(load(tmp_path / "m"), rows), found := answers(model, rows))
    assert all(np.isfinite(answer).all() for answer in found.values())


@pytest.mark.parametrize(
    "model", [LPPGPLVM(denoise=3, max_iter=5), BackConstrainedGPLVM(max_iter=2), PPCA()], ids=str
)
def test_an_array_of_the_wrong_shape_is_refused(model, sheet, tmp_path):
    model.fit(sheet[0][:40]).save(tmp_path / "m.npz")
    arrays = dict(np.load(tmp_path / "m.npz"))
    columns = [name for name, array in arrays.items() if array.ndim == 2]
    rows = [name for name, array in arrays.items() if len(array) in (10, 40)]
    assert columns and rows
    for name, cut in [*((n, np.s_[:, 1:]) for n in columns), *((n, np.s_[1:]) for n in rows)]:
        np.savez(tmp_path / "cut.npz", **arrays | {name: arrays[name][cut]})
        with pytest.raises(ValueError, match="is damaged"):
            load(tmp_path / "cut.npz")


def test_a_file_names_the_release_that_wrote_it(sheet, tmp_path):
    PPCA().fit(sheet[0]).save(tmp_path / "m")
    assert json.loads(np.load(tmp_path / "m")["header"].tobytes())["written_by"] == __version__


def test_an_estimator_of_ones_own_is_not_saved_as_ours(sheet, tmp_path):
    class Mine(PPCA):
        pass

    with pytest.raises(ValueError, match="Mine is a class of your own"):
        Mine().fit(sheet[0]).save(tmp_path / "m")
