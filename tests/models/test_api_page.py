import re
from pathlib import Path

import numpy as np

PAGE = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), flags=re.DOTALL):
        exec(example, names)
    assert np.isfinite(names["filled"]).all()
    np.testing.assert_array_equal(names["same"].embedding_, names["model"].embedding_)
    assert names["as_in_a"].shape == (5, 64)
