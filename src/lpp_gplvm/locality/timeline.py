"""A GP prior over time, for rows that are frames of one or more sequences."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu

from lpp_gplvm.gp.arrays import Array, Indices


def as_numbers(times: Any) -> Array:
    """Dates and durations count in seconds."""
    given = np.atleast_1d(times)
    try:
        if given.dtype.kind == "m":
            return np.asarray(given / np.timedelta64(1, "s"))
        if given.dtype.kind == "M" or (given.size and isinstance(given.flat[0], date)):
            since = pd.to_datetime(given, utc=True) - pd.Timestamp(0, tz="UTC")
            return np.asarray(since.total_seconds())
        return np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise ValueError("times must be numbers, dates or durations.") from None


def _names(sequences: Any) -> np.ndarray:
    """As text, in which 1.0 is 1."""
    if np.any(pd.isna(given := np.atleast_1d(sequences))):
        raise ValueError("sequences has a missing name.")
    return np.asarray(pd.Series(given).map(str).str.removesuffix(".0"), dtype=str)


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's time, and the name of its sequence."""

    times: Array
    sequences: np.ndarray

    @classmethod
    def of(cls, times: Any, sequences: Any, n_rows: int) -> "Timeline":
        if times is None:
            raise ValueError("sequences needs times too.")
        names = np.full(n_rows, "") if sequences is None else _names(sequences)
        line = cls(as_numbers(times), names)
        if not line.times.shape == names.shape == (n_rows,):
            raise ValueError(f"times and sequences need one value for each of {n_rows} rows.")
        if not np.isfinite(line.times).all():
            raise ValueError("times has a missing or infinite value.")
        earlier, later = line.steps()
        if len(tied := np.flatnonzero(line.times[earlier] == line.times[later])):
            raise ValueError(
                f"Rows {earlier[tied[0]]} and {later[tied[0]]} (counting from 0) have the same "
                "time. If they belong to different recordings, name those as sequences."
            )
        if not (later[:-1] == earlier[1:]).any():
            raise ValueError("A prior over time needs a sequence of at least three rows.")
        return line

    def steps(self) -> tuple[Indices, Indices]:
        """The rows at the two ends of each step, in order."""
        order = np.lexsort((self.times, self.sequences))
        joined = self.sequences[order[:-1]] == self.sequences[order[1:]]
        return order[:-1][joined], order[1:][joined]

    def rows_of(self, sequence: Any) -> Indices:
        """The rows of a sequence, in order. None stands for the only one."""
        names = np.unique(self.sequences).tolist()
        name = (
            names[0]
            if sequence is None and len(names) == 1
            else _names("" if sequence is None else sequence)[0]
        )
        if name not in names:
            raise ValueError(f"sequence must be one of those fitted, such as {names[0]!r}.")
        rows = np.flatnonzero(self.sequences == name)
        return rows[np.argsort(self.times[rows])]


class TimePrior:
    """λ mean ‖x″‖²/v², with time in typical steps: each coordinate's speed is a Wiener process.

    The numerator is that GP's energy aᵀR⁻¹a, for the changes a in velocity from step to step and a
    tridiagonal R, so it costs O(N). The typical speed v = (mean √‖x′‖)² keeps a smaller map from
    being a cheaper one, and a few flung frames can hardly raise it. Row i of the timeline lies at
    point `points[i]` of the map.
    """

    def __init__(self, timeline: Timeline, points: Indices, weight: float) -> None:
        earlier, later = timeline.steps()
        spans = timeline.times[later] - timeline.times[earlier]
        # Frames that all but coincide in time would make the descent stiff.
        spans = np.maximum(spans / np.median(spans), 0.2)
        at = sparse.eye_array(points.max() + 1, format="csr")
        self.velocity = sparse.diags_array(1 / spans) @ (at[points[later]] - at[points[earlier]])
        turns = np.flatnonzero(later[:-1] == earlier[1:])
        self.change = self.velocity[turns + 1] - self.velocity[turns]
        shared = spans[turns[1:]] * (np.diff(turns) == 1) / 6
        bands = [shared, (spans[turns] + spans[turns + 1]) / 3, shared]
        self.solve = splu(sparse.diags_array(bands, offsets=[-1, 0, 1], format="csc")).solve
        self.weight = weight / spans.sum()
        self.curvature = (self.change**2).T @ (1 / bands[1])

    def _pace(self, X: Array) -> tuple[float, Array]:
        """v², and the gradient of its logarithm in the velocities."""
        squares = np.sum((velocities := self.velocity @ X) ** 2, axis=1, keepdims=True) + 1e-18
        roots = squares**0.25
        return float(roots.mean()) ** 4, 2 * roots / roots.sum() * velocities / squares

    def __call__(self, X: Array) -> tuple[float, Array]:
        (pace, slopes), changes = self._pace(X), self.change @ X
        energy = float(np.sum(changes * (solved := self.solve(changes))))
        gradient = 2 * (self.change.T @ solved) - energy * (self.velocity.T @ slopes)
        return self.weight * energy / pace, self.weight / pace * gradient

    def stiffness(self, X: Array) -> Array:
        return np.asarray(2 * self.weight / self._pace(X)[0] * self.curvature)
