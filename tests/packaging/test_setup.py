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


def test_a_python_that_needs_no_compiler_is_preferred(tmp_path):
    """Each Python here is a script that claims a version, and fails to make an environment."""
    shutil.copytree(ROOT / "requirements", tmp_path / "requirements")
    for tool in ("bash", "cat", "dirname"):
        (tmp_path / tool).symlink_to(shutil.which(tool))

    def chosen_after_adding(name, minor):
        claim = f"import sys; sys.version_info = (3, {minor}); "
        script = f'#!/bin/sh\n[ "$1" = -c ] && exec "{sys.executable}" -c "{claim}$2"\n'
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
        command = [tmp_path / "requirements/install", "run"]
        done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
        return done.stderr.removeprefix("Set-up failed: ").split()[0]

    assert chosen_after_adding("python3", 14) == "python3"
    assert chosen_after_adding("python3.13", 13) == "python3.13"
    assert chosen_after_adding("python3", 12) == "python3"
