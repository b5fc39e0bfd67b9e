"""Compiling hot loops with numba."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, is_jitted

F = TypeVar("F", bound=Callable[..., Any])

# Reordering lets sums vectorise; NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, except that code which cannot be stored, as on a full disk, still runs."""

    def save_overload(self, signature: Any, code: Any) -> None:
        try:
            super().save_overload(signature, code)
        except OSError:
            # The index is written first, so it may now point to an older version's code.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def compiled(function: F) -> F:
    """Compile on first call; cache beside the source, or else in the user's cache folder."""
    # numba names the cache's files after the function, and watches only the file that holds it.
    function.__qualname__ += f"_{_hash_of_helpers(function)}"
    loop = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither folder is writable.
        loop._cache = _OptionalCache(function)
    return cast(F, loop)


def _hash_of_helpers(function: Callable[..., Any]) -> str:
    """A hash of this file, and of the loops and numbers that the function's module has so far."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for name, value in function.__globals__.items():
        if is_jitted(value) and value.py_func.__module__ != function.__module__:
            # Its name holds the hash of the helpers that it uses in turn.
            digest.update(value.py_func.__qualname__.encode())
            digest.update(Path(inspect.getfile(value.py_func)).read_bytes())
        elif isinstance(value, int | float) and name in function.__code__.co_names:
            digest.update(repr(value).encode())
    return digest.hexdigest()[:8]


def _reinterpret(context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(numba.float64))

    return numba.float64(numba.int64), generate


_float_from_bits = intrinsic(_reinterpret)


def _decay(t: float) -> float:
    """exp(−t) for t ≥ 0 as 2ⁿ·exp(r), in a form that vectorises, unlike libm's.

    It is exactly 0 past t = 60: smaller values breed denormals, which slow BLAS severely.
    """
    x = -min(t, 60.0)
    n = np.floor(x * 1.4426950408889634 + 0.5)
    r = x - n * 0.6931471805599453
    high = 1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800 + r / 39916800)))
    middle = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * high))
    series = 1.0 + r * (1.0 + r * (0.5 + r * (1 / 6 + r * middle)))
    value: float = series * _float_from_bits(np.int64(np.int32(n) + np.int32(1023)) << 52)
    return 0.0 if t > 60.0 else value


decay: Callable[[float], float] = numba.njit(fastmath={"contract"}, error_model="numpy")(_decay)
