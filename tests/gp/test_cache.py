import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lpp_gplvm

PROGRAM = """
from lpp_gplvm.gp import kernels, radial
assert abs(kernels.RBF()([[0.0], [1.0]])[0, 1] - 0.6065306597) < 1e-9
print(sum(radial.fill.stats.cache_hits.values()))
"""


def test_jobs_that_start_together_share_a_cache_outside_an_unwritable_install(tmp_path):
    install = tmp_path / "site" / "lpp_gplvm"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(lpp_gplvm.__file__).parent, install, ignore=ignore)
    (install / "gp" / "__pycache__").touch()  # A file in the way stops root too; a mode would not.
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    env |= {
        "PYTHONPATH": str(install.parent),
        "XDG_CACHE_HOME": str(tmp_path),
        "HOME": str(tmp_path),
    }

    def start():
        return subprocess.Popen([sys.executable, "-c", PROGRAM], env=env, stdout=subprocess.PIPE)

    for job in [start(), start()]:
        job.communicate()
        assert job.returncode == 0
    assert start().communicate()[0].strip() == b"1"


LOOP = """
from lpp_gplvm.gp.compiled import compiled

@compiled
def add(x):
    return x + {}
"""
# Files of this size at most: numba's index fits, and its code does not.
FILL_THE_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)); "


def test_a_full_disk_neither_stops_a_loop_nor_revives_its_older_code(tmp_path):
    pytest.importorskip("resource")
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}

    def answer(before=""):
        command = [sys.executable, "-c", f"{before}import loop; print(loop.add(1))"]
        return int(subprocess.check_output(command, cwd=tmp_path, env=env))

    (tmp_path / "loop.py").write_text(LOOP.format(1))
    assert answer() == 2
    (index,), (code,) = (list(tmp_path.rglob(f"*.{kind}")) for kind in ("nbi", "nbc"))
    assert index.stat().st_size < 3000 < code.stat().st_size
    (tmp_path / "loop.py").write_text(LOOP.format(10))
    assert answer(FILL_THE_DISK) == 11
    assert answer() == 11
