"""Σᵢ≠ⱼ 1/(1 + ‖xᵢ − xⱼ‖²) for many points in a plane, by one convolution on a mesh."""

import numpy as np
from scipy import fft

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.compiled import compiled
from lpp_gplvm.gp.threads import in_parallel, shares, thread_count

_SPACING = 0.7  # Nodes lie this far apart, in the map's units.
# A side has at most this many nodes. A wider map gets a coarser mesh, lest it exhaust the memory.
_MOST_NODES = 3000


@compiled
def _spline(u: float) -> tuple[float, float, float, float]:
    """The cubic B-spline's weights on four nodes, for a point u past the second."""
    v = 1.0 - u
    return v**3 / 6, 2 / 3 - u * u * (1 - u / 2), 2 / 3 - v * v * (1 - v / 2), u**3 / 6


@compiled
def _spline_slope(u: float) -> tuple[float, float, float, float]:
    v = 1.0 - u
    return -v * v / 2, u * (1.5 * u - 2), v * (2 - 1.5 * v), u * u / 2


@compiled
def _spread(U: Array, mass: Array) -> None:
    for p in range(len(U)):
        i, j = np.uint64(U[p, 0]), np.uint64(U[p, 1])
        down, across = _spline(U[p, 0] - i), _spline(U[p, 1] - j)
        for a in range(4):
            for b in range(4):
                mass[i + np.uint64(a), j + np.uint64(b)] += down[a] * across[b]


@compiled
def _sample(U: Array, field: Array, gradient: Array) -> float:
    """The sum of the interpolated field over the points; gradient ← its slope at each."""
    total = 0.0
    for p in range(len(U)):
        i, j = np.uint64(U[p, 0]), np.uint64(U[p, 1])
        down, across = _spline(U[p, 0] - i), _spline(U[p, 1] - j)
        ddown, dacross = _spline_slope(U[p, 0] - i), _spline_slope(U[p, 1] - j)
        first, second = 0.0, 0.0
        for a in range(4):
            plain, sloped = 0.0, 0.0
            for b in range(4):
                value = field[i + np.uint64(a), j + np.uint64(b)]
                plain += value * across[b]
                sloped += value * dacross[b]
            total += down[a] * plain
            first += ddown[a] * plain
            second += down[a] * sloped
        gradient[p, 0], gradient[p, 1] = first, second
    return total


def _response(shape: tuple[int, int], spacing: float) -> Array:
    """The kernel's spectrum, less the blur of spreading and of sampling with splines."""
    down, across = (fft.fftfreq(n).astype(np.float32) for n in shape)
    squares = (down[:, None] * shape[0]) ** 2 + (across * shape[1]) ** 2
    spectrum = fft.rfft2(1 / (1 + np.float32(spacing**2) * squares), workers=thread_count()).real
    return np.asarray(
        spectrum / (np.sinc(down)[:, None] * np.sinc(across[: spectrum.shape[1]])) ** 8
    )


def _padded(n: int) -> int:
    """A length that the FFT likes, from a list so short that a growing map seldom changes it."""
    unit = 1 << max(int(n - 1).bit_length() - 4, 0)
    return int(unit * fft.next_fast_len(-(-n // unit), real=True))


class Mesh:
    """Spreads the points with cubic B-splines, convolves by FFT, and differentiates the splines."""

    def __init__(self) -> None:
        self._geometry = (0, 0), 0.0
        self._response: Array = np.empty(0)

    def __call__(self, X: Array) -> tuple[float, Array]:
        low, high = (np.array([f(column) for column in X.T]) for f in (np.min, np.max))
        spacing = max(_SPACING, float((high - low).max()) / _MOST_NODES)
        corner = np.floor(low / spacing)  # It lies on a whole node, so the mesh does not slide.
        U = X / spacing - corner
        rows, columns = (high / spacing - corner).astype(int) + 4
        mass = np.zeros((rows, columns), np.float32)
        _spread(U, mass)
        field, gradient = self._convolved(mass, spacing), np.empty(X.shape)
        totals = in_parallel(lambda s: _sample(U[s], field, gradient[s]), shares(len(X), 10_000))
        return max(sum(totals) - len(X), 1e-6), gradient * (2 / spacing)

    def _convolved(self, mass: Array, spacing: float) -> Array:
        """The mass convolved with the kernel, padded to twice the size so that nothing wraps."""
        (rows, columns), workers = mass.shape, thread_count()
        tall, wide = (_padded(2 * n) for n in (rows, columns))
        if self._geometry != (geometry := ((tall, wide), spacing)):
            self._geometry, self._response = geometry, _response(*geometry)
        spectrum = fft.fft(fft.rfft(mass, wide, workers=workers), tall, 0, workers=workers)
        spectrum *= self._response
        spectrum = fft.ifft(spectrum, axis=0, overwrite_x=True, workers=workers)[:rows]
        return np.asarray(fft.irfft(spectrum, wide, workers=workers))
