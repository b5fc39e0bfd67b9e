import numpy as np
import pandas as pd
import pytest

from lpp_gplvm import load
from lpp_gplvm.cli.main import main
from lpp_gplvm.data.gait import gait

STEPS = np.tile(np.arange(30), 2)


def write(path, when):
    angles = np.vstack([gait(STEPS[:30] + 0.0), gait(STEPS[:30] + 45.0)])
    table = pd.DataFrame(angles[:, :8]).add_prefix("angle ")
    table.assign(when=when, runner=np.repeat(["a", "b"], 30)).to_csv(path, index=False)
    return str(path)


@pytest.mark.parametrize(
    "when", [STEPS, STEPS / 8, pd.Timestamp("2020-01-01") + pd.to_timedelta(STEPS, "h")]
)
def test_time_and_sequence_reach_the_model_and_are_no_features(when, tmp_path):
    table, out = write(tmp_path / "run.csv", when), str(tmp_path / "map")
    assert main(["fit", table, "--time", "when", "--sequence", "runner", "--out", out]) == 0
    model = load(tmp_path / "map" / "map.model")
    assert model.n_features_in_ == 8
    np.testing.assert_allclose(model.timeline_.times / model.timeline_.times[1], STEPS)
    assert main(["transform", out, table, "--out", str(tmp_path / "placed.csv")]) == 0


def test_an_ambiguous_date_is_refused(tmp_path, capsys):
    table = write(tmp_path / "run.csv", [f"01/{step % 12 + 1:02}/2020" for step in STEPS])
    assert main(["fit", table, "--time", "when", "--out", str(tmp_path / "map")]) == 1
    assert "must hold numbers, or dates" in capsys.readouterr().err
