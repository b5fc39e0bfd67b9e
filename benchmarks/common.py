"""Data, timing and reporting for the benchmarks."""

import os
import time
from functools import cache
from pathlib import Path

import numpy as np

from lpp_gplvm.data.builtin import READERS
from lpp_gplvm.data.download import fetch
from lpp_gplvm.data.sources import SOURCES

DOWNLOADS = Path(__file__).parent.parent / "results" / "benchmark-data"


@cache
def dataset(name):
    source, folder = SOURCES[name], DOWNLOADS / name
    folder.mkdir(parents=True, exist_ok=True)
    mirrors = [str(folder), *filter(None, os.environ.get("LPP_GPLVM_MIRROR", "").split(os.pathsep))]
    for file, sha256 in source.files.items():
        fetch(folder / file, f"{source.address}/{file}", sha256, mirrors)
    return READERS[name]({file: folder / file for file in source.files})


def split(name, count=1000):
    """Training rows and labels, then as many held out: the published split, or seed 0's draw."""
    data = dataset(name)
    order = np.arange(len(data.values))
    if data.published_train is None:
        order = np.random.default_rng(0).permutation(order)
    train, held = order[:count], order[count : 2 * count]
    values = data.values.astype(float)
    return values[train], data.labels[train], values[held], data.labels[held]


def timed(call, repeat=1):
    """The shortest of `repeat` runs, and the last result."""
    best = np.inf
    for _ in range(repeat):
        started = time.perf_counter()
        result = call()
        best = min(best, time.perf_counter() - started)
    return best, result


def header():
    print("| Work | Ours, s | Peer | Peer, s | Peer ÷ ours | Notes |\n|---|---|---|---|---|---|")


def report(work, ours, peer_name, peer, notes=""):
    cells = work, f"{ours:.3g}", peer_name, f"{peer:.3g}", f"{peer / ours:.3g}", notes
    print(f"| {' | '.join(cells)} |", flush=True)
