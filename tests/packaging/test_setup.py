import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_failed_set_up_says_why_and_is_tried_again(tmp_path):
    shutil.copytree(ROOT / "requirements", tmp_path / "requirements")
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "requirements/run.txt").write_text("numpy==0\n")
    offline = {**os.environ, "PYTHON": sys.executable, "PIP_NO_INDEX": "1"}
    for _ in range(2):
        done = subprocess.run([tmp_path / "run"], env=offline, capture_output=True, text=True)
        assert done.returncode == 1
        assert "numpy==0" in done.stderr and "Set-up failed: pip could not" in done.stderr
