"""Quasi-Newton descent: one large problem, or many small ones at once."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from lpp_gplvm.gp.arrays import Array, Indices, row_dots
from lpp_gplvm.gp.blas import NotPositiveDefiniteError
from lpp_gplvm.gp.threads import serial_blas

Objective = Callable[[Array], tuple[float, Array]]

_MEMORY = 12  # L-BFGS remembers this many steps.
_HALVINGS = 12  # A line search shortens its step at most this often.
_REFRESH_EVERY = 10  # The preconditioner is renewed after this many steps.
_MAX_REACH = 1e6  # On a concave slope, steps grow by at most this factor.


def bounded_step(step: Array) -> Array:
    """No coordinate moves by more than 2, which holds back the few points that are flung."""
    return np.asarray(np.clip(step, -2.0, 2.0))


def _direction(gradient: Array, pairs: deque[tuple[Array, Array, float]], scales: Array) -> Array:
    """−H·gradient by the two-loop recursion, from H₀ = γP, P = diag(scales), γ = sᵀy/yᵀPy."""
    direction, factors = -gradient, []
    for step, change, curvature in reversed(pairs):
        factors.append(ddot(step, direction) / curvature)
        direction = daxpy(change, direction, a=-factors[-1])
    direction *= scales
    if pairs:
        _, change, curvature = pairs[-1]
        direction *= curvature / ddot(change, scales * change)
    for (step, change, curvature), factor in zip(pairs, reversed(factors), strict=True):
        direction = daxpy(step, direction, a=factor - ddot(change, direction) / curvature)
    return np.asarray(direction)


def descend(
    objective: Objective,
    x: Array,
    preconditioner: Callable[[Array], Array],
    bounded: Callable[[Array], Array] = bounded_step,
) -> Iterator[tuple[Array, float]]:
    """Yield the start and each iterate with its value, until no step lowers the objective.

    `preconditioner(x)` approximates the inverse of the Hessian's diagonal near x, and `bounded`
    shortens the wild parts of a step. The last evaluation before each yield was at that point.
    """
    pairs: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    value, gradient = objective(x)
    yield x, value
    steps, reach = 0, 1.0
    scales = preconditioner(x)
    while True:
        with serial_blas():  # Waking threads costs more than these short sums.
            direction = _direction(reach * gradient, pairs, scales)
        clipped = bounded(direction)
        # Clipping holds back a few wild points without slowing the rest, if it still descends.
        if ddot(gradient, clipped) < 0:
            direction = clipped
        elif direction.any():
            direction *= np.abs(clipped).max() / np.abs(direction).max()
        found = _backtrack(objective, x, value, ddot(gradient, direction), direction)
        if found is None:
            if not pairs:
                return
            pairs.clear()
            reach = 1.0
            continue
        step, value, new_gradient = found
        change = new_gradient - gradient
        if (curvature := ddot(step, change)) > 1e-12 * np.sqrt(
            ddot(step, step) * ddot(change, change)
        ):
            pairs.append((step, change, curvature))
            reach = 1.0
        else:
            # A concave slope gives no pair, and the old ones would dictate one tiny step for ever.
            reach = min(4 * reach, _MAX_REACH)
        x, gradient, steps = x + step, new_gradient, steps + 1
        yield x, value
        if steps % _REFRESH_EVERY == 0:
            scales = preconditioner(x)


def _backtrack(
    objective: Objective, x: Array, value: float, slope: float, direction: Array
) -> tuple[Array, float, Array] | None:
    """The first step that meets Armijo's condition, shortened by quadratic interpolation."""
    length = 1.0
    for _ in range(_HALVINGS if slope < 0 else 0):
        step = length * direction
        try:
            trial, gradient = objective(x + step)
        except NotPositiveDefiniteError:
            trial = np.inf
        if trial < value + 1e-4 * length * slope:
            return step, trial, gradient
        excess = trial - value - length * slope
        length *= float(np.clip(-length * slope / (2 * excess), 0.1, 0.5)) if excess > 0 else 0.1
    return None


def descend_rows(
    objective: Callable[[Indices, Array], tuple[Array, Array]],
    X: Array,
    at_start: tuple[Array, Array],
    inverse_hessians: Array,
    max_steps: int,
    tolerance: float = 0.05,
) -> tuple[Array, Array]:
    """Run BFGS on many small, separate problems at once; return each row's point and value.

    `objective(rows, points)` gives those rows' values and gradients, as `at_start` does at X. A row
    stops when its step promises less than `tolerance`, and nothing about it depends on the others.
    """
    X, H, active = X.copy(), inverse_hessians.copy(), np.arange(len(X))
    values, gradients = (part.copy() for part in at_start)
    trust = np.ones(len(X))
    for _ in range(max_steps):
        step = -np.einsum("iab,ib->ia", H[active], gradients[active])
        step *= np.minimum(1.0, trust[active] / np.sqrt(row_dots(step, step) + 1e-300))[:, None]
        promising = -row_dots(step, gradients[active]) > tolerance
        active, step = active[promising], step[promising]
        if not len(active):
            break
        trial, trial_gradients = objective(active, X[active] + step)
        change = trial_gradients - gradients[active]
        curvature = row_dots(step, change)
        curved = curvature > 0
        s, y, rho = step[curved], change[curved], 1 / curvature[curved, None, None]
        V = np.eye(X.shape[1]) - rho * s[:, :, None] * y[:, None, :]
        H[active[curved]] = V @ H[active[curved]] @ V.mT + rho * s[:, :, None] * s[:, None, :]
        H[active[~curved]] *= 2.0
        better = trial < values[active]
        trust[active[~better]] = 0.4 * np.sqrt(row_dots(step, step))[~better]
        moved = active[better]
        X[moved] += step[better]
        values[moved], gradients[moved] = trial[better], trial_gradients[better]
    return X, values
