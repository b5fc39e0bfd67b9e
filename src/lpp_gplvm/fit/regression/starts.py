"""Where to start the search for a regression's hyperparameters, judging by its data."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lpp_gplvm.fit.regression.space import Space, deviations, mean_square, spacings, spreads
from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.hyperparameters import log_hyperparameters
from lpp_gplvm.gp.solvers.base import Process

# A stretch is a lengthscale over its typical value. Starts take a ladder of them, from the longest
# down by a factor of about `_RUNG` at a time.
_LONGEST, _RUNG = 2.0, 5.0
_N_PERIODS = 3


def _roughness(process: Process, column: int) -> float:
    """Half the mean square step in Y between neighbours in a column, over Y's variance.

    It is near the noise's share if Y is a smooth function of that column, and 1 if it is none.
    """
    # Rows that tie in the column must not be neighbours just because the table is sorted.
    shuffled = np.random.default_rng(0).permutation(len(process.Y))
    Y = process.Y[shuffled[np.argsort(process.X[shuffled, column], kind="stable")]]
    if not np.ptp(Y, axis=0).any():
        return 1.0
    return mean_square(np.diff(Y, axis=0)) / 2 / mean_square(Y - Y.mean(axis=0))


def relevance(process: Process) -> Array:
    """The share of Y's variance that each column explains alone, by a line or by any curve."""
    (N, d), Y = process.X.shape, process.Y - process.Y.mean(axis=0)
    X = (process.X - process.X.mean(axis=0)) / deviations(process.X)
    line = np.mean((X.T @ Y / N) ** 2, axis=1) / mean_square(Y)
    curve = 1 - np.array([_roughness(process, column) for column in range(d)])
    return np.asarray(np.maximum(line, curve - 2 / np.sqrt(N)) + 1 / N)


def strongest_periods(x: Array, Y: Array) -> Array:
    """The periods of the highest peaks in the periodogram of Y, less a cubic trend in x."""
    if not (span := np.ptp(x)):
        return np.ones(_N_PERIODS)
    position = (x - x.min()) / span
    trend = np.vander(2 * position - 1, 4)
    residuals = Y - trend @ np.linalg.lstsq(trend, Y)[0]
    samples = min(round(span / np.median(spacings(x))), 16 * len(x))
    # Four bins a sample keep uneven times apart, and padding fourfold resolves each peak.
    bins = np.rint(position * 4 * samples).astype(int)
    spectra = (np.fft.rfft(np.bincount(bins, column), 16 * samples) for column in residuals.T)
    power = np.sum([np.abs(spectrum[: 2 * samples + 2]) ** 2 for spectrum in spectra], axis=0)
    peaks = 1 + np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
    highest = peaks[np.argsort(-power[peaks])[:_N_PERIODS]]
    return np.resize(4 * span / highest if len(highest) else span, _N_PERIODS)


def _ladder(X: Array) -> Array:
    """Stretches from long down to about twice the distance between neighbouring rows of X."""
    d = X.shape[1]
    spacing = np.array([np.median(spacings(column)) for column in X.T]) / spreads(X)
    cell = max(np.exp(np.mean(np.log(spacing))), 1 / len(X)) ** (1 / d)
    shortest = min(2 * cell / np.sqrt(d), _LONGEST / _RUNG)
    return np.geomspace(_LONGEST, shortest, round(np.log(_LONGEST / shortest) / np.log(_RUNG)) + 1)


def _rungs(ladder: Array, first: int) -> Callable[[int], float]:
    """Gives the parts of one kernel different rungs, so that they can take different roles."""
    return lambda position: ladder[(first + position) % len(ladder)]


def starts(space: Space, X: Array, shares: Array) -> list[Array]:
    """Distinct log hyperparameters to start from, for the rows X and the columns' `relevance`."""
    cycles: list[Array | None] = [None]
    if "period" in space.names:
        found = np.array([strongest_periods(x, space.given.Y) for x in space.given.X.T]).T
        cycles = [*found, 2 * found[0]]  # The highest peak may be a harmonic.
    ladder = _ladder(X)
    stretches: list[Callable[[int], Array | float]] = [
        _rungs(ladder, i) for i in range(len(ladder))
    ]
    if (d := X.shape[1]) > 1:
        alone = np.full(d, _LONGEST)
        alone[np.argmax(shares)] = _ladder(X[:, [np.argmax(shares)]])[-2:].prod() ** 0.5 / d**0.5
        stretches += [lambda _: alone, lambda _: np.sqrt(shares.mean() / shares) / 2]
    guesses = [space.guess(stretch, cycles[0]) for stretch in stretches]
    guesses += [space.guess(stretches[0], periods) for periods in cycles[1:]]
    # Detail that is faint beside a trend shows only to a start with little noise.
    noise = mean_square(space.given.Y) * min(0.1, _roughness(space.given, int(np.argmax(shares))))
    guesses = [replace(guess, noise=noise) for guess in guesses]
    return list(np.unique([log_hyperparameters(guess) for guess in guesses], axis=0))
