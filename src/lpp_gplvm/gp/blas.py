"""SciPy's BLAS and LAPACK, in place on strided views.

`scipy.linalg.blas` copies any block that is not contiguous, and NumPy's `@` runs on a second
thread pool that competes with SciPy's. Triangular and symmetric arguments are column-major, and
only their lower triangle is used.
"""

import ctypes
from functools import cache, lru_cache
from typing import Any

import numpy as np
import scipy
from numba.extending import get_cython_function_address

from lpp_gplvm.gp.arrays import Array


class NotPositiveDefiniteError(ValueError):
    """A covariance matrix has no Cholesky factor."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            "The covariance matrix is not positive definite: raise the noise, or check the kernel."
        )


@cache
def _routine(library: str, name: str) -> Any:
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    return ctypes.CFUNCTYPE(None)(address)


@cache
def _integer_type() -> Any:
    """SciPy's wheels take 32-bit integers, but from 1.18 on it can be built to take 64."""
    build = scipy.show_config(mode="dicts")["Build Dependencies"]["blas"]
    return ctypes.c_int64 if build.get("cython blas ilp64") else ctypes.c_int32


@lru_cache(maxsize=8192)
def _int(value: int) -> Any:
    return ctypes.byref(_integer_type()(value))


@lru_cache(maxsize=64)
def _real(value: float) -> Any:
    return ctypes.byref(ctypes.c_double(value))


def _column_major(A: Array) -> bool:
    return A.strides[0] == 8 or A.shape[0] == 1


def _matrix(A: Array) -> tuple[Any, Any]:
    """The address and leading dimension of a column-major view."""
    return ctypes.c_void_p(A.ctypes.data), _int(max(A.strides[1] // 8, A.shape[0], 1))


def _operand(A: Array) -> tuple[bytes, Array]:
    if _column_major(A) and (A.strides[1] >= 8 * A.shape[0] or A.shape[1] == 1):
        return b"N", A
    return b"T", (A if A.strides[1] == 8 and A.strides[0] > 0 else np.ascontiguousarray(A)).T


def gemm(alpha: float, A: Array, B: Array, beta: float, C: Array) -> None:
    """C ← αAB + βC, for either storage order."""
    if not _column_major(C):
        A, B, C = B.T, A.T, C.T
    sizes = _int(C.shape[0]), _int(C.shape[1]), _int(A.shape[1])
    (flag_a, A), (flag_b, B) = _operand(A), _operand(B)
    _routine("blas", "dgemm")(
        flag_a, flag_b, *sizes, _real(alpha), *_matrix(A), *_matrix(B), _real(beta), *_matrix(C)
    )


def matmul(A: Array, B: Array) -> Array:
    """AB, row-major."""
    C = np.empty((A.shape[0], B.shape[1]))
    gemm(1.0, np.asarray(A, dtype=np.float64), np.asarray(B, dtype=np.float64), 0.0, C)
    return C


def syrk(alpha: float, A: Array, C: Array) -> None:
    """C ← C + αAAᵀ."""
    sizes = _int(A.shape[0]), _int(A.shape[1])
    flag, A = _operand(A)
    _routine("blas", "dsyrk")(
        b"L", flag, *sizes, _real(alpha), *_matrix(A), _real(1.0), *_matrix(C)
    )


def symm(alpha: float, S: Array, B: Array, C: Array) -> None:
    """C ← αSB for symmetric S; B and C are column-major."""
    sizes = _int(C.shape[0]), _int(C.shape[1])
    _routine("blas", "dsymm")(
        b"L", b"L", *sizes, _real(alpha), *_matrix(S), *_matrix(B), _real(0.0), *_matrix(C)
    )


def trmm(B: Array, L: Array, transpose: bool = False) -> None:
    """B ← BL, or BLᵀ; B is column-major."""
    flags = b"R", b"L", b"T" if transpose else b"N", b"N"
    sizes = _int(B.shape[0]), _int(B.shape[1])
    _routine("blas", "dtrmm")(*flags, *sizes, _real(1.0), *_matrix(L), *_matrix(B))


def _lapack(name: str, flags: tuple[bytes, ...], A: Array) -> None:
    status = _integer_type()(0)
    _routine("lapack", name)(*flags, _int(len(A)), *_matrix(A), ctypes.byref(status))
    if status.value != 0:
        raise NotPositiveDefiniteError


def inverse_cholesky(A: Array) -> None:
    """A ← L⁻¹, where A = LLᵀ."""
    _lapack("dpotrf", (b"L",), A)
    _lapack("dtrtri", (b"L", b"N"), A)


def lauum(L: Array) -> None:
    """L ← LᵀL."""
    _lapack("dlauum", (b"L",), L)
