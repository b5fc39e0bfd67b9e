"""numba's cache never serves a loop whose helper, in another file, has changed."""

import os
import subprocess
import sys

HEAD = "from lpp_gplvm.gp.compiled import compiled\n"


def test_editing_a_helper_of_a_helper_recompiles(tmp_path):
    for name, helper in {"outer": "middle", "middle": "inner"}.items():
        body = f"from {helper} import {helper}\n@compiled\ndef {name}(x): return {helper}(x)\n"
        (tmp_path / f"{name}.py").write_text(HEAD + body)

    def result():
        program = "from outer import outer; print(outer(1), len(outer.stats.cache_hits))"
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output(
            [sys.executable, "-c", program], cwd=tmp_path, env=environment
        )

    (tmp_path / "inner.py").write_text(f"{HEAD}@compiled\ndef inner(x): return x + 1\n")
    assert (result(), result()) == (b"2 0\n", b"2 1\n")
    (tmp_path / "inner.py").write_text(f"{HEAD}@compiled\ndef inner(x): return x + 20\n")
    assert result() == b"21 0\n"
