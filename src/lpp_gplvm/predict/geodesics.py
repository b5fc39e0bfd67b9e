"""The shortest way between two places, as the decoder f measures it."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from lpp_gplvm.gp.arrays import Array, row_dots
from lpp_gplvm.gp.linear import squared_distances
from lpp_gplvm.gp.solvers.base import Posterior

_WAYPOINTS = 600
_SEGMENTS = 128
_STEPS = 60
_PROBE = 0.01  # The kernel's curvature is measured over this share of the map's deviation.
# At 1, empty space costs no more than data does, and a way between clusters runs straight.
_CAUTION = 25.0


class Ruler:
    """A step from a to b, of √(2h) lengthscales, has the squared length

        ‖mean(a) − mean(b)‖² + cD [(variance(a) + variance(b)) (1 − e⁻ʰ) + 2k (h − 1 + e⁻ʰ)],

    for D columns and the prior variance k. With c = 1, the first two terms approximate
    E ‖f(a) − f(b)‖². A larger caution c counts unknown change for more than known change. The third
    term is what a long step's ends miss of the turns between them; without it, a way would leap.
    """

    def __init__(self, posterior: Posterior) -> None:
        process = posterior.process
        self.posterior, self.weight = posterior, _CAUTION * process.D
        probe = _PROBE * process.X.std()
        probes = process.X[0] + probe * np.eye(process.X.shape[1] + 1, process.X.shape[1], -1)
        K = process.kernel.cross(probes, probes)
        self.prior = float(np.diag(K).mean())
        # A unit step along each axis has this √h, whatever the kernel.
        self.rates = np.sqrt(np.abs(K[0, 0] + np.diag(K) - 2 * K[0])[1:] / (2 * self.prior)) / probe

    def _unseen(self, variances: Array, h: Array) -> Array:
        """The part of a squared length that the means do not show: the last two terms."""
        return np.asarray(
            self.weight * (2 * self.prior * h + (2 * self.prior - variances) * np.expm1(-h))
        )

    def between_all(self, X: Array) -> Array:
        """The length of the step between each pair of places."""
        mean, variance = self.posterior.predict(X)
        h = cdist(X * self.rates, X * self.rates, "sqeuclidean")
        unseen = self._unseen(np.add.outer(variance, variance), h)
        return np.asarray(np.sqrt(squared_distances(mean, mean) + np.abs(unseen)))

    def energy(self, path: Array) -> tuple[float, Array]:
        """The sum of the steps' squared lengths, and its gradient."""
        mean, variance, pullback = self.posterior.at(path)
        changes, moves = np.diff(mean, axis=0), np.diff(path, axis=0) * self.rates
        variances, h = variance[:-1] + variance[1:], row_dots(moves, moves)
        energy = np.sum(row_dots(changes, changes) + self._unseen(variances, h))
        dvariance = np.convolve(-self.weight * np.expm1(-h), [1, 1])
        dh = self.weight * (2 * self.prior - (2 * self.prior - variances) * np.exp(-h))
        gradient = pullback(_at_points(2 * changes), dvariance)
        return float(energy), gradient + _at_points(2 * dh[:, None] * moves * self.rates)


def _at_points(of_steps: Array) -> Array:
    """A gradient in the differences of successive points, as one in the points."""
    return -np.diff(of_steps, axis=0, prepend=0, append=0)


def _evenly(path: Array, lengths: Array, count: int) -> Array:
    """`count` points at equal distances along a path whose steps have these lengths."""
    along = np.append(0, np.cumsum(lengths))
    marks = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(marks, along, axis) for axis in path.T])


def _route(ruler: Ruler, points: Array) -> Array:
    """The shortest way from the first point to the second that turns only at the others."""
    lengths = ruler.between_all(points) + 1e-6  # SciPy reads a tiny length as no edge.
    following, stops = dijkstra(lengths, indices=1, return_predecessors=True)[1], [0]
    while stops[-1] != 1:
        stops.append(following[stops[-1]])
    return _evenly(points[stops], lengths[stops[:-1], stops[1:]], _SEGMENTS + 1)


def _tightened(ruler: Ruler, path: Array) -> Array:
    """The nearest path of least energy between the same ends."""
    # In sine waves, each over its frequency, the energy is about equally stiff in all directions.
    frequencies = np.arange(1, _SEGMENTS)
    waves = np.sin(np.pi * np.outer(np.arange(_SEGMENTS + 1), frequencies) / _SEGMENTS)
    waves *= 0.1 * np.ptp(path, axis=0).max() / frequencies
    shape = len(frequencies), path.shape[1]

    def objective(x: Array) -> tuple[float, Array]:
        energy, gradient = ruler.energy(path + waves @ x.reshape(shape))
        return energy, (waves.T @ gradient).ravel()

    start, options = np.zeros(shape).ravel(), {"maxiter": _STEPS, "ftol": 1e-6}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(path + waves @ found.x.reshape(shape))


def shortest_way(posterior: Posterior, ends: Array, count: int) -> Array:
    """`count` places from `ends[0]` to `ends[1]`, between which the mean changes evenly."""
    X, ruler = posterior.process.X, Ruler(posterior)
    waypoints = X[np.random.default_rng(0).permutation(len(X))[:_WAYPOINTS]]
    path = _tightened(ruler, _route(ruler, np.vstack([ends, waypoints])))
    changes = np.linalg.norm(np.diff(posterior.predict(path)[0], axis=0), axis=1)
    return np.vstack([ends[0], _evenly(path, changes, count)[1:-1], ends[1]])
