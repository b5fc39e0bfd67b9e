"""Memory and time that a job asks a cluster for, from the size of its data and its method.

The constants leave a wide margin over the recorded benchmarks, whose memory is only sampled.
"""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lpp_gplvm.data.sources import SOURCES
from lpp_gplvm.steps.planning.schema import DataSet, Method

_START = 4  # minutes to load and compile, on a slow file system
_PACKED = (".xlsx", ".xlsm", ".ods", ".parquet", ".pq", ".npz", ".h5ad", ".h5")
# Estimators that never hold an N × N array for more than this many rows. Any other might.
_DENSE_UP_TO = {
    **dict.fromkeys(("PCA", "PPCA", "LPP", "UMAP", "TSNE", "PaCMAP"), 0),
    **dict.fromkeys(("GPLVM", "LPPGPLVM"), 4000),
}


class Need(NamedTuple):
    mem_mb: float = 1000
    minutes: float = 5

    def at(self, attempt: int) -> dict[str, int]:
        """Snakemake's resources, doubled on each retry."""
        factor = 2 ** (attempt - 1)
        return {
            "mem_mb": math.ceil(self.mem_mb) * factor,
            "runtime": math.ceil(self.minutes) * factor,
        }

    @property
    def is_short(self) -> bool:
        return self.minutes <= 10


def for_reading(dataset: DataSet) -> Need:
    cells = _cells(dataset)
    return Need(600 + cells * (80 if dataset.file else 40) / 1e6, 3 + cells / 2e7)


def for_fit(dataset: DataSet, method: Method) -> Need:
    rows, cells = _size(dataset)
    name = method.estimator.rpartition(".")[2]
    dense = min(rows, _DENSE_UP_TO.get(name, rows))
    compiler_mb = 600 if name == "UMAP" else 0
    return Need(
        800 + compiler_mb + (120 * cells + 20_000 * rows + 100 * dense**2) / 1e6,
        _START + cells / 2e6 + rows / 3000 + dense**3 / 2e9,
    )


def for_scoring(dataset: DataSet) -> Need:
    rows, cells = _size(dataset)
    return Need(
        1000 + (120 * cells + 10_000 * rows) / 1e6, _START + cells / 2e6 + rows * cells / 1e11
    )


def in_turn(needs: Iterable[Need]) -> Need:
    """One job that does the work of several, and so has their margin for start-up only once."""
    memory, minutes = zip(*needs, strict=True)
    return Need(max(memory), _START + sum(it - _START + 0.2 for it in minutes))


def for_summary(files: int) -> Need:
    return Need(1000 + files / 10, _START + files / 2000)


def _cells(dataset: DataSet) -> float:
    """For a user's file a generous guess from its size, since planning does not read it."""
    if dataset.source:
        return SOURCES[dataset.source].rows * SOURCES[dataset.source].columns
    path = Path(dataset.file or "").expanduser()
    files = path.iterdir() if path.is_dir() else [path]
    size = sum(file.stat().st_size for file in files if file.exists())
    return size * (2 if path.suffix.lower() in _PACKED else 1)


def _size(dataset: DataSet) -> tuple[int, float]:
    """The training rows, and the values in those and the held-out rows."""
    rows = dataset.train or 1000
    columns = SOURCES[dataset.source].columns if dataset.source else _cells(dataset) / rows
    drawn = rows + dataset.test
    return rows, min(_cells(dataset), drawn * (dataset.components or min(columns, 20_000)))
