"""Memory and time that a job asks a cluster for, from the size of its data and its method.

The constants leave a wide margin over the recorded benchmarks, whose memory is only sampled.
"""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lpp_gplvm.data.sources import SOURCES
from lpp_gplvm.steps.planning.schema import DataSet, Method

_START_UP_MINUTES = 4  # This allows for loading and compiling on a slow file system.
_COMPRESSED = (".xlsx", ".xlsm", ".ods", ".parquet", ".pq", ".npz", ".h5ad", ".h5")
# Estimators that never hold an N × N array for more than this many rows. Any other might.
_DENSE_UP_TO = {
    **dict.fromkeys(("PCA", "PPCA", "LPP", "UMAP", "TSNE", "PaCMAP"), 0),
    **dict.fromkeys(("GPLVM", "LPPGPLVM"), 4000),
}


class Request(NamedTuple):
    """What one job asks for. The defaults suit a job that handles no data set."""

    mem_mb: float = 1000
    minutes: float = 5

    def on_attempt(self, attempt: int) -> dict[str, int]:
        """Snakemake's resources, doubled on each retry."""
        factor = 2 ** (attempt - 1)
        return {
            "mem_mb": math.ceil(self.mem_mb) * factor,
            "runtime": math.ceil(self.minutes) * factor,
        }

    @property
    def is_short(self) -> bool:
        """Whether the job may share a cluster job with others."""
        return self.minutes <= 10


def for_reading(dataset: DataSet) -> Request:
    """To read a data set, or draw rows from it."""
    cells = _cells(dataset)
    return Request(600 + cells * (80 if dataset.file else 40) / 1e6, 3 + cells / 2e7)


def for_fit(dataset: DataSet, method: Method) -> Request:
    """To fit one method: linear in the rows, plus the cost of any N × N array."""
    rows, cells = _size(dataset)
    name = method.estimator.rpartition(".")[2]
    dense = min(rows, _DENSE_UP_TO.get(name, rows))
    compiler_mb = 600 if name == "UMAP" else 0
    return Request(
        800 + compiler_mb + (120 * cells + 20_000 * rows + 100 * dense**2) / 1e6,
        _START_UP_MINUTES + cells / 2e6 + rows / 3000 + dense**3 / 2e9,
    )


def for_scoring(dataset: DataSet) -> Request:
    """To score one map, which compares every pair of rows at worst."""
    rows, cells = _size(dataset)
    return Request(
        1000 + (120 * cells + 10_000 * rows) / 1e6,
        _START_UP_MINUTES + cells / 2e6 + rows * cells / 1e11,
    )


def in_turn(requests: Iterable[Request]) -> Request:
    """One job that does the work of several, and so has their margin for start-up only once."""
    memory, minutes = zip(*requests, strict=True)
    return Request(
        max(memory), _START_UP_MINUTES + sum(it - _START_UP_MINUTES + 0.2 for it in minutes)
    )


def for_summary(files: int) -> Request:
    """To gather the scores of this many fits."""
    return Request(1000 + files / 10, _START_UP_MINUTES + files / 2000)


def _cells(dataset: DataSet) -> float:
    """The number of values. Planning reads no user's file, so its size gives a generous guess."""
    if dataset.source:
        return SOURCES[dataset.source].rows * SOURCES[dataset.source].columns
    path = Path(dataset.file or "").expanduser()
    files = path.iterdir() if path.is_dir() else [path]
    size = sum(file.stat().st_size for file in files if file.exists())
    return size * (2 if path.suffix.lower() in _COMPRESSED else 1)


def _size(dataset: DataSet) -> tuple[int, float]:
    """The training rows, and the values in those and the held-out rows."""
    rows = dataset.train or 1000
    columns = SOURCES[dataset.source].columns if dataset.source else _cells(dataset) / rows
    drawn = rows + dataset.test
    return rows, min(_cells(dataset), drawn * (dataset.components or min(columns, 20_000)))
