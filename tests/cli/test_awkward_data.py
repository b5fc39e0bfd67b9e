"""Awkward tables through every command: a sensible result, or one line that names the cause."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

RANDOM = np.random.default_rng(0)
CLASSES = np.arange(40) % 2
BASE = RANDOM.normal(size=(40, 5)) + 6 * CLASSES[:, None]

USABLE = {
    "duplicate rows": np.tile(BASE[:20], (2, 1)),
    "a handful of distinct rows": np.tile(BASE[:4], (10, 1)),
    "constant columns": np.hstack([BASE, np.full((40, 2), 0.1)]),
    "far more columns than rows": np.tile(BASE, 200) + RANDOM.normal(size=(40, 1000)),
    "fewer rows than neighbours": BASE[:6],
    "far-apart clusters": BASE + 1e6 * CLASSES[:, None],
    "one huge outlier": np.vstack([BASE[:-1], BASE[-1] * 1e4]),
    "tiny values": BASE * 1e-12,
    "huge values": BASE * 1e12,
    "integers": (BASE * 10).astype(np.int16),
    "float32": BASE.astype(np.float32),
}
REFUSED = {
    "one row": (BASE[:1], "1 sample"),
    "identical rows": (np.tile(BASE[0], (40, 1)), "rows are all equal"),
    "infinity": (np.vstack([BASE, [1, 2, np.inf, 4, 5]]), "row 41, column 'column 3'"),
    "overflow": (BASE * 1e200, "too large"),
}


@pytest.mark.parametrize("values", USABLE.values(), ids=USABLE)
def test_a_sensible_result(command, values):
    classes = CLASSES[: len(values)]
    np.save("all.npy", values)
    one_row = values[1:2].astype(float)
    one_row[0, 0] = np.nan
    np.save("one.npy", one_row)
    for line in (
        "fit all.npy --out map --max-iter 30",
        "transform map one.npy --out placed.csv",
        "impute map one.npy --out filled.csv",
    ):
        status, _, error = command(*line.split())
        assert status == 0, error

    embedding = pd.read_csv("map/embedding.csv").to_numpy()[:, 1:]
    placed = pd.read_csv("placed.csv").to_numpy()[:, 1:]
    assert np.isfinite(placed).all() and np.isfinite(pd.read_csv("map/scores.csv")["value"]).all()
    classifier = KNeighborsClassifier(1).fit(embedding, classes)
    assert classifier.score(None, classes) >= 0.9
    assert classifier.predict(placed[:, :2]) == classes[1]
    filled = pd.read_csv("filled.csv").iloc[0, 0]
    assert abs(filled - values[1, 0]) < abs(filled - values[0, 0])


@pytest.mark.parametrize(("values", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal(command, values, cause):
    np.save("all.npy", values)
    status, _, error = command("fit", "all.npy", "--out", "map")
    assert status == 1 and error.count("\n") == 1 and cause in error
    assert not Path("map").exists()


def test_one_column(command):
    np.save("all.npy", BASE[:, :1])
    assert command("fit", "all.npy", "--out", "map", "--max-iter", "30")[0] == 0
    embedding = pd.read_csv("map/embedding.csv").to_numpy()[:, 1:]
    assert KNeighborsClassifier(1).fit(embedding, CLASSES).score(None, CLASSES) >= 0.9
