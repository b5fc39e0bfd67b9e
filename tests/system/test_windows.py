"""The commands under what Windows lacks or does otherwise, as far as that can be mimicked."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from lpp_gplvm.cli.main import main

LIKE_WINDOWS = """
import os, signal, sys, warnings
import psutil  # Its part for Linux needs `resource`; its part for Windows does not.

for name in ("fcntl", "resource", "pwd", "grp", "termios", "snakemake"):
    sys.modules[name] = None
import numpy as np

for name in ("fork", "register_at_fork", "sched_getaffinity", "getuid", "geteuid", "killpg"):
    vars(os).pop(name, None)
for name in ("SIGHUP", "SIGPIPE", "SIGKILL", "SIGALRM"):
    vars(signal).pop(name, None)
# Text that is opened without an encoding would be read in the system's code page.
warnings.filterwarnings("error", category=EncodingWarning, module="lpp_gplvm")


class NarrowRandomState(np.random.RandomState):
    # NumPy's older generator gives C longs, which have 32 bits there.
    def randint(self, low, high=None, size=None, dtype=np.int32):
        return super().randint(low, high, size, dtype)

    def permutation(self, x):
        return super().permutation(np.arange(x, dtype=np.int32) if np.isscalar(x) else x)


def refuse_open_files(event, arguments):
    if event in ("os.rename", "os.remove"):
        paths = {os.path.realpath(it) for it in arguments[: 1 + (event == "os.rename")]}
        if held := paths & {file.path for file in psutil.Process().open_files()}:
            raise PermissionError(13, "It is in use", held.pop())


np.random.RandomState = NarrowRandomState
sys.addaudithook(refuse_open_files)

from lpp_gplvm.cli.main import main

for line in (
    "fit t.csv --label 種 --out map",
    "transform map t.csv --out places.csv",
    "impute map t.csv --out t.csv --overwrite",
):
    assert main(line.split()) == 0
with open("places.csv", "rb"):
    assert main("transform absent t.csv --out places.csv --overwrite".split()) == 1
"""


def test_fit_transform_and_impute_need_nothing_of_posix(tmp_path):
    table = load_iris(as_frame=True).data.assign(種=["α", "β", "γ"] * 50)
    table.iloc[::10, 1] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "program.py").write_text(LIKE_WINDOWS, "utf-8")
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "program.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        encoding="cp1252",
    )
    assert done.returncode == 0, done.stderr
    # An output that another program holds is reported before any work, even loading the model.
    assert "places.csv: It is in use" in done.stderr
    assert set(pd.read_csv(tmp_path / "places.csv")["種"]) == {"α", "β", "γ"}
    assert pd.read_csv(tmp_path / "t.csv").notna().all(axis=None)
    assert not list(tmp_path.rglob(".partial-*"))


def test_the_workflow_is_refused_in_one_line(monkeypatch, capsys):
    import lpp_gplvm.cli.run  # noqa: F401  (its own imports must see the real system)

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("Snakemake was started"))
    assert main(["run", "demo"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "needs Linux or macOS" in line and "WSL" in line
