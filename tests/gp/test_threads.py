"""Thread limits, on the installed BLAS and on the OpenMP runtime, whose limits are per thread."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController, threadpool_limits

from lpp_gplvm import LPPGPLVM
from lpp_gplvm.gp import threads


@pytest.fixture(params=["blas", "openmp"])
def libraries(request, monkeypatch):
    """The libraries whose limits `threads` reads and sets, on a machine with eight cores."""
    import sklearn  # noqa: F401  (loads OpenMP)

    chosen = ThreadpoolController().select(user_api=request.param)
    if not chosen.lib_controllers:
        pytest.skip(f"threadpoolctl sees no {request.param} library")
    monkeypatch.setattr(threads, "_thread_pools", lambda: chosen)
    monkeypatch.setattr(threads, "core_limit", lambda: 8)
    before = counts(chosen)
    yield chosen
    grant(chosen, max(before))


def counts(libraries):
    return {library.num_threads for library in libraries.lib_controllers}


def grant(libraries, count):
    """Set the limit as OMP_NUM_THREADS does, without staying in control of it."""
    with ThreadPoolExecutor(1) as passing:  # A thread that has ended gives up its control.
        passing.submit(libraries.limit, limits=count).result()
    if counts(libraries) != {count}:
        libraries.limit(limits=count)


def test_workers_run_serial_blas_and_nested_loops(libraries, monkeypatch):
    def work(item):
        all_started.wait(30)
        return counts(libraries), threads.thread_count(), threads.in_parallel(abs, [-item, -1])

    all_started = threading.Barrier(2)
    grant(libraries, 2)
    # Each worker starts with two threads, as it does where the limit is per thread.
    with ThreadPoolExecutor(2, initializer=wake, initargs=[libraries]) as pool:
        monkeypatch.setattr(threads._shared(), "pools", {2: pool})
        assert threads.in_parallel(work, [5, 6]) == [({1}, 1, [5, 1]), ({1}, 1, [6, 1])]
    assert counts(libraries) == {2}


def wake(libraries):
    """Grant a new thread two threads of its own, where limits are kept for each thread."""
    for library in libraries.lib_controllers:
        if threads._limit_is_per_thread(library):
            library.set_num_threads(2)


@pytest.mark.parametrize("first_to_leave", [0, 1])
def test_overlapping_limits_are_undone_in_either_order(libraries, first_to_leave):
    grant(libraries, 2)
    fits = [ThreadPoolExecutor(1, initializer=wake, initargs=[libraries]) for _ in range(2)]
    limits = [threads.serial_blas(), threads.serial_blas()]
    for fit, limit in zip(fits, limits, strict=True):
        assert fit.submit(threads.thread_count).result() == 2
        fit.submit(limit.__enter__).result()
        assert fit.submit(counts, libraries).result() == {1}
    for which in (first_to_leave, 1 - first_to_leave):
        fits[which].submit(limits[which].__exit__, None, None, None).result()
    for fit in fits:
        assert fit.submit(counts, libraries).result() == {2}
        fit.shutdown()
    assert counts(libraries) == {2}


@pytest.mark.parametrize("libraries", ["blas"], indirect=True)
def test_fits_on_joblibs_threads_leave_blas_as_it_was(libraries):
    Y = np.random.default_rng(0).normal(size=(150, 5))
    grant(libraries, 2)
    fit = delayed(lambda: LPPGPLVM(max_iter=10, random_state=0).fit_transform(Y))
    maps = Parallel(3, backend="threading")(fit() for _ in range(6))
    assert counts(libraries) == {2}
    for other in maps[1:]:
        np.testing.assert_allclose(other, maps[0], atol=1e-3)


def test_a_failure_restores_the_limit(libraries):
    grant(libraries, 2)
    with pytest.raises(ZeroDivisionError):
        threads.in_parallel(lambda x: 1 / x, [1, 0])
    assert (counts(libraries), threads.thread_count()) == ({2}, 2)


def test_the_lower_of_the_users_limit_and_the_cores_counts(libraries, monkeypatch):
    with threadpool_limits(1):
        assert threads.thread_count() == 1
    with threadpool_limits(2):
        assert threads.thread_count() == 2
        monkeypatch.setattr(threads, "core_limit", lambda: 1)
        assert threads.thread_count() == 1


UNSEEN_BLAS = """
import threadpoolctl
threadpoolctl._ALL_CONTROLLERS[:] = [threadpoolctl.OpenMPController]
from lpp_gplvm.gp import threads
threads.core_limit = lambda: 8
print(threads.thread_count())
with threadpoolctl.threadpool_limits(2):
    print(threads.thread_count())
threads._thread_pools().lib_controllers.clear()
print(threads.thread_count())
"""


def test_a_blas_that_cannot_be_seen_does_not_mean_one_core():
    """As with Accelerate: the usual settings count, and with no OpenMP either, the cores do."""
    environment = os.environ | {"OMP_NUM_THREADS": "3"}
    said = subprocess.check_output([sys.executable, "-c", UNSEEN_BLAS], env=environment, text=True)
    assert said.split() == ["3", "2", "8"]
