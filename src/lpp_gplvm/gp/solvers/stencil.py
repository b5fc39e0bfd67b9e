"""Compiled loops of the lattice solver. Points come in groups that share one stencil of nodes.

A group is the points `order[bounds[g]:bounds[g + 1]]`. `nodes[g]` numbers its S × S nodes, in
ascending order, with −1 for a node that the lattice lacks. `offsets` holds each point's distance
from the first node of its stencil.
"""

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.compiled import compiled, decay


@compiled
def axis_features(offsets: Array, spacing: float, value: Array, slope: Array) -> None:
    """g(d) = (2h²/π)^¼ (exp(−d²) − exp(−R²)) and g′(d) along each axis; φ = g(d₁) g(d₂).

    R is the stencil's half width. Lowering g to zero there keeps the likelihood continuous when a
    point moves to the next cell.
    """
    size = value.shape[2]
    norm = (2.0 * spacing * spacing / np.pi) ** 0.25
    edge = decay((0.5 * size * spacing) ** 2)
    flat, values, slopes = offsets.ravel(), value.ravel(), slope.ravel()
    for i in range(len(flat)):
        for a in range(size):
            slopes[i * size + a] = flat[i] - a * spacing
    for j in range(len(values)):
        bump = norm * decay(slopes[j] * slopes[j])
        values[j] = bump - norm * edge
        slopes[j] *= -2.0 * bump


@compiled
def _largest_group(bounds: Indices) -> int:
    most = 0
    for g in range(len(bounds) - 1):
        most = max(most, bounds[g + 1] - bounds[g])
    return most


@compiled
def _features(value: Array, points: Indices, out: Array) -> None:
    size = value.shape[2]
    for row in range(len(points)):
        first, second, target = value[points[row], 0], value[points[row], 1], out[row]
        for a in range(size):
            for b in range(size):
                target[a * size + b] = first[a] * second[b]


@compiled
def _gather(source: Array, rows: Indices, out: Array) -> None:
    for i in range(len(rows)):
        target = out[i]
        if rows[i] < 0:
            for d in range(len(target)):
                target[d] = 0.0
        else:
            origin = source[rows[i]]
            for d in range(len(target)):
                target[d] = origin[d]


@compiled
def _gather_band(band: Array, stride: int, nodes: Indices, absent: float, out: Array) -> None:
    """The band's symmetric block at `nodes`; absent nodes are independent, with this variance."""
    for m in range(len(nodes)):
        for n in range(m, len(nodes)):
            if nodes[m] < 0 or nodes[n] < 0:
                entry = absent if m == n else 0.0
            else:
                entry = band[np.uint64(nodes[m] * stride + nodes[n])]
            out[m, n] = entry
            out[n, m] = entry


@compiled
def accumulate(
    order: Indices,
    bounds: Indices,
    nodes: Indices,
    value: Array,
    Y: Array,
    band: Array,
    stride: int,
    B: Array,
) -> None:
    """band += ΦᵀΦ and B += ΦᵀY."""
    most, width, D = _largest_group(bounds), nodes.shape[1], Y.shape[1]
    phi, targets = np.empty((most, width)), np.empty((most, D))
    gram, projected = np.empty((width, width)), np.empty((width, D))
    for g in range(len(nodes)):
        points, here = order[bounds[g] : bounds[g + 1]], nodes[g]
        n = len(points)
        _features(value, points, phi)
        _gather(Y, points, targets)
        np.dot(phi[:n].T, phi[:n], gram)
        np.dot(phi[:n].T, targets[:n], projected)
        for m in range(width):
            column, source, total, part = (
                band[here[m] * stride :],
                gram[m],
                B[here[m]],
                projected[m],
            )
            for k in range(m, width):
                column[np.uint64(here[np.uint64(k)])] += source[np.uint64(k)]
            for d in range(D):
                total[d] += part[d]


@compiled
def predict(
    order: Indices,
    bounds: Indices,
    nodes: Indices,
    value: Array,
    slope: Array,
    U: Array,
    band: Array,
    stride: int,
    absent: float,
    mean: Array,
    spread: Array,
    dspread: Array,
) -> None:
    """mean ← ΦU, spread ← φᵀZφ for the band Z, and dspread ← its gradient in the point."""
    most, width, D = _largest_group(bounds), nodes.shape[1], U.shape[1]
    phi, mixed, fitted = np.empty((most, width)), np.empty((most, width)), np.empty((most, D))
    Z, weights = np.empty((width, width)), np.empty((width, D))
    for g in range(len(nodes)):
        points = order[bounds[g] : bounds[g + 1]]
        n = len(points)
        _features(value, points, phi)
        _gather(U, nodes[g], weights)
        _gather_band(band, stride, nodes[g], absent, Z)
        np.dot(phi[:n], weights, fitted[:n])
        np.dot(phi[:n], Z, mixed[:n])
        for row in range(n):
            i = points[row]
            target, source = mean[i], fitted[row]
            for d in range(D):
                target[d] = source[d]
            total, first, second = _contract(mixed[row], value[i], slope[i])
            spread[i], dspread[i, 0], dspread[i, 1] = total, 2.0 * first, 2.0 * second


@compiled
def _contract(weights: Array, value: Array, slope: Array) -> tuple[float, float, float]:
    """Σₘ weightsₘ φₘ, and its derivative along each axis."""
    size = value.shape[1]
    total, first, second = 0.0, 0.0, 0.0
    for a in range(size):
        plain, sloped = 0.0, 0.0
        for b in range(size):
            plain += weights[a * size + b] * value[1, b]
            sloped += weights[a * size + b] * slope[1, b]
        total += value[0, a] * plain
        first += slope[0, a] * plain
        second += value[0, a] * sloped
    return total, first, second


@compiled
def pull_mean(
    order: Indices,
    bounds: Indices,
    nodes: Indices,
    value: Array,
    slope: Array,
    U: Array,
    dmean: Array,
    out: Array,
) -> None:
    """out ← the gradient of Σ dmean∘ΦU in each point."""
    most, width, D = _largest_group(bounds), nodes.shape[1], U.shape[1]
    given, mixed, weights = np.empty((most, D)), np.empty((most, width)), np.empty((width, D))
    for g in range(len(nodes)):
        points = order[bounds[g] : bounds[g + 1]]
        n = len(points)
        _gather(dmean, points, given)
        _gather(U, nodes[g], weights)
        np.dot(given[:n], weights.T, mixed[:n])
        for row in range(n):
            i = points[row]
            _, out[i, 0], out[i, 1] = _contract(mixed[row], value[i], slope[i])
