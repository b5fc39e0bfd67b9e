import re
from pathlib import Path

import numpy as np
from matplotlib import pyplot

DOCS = Path(__file__).parents[2] / "docs"


def run_examples(page):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL):
        exec(example, names)
    return names


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_examples("api.md")
    assert np.isfinite(names["filled"]).all()
    np.testing.assert_array_equal(names["same"].embedding_, names["model"].embedding_)
    assert names["as_in_a"].shape == (5, 64)


def test_the_examples_of_exploring_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_examples("exploring.md")
    pyplot.close("all")
    assert "flavanoids" in names["table"].index[:2]
    assert (tmp_path / "wine.html").exists()
