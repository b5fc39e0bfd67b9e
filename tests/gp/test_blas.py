"""BLAS with 64-bit integers. NumPy's wheels hold such a library, which stands in for SciPy's."""

import ctypes

import numpy as np
import pytest
import scipy
from threadpoolctl import threadpool_info

from lpp_gplvm.gp import blas


@pytest.fixture
def wide_scipy(monkeypatch):
    paths = [it["filepath"] for it in threadpool_info() if "scipy_openblas64" in it["filepath"]]
    if not paths:
        pytest.skip("this NumPy has no BLAS with 64-bit integers")
    library = ctypes.CDLL(paths[0])
    build = {"Build Dependencies": {"blas": {"has ilp64": True, "cython blas ilp64": True}}}
    monkeypatch.setattr(scipy, "show_config", lambda mode: build)
    monkeypatch.setattr(blas, "_routine", lambda _, name: library[f"scipy_{name}_64_"])
    for cached in (blas._integer_type, blas._int):
        cached.cache_clear()
    yield
    for cached in (blas._integer_type, blas._int):
        cached.cache_clear()


def test_a_scipy_built_for_64_bit_integers_gets_them(wide_scipy):
    # A narrow integer that happens to have zeros after it would give the right answers too.
    assert ctypes.sizeof(blas._int(7)._obj) == 8
    A = np.random.default_rng(0).normal(size=(7, 9))
    K = np.asfortranarray(blas.matmul(A, A.T))
    np.testing.assert_allclose(K, A @ A.T)
    blas.inverse_cholesky(K)
    np.testing.assert_allclose(np.tril(K), np.linalg.inv(np.linalg.cholesky(A @ A.T)), atol=1e-12)
    with pytest.raises(blas.NotPositiveDefiniteError):
        blas.inverse_cholesky(np.asfortranarray(-np.eye(3)))
