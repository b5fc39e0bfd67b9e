import os
import shutil
import subprocess
import sys
from pathlib import Path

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
