"""Sharing compiled loops among as many threads as BLAS was granted.

MKL and OpenBLAS built on OpenMP keep a thread limit for each thread that calls them. Other builds
keep one for the whole process, which fits that run side by side then share.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from lpp_gplvm.limits import core_limit

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()


class _Shared:
    """What the threads of one process have in common."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        # For each process-wide limit that is now lowered, what it was before.
        self.lowered_from: list[int] = []
        self.pools: dict[int, ThreadPoolExecutor] = {}


# Keyed by process, because threads do not survive a fork, nor would they release their locks.
_of_process: dict[int, _Shared] = {}


def _shared() -> _Shared:
    return _of_process.get(os.getpid()) or _of_process.setdefault(os.getpid(), _Shared())


@cache
def _thread_pools() -> Any:
    """The BLAS libraries that have threads to limit, or else the OpenMP runtime.

    Apple's Accelerate cannot be asked. OpenMP, which scikit-learn brings, obeys the same settings.
    """
    blas = ThreadpoolController().select(user_api="blas")
    if any(_layer(library) not in ("disabled", "sequential") for library in blas.lib_controllers):
        return blas
    import sklearn  # noqa: F401

    return ThreadpoolController().select(user_api="openmp")


def _layer(library: Any) -> str:
    return str(getattr(library, "threading_layer", library.internal_api))


def _limit_is_per_thread(library: Any) -> bool:
    return library.internal_api == "mkl" or _layer(library) == "openmp"


def thread_count() -> int:
    """How many threads to use: as many as BLAS may, but no more than there are cores to be had.

    That follows OMP_NUM_THREADS, Snakemake and threadpoolctl. It is 1 inside `serial_blas`.
    """
    if getattr(_this_thread, "is_serial", False):
        return 1
    shared, cores = _shared(), core_limit()
    with shared.lock:
        counts = [library.num_threads for library in _thread_pools().lib_controllers]
        return min(cores, int(max(counts + shared.lowered_from, default=cores)))


@contextmanager
def limited_blas(threads: int) -> Iterator[None]:
    """Hold BLAS to at most this many threads.

    Only the thread that lowers a limit puts it back. One that found it low would otherwise put
    the low value back, after the first had left.
    """
    shared, undo = _shared(), ExitStack()
    try:
        with shared.lock:
            for library in _thread_pools().lib_controllers:
                if (count := library.num_threads) > threads:
                    alone = _thread_pools().select(filepath=library.filepath)
                    undo.enter_context(alone.limit(limits=threads))
                    if not _limit_is_per_thread(library):
                        shared.lowered_from.append(count)
                        undo.callback(shared.lowered_from.remove, count)
        yield
    finally:
        with shared.lock:
            undo.close()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS, and any `in_parallel` that this thread calls, to one thread."""
    was_serial, _this_thread.is_serial = getattr(_this_thread, "is_serial", False), True
    try:
        with limited_blas(1):
            yield
    finally:
        _this_thread.is_serial = was_serial


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[work(item) for item in items]` on the granted threads, each with serial BLAS."""
    workers = thread_count()
    with serial_blas():
        if workers == 1 or len(items) == 1:
            return [work(item) for item in items]
        pools = _shared().pools
        pool = pools.get(workers) or pools.setdefault(workers, ThreadPoolExecutor(workers))
        # The caller's limit does not reach the workers if it is per thread.
        return list(pool.map(serial_blas()(work), items))


def shares(n: int, least: int) -> list[slice]:
    """range(n) cut into one slice for each thread, or into fewer of about `least` items."""
    count = max(1, min(thread_count(), n // least))
    return [slice(n * part // count, n * (part + 1) // count) for part in range(count)]
