"""Sharing compiled loops among as many threads as BLAS was granted."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(process: int, workers: int) -> ThreadPoolExecutor:
    """Keyed by process, because threads do not survive a fork."""
    return ThreadPoolExecutor(workers)


def thread_count() -> int:
    """BLAS's thread count, which follows OMP_NUM_THREADS, Snakemake and threadpoolctl."""
    return max((int(library.num_threads) for library in _blas().lib_controllers), default=1)


def serial_blas() -> AbstractContextManager[Any]:
    """Hold BLAS to one thread."""
    limit: AbstractContextManager[Any] = _blas().limit(limits=1)
    return limit


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[work(item) for item in items]` on the granted threads, each with serial BLAS."""
    workers = thread_count()
    if workers == 1:
        return [work(item) for item in items]
    with serial_blas():
        if len(items) == 1:
            return [work(items[0])]
        return list(_pool(os.getpid(), workers).map(work, items))


def shares(n: int, least: int) -> list[slice]:
    """range(n) cut into one slice for each thread, or into fewer of about `least` items."""
    count = max(1, min(thread_count(), n // least))
    return [slice(n * part // count, n * (part + 1) // count) for part in range(count)]
