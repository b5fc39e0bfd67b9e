"""The exact solver. Points are sorted along one axis, so that a wide map gives a banded K."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.linalg import lapack
from scipy.linalg.blas import dsyrk

from lpp_gplvm.gp import blas, envelope
from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.envelope import Envelope
from lpp_gplvm.gp.solvers.base import (
    LOG_2PI,
    Cost,
    Evidence,
    Posterior,
    Prediction,
    Process,
    Solver,
    shared_variances,
)


def _widest_axis(X: Array) -> int:
    return int(np.argmax(np.abs(X - X.mean(axis=0)).mean(axis=0)))


def _band(process: Process, reach: float) -> tuple[Indices, Indices]:
    """The sorting of the points, and for each the first later one that is out of reach."""
    position = process.X[:, _widest_axis(process.X)]
    order = np.argsort(position, kind="stable")
    return order, np.searchsorted(position[order], position[order] + reach, side="right")


def _factorised(process: Process, order: Indices, ends: Indices) -> tuple[Envelope, float]:
    """The Cholesky factor of K and log|K|, for the sorted points."""
    X, K = process.X[order], Envelope(ends)
    matrix = K.matrix
    for panel in K.panels:
        matrix.T[panel.columns, panel.rows] = process.kernel.cross(X[panel.columns], X[panel.rows])
    K.diagonal[:] = process.kernel.diag(X) + process.total_noise[order]
    return K, K.factorise()


def _inverted(process: Process, order: Indices, ends: Indices) -> tuple[Envelope, Array, float]:
    """K⁻¹ inside the band, K⁻¹Y and log|K|, for the sorted points."""
    K, log_determinant = _factorised(process, order, ends)
    weights = np.ascontiguousarray(process.Y[order])
    K.solve(weights)
    K.invert()
    return K, weights, log_determinant


@dataclass(frozen=True)
class Exact(Solver):
    """Cholesky factorisation of K. Covariances below `tolerance` × noise count as zero."""

    name: ClassVar[str] = "exact"
    tolerance: float = 1e-12

    def _reach(self, process: Process) -> float:
        return process.kernel.reach(self.tolerance * process.noise)

    def evidence(self, process: Process) -> Evidence:
        """(D/2) log|K| + ½ tr(YᵀK⁻¹Y) + (ND/2) log 2π, with ∂/∂K = (D·K⁻¹ − K⁻¹YYᵀK⁻¹)/2."""
        order, ends = _band(process, self._reach(process))
        inverse, weights, log_determinant = _inverted(process, order, ends)
        X, kernel, D = process.X[order], process.kernel, process.D
        on_diagonal = (D * inverse.diagonal - row_dots(weights, weights)) / 2
        named, dX = kernel.diag_gradients(X, on_diagonal)
        dtheta = kernel.flatten(named)
        matrix, width = inverse.matrix, inverse.panels[0].columns.stop
        upper = np.triu(np.ones((width, width)), 1)
        for panel in inverse.panels:
            columns, rows = panel.columns, panel.rows
            # Each pair is visited once, so this is twice ∂/∂K.
            G = matrix.T[columns, rows].copy()
            blas.gemm(-1.0, weights[columns], weights[rows].T, D, G)
            G[:, : len(G)] *= upper[: len(G), : len(G)]
            named, dcolumns, drows = kernel.cross_gradients(X[columns], X[rows], G)
            dtheta += kernel.flatten(named)
            dX[columns] += dcolumns
            dX[rows] += drows
        restore = np.argsort(order)
        dY = weights[restore]
        value = (D * (log_determinant + len(X) * LOG_2PI) + row_dots(process.Y, dY).sum()) / 2
        dnoise = process.noise * float(on_diagonal.sum())
        return Evidence(float(value), dX[restore], dY, dtheta, dnoise)

    def posterior(self, process: Process) -> Posterior:
        return ExactPosterior(process, self._reach(process))

    def cost(self, process: Process) -> Cost:
        _, ends = _band(process, self._reach(process))
        entries = float(np.sum(ends - np.arange(len(ends)) + 32))
        per_entry = 6 * process.Y.shape[1] + 250
        return Cost(envelope.flops(ends) + per_entry * entries, envelope.storage(ends))


@dataclass(frozen=True)
class Dense(Exact):
    """The exact solver for few rows, where keeping a band costs more than it saves."""

    def evidence(self, process: Process) -> Evidence:
        X, Y, kernel, D = process.X, process.Y, process.kernel, process.D
        K = kernel.cross(X, X)
        K.flat[:: len(X) + 1] = kernel.diag(X) + process.total_noise
        factor, failed = lapack.dpotrf(K.T, lower=True, overwrite_a=True)
        if failed or not np.isfinite(log_determinant := 2 * np.log(factor.diagonal()).sum()):
            raise blas.NotPositiveDefiniteError
        dY = lapack.dpotrs(factor, Y, lower=True)[0]
        # G is 2∂/∂K in one triangle, so that each pair counts once.
        inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        G = dsyrk(-1.0, dY, D, inverse, lower=True, overwrite_c=True).T
        on_diagonal = G.diagonal() / 2
        G.flat[:: len(X) + 1] = 0.0
        named, dX = kernel.diag_gradients(X, on_diagonal)
        named_cross, dleft, dright = kernel.cross_gradients(X, X, G)
        value = (D * (log_determinant + len(X) * LOG_2PI) + (Y * dY).sum()) / 2
        dtheta = kernel.flatten(named) + kernel.flatten(named_cross)
        dnoise = process.noise * float(on_diagonal.sum())
        return Evidence(float(value), dX + dleft + dright, dY, dtheta, dnoise)


class ExactPosterior(Posterior):
    """mean = kᵀK⁻¹Y and variance = k(x, x) − kᵀK⁻¹k, over the training points within reach."""

    def __init__(self, process: Process, reach: float) -> None:
        self.process, self._reach, self._axis = process, reach, _widest_axis(process.X)
        # Two points within reach of one batch of inputs can be three reaches apart.
        self._order, ends = _band(process, 3 * reach)
        self._inverse, self._weights, _ = _inverted(process, self._order, ends)
        self._X = process.X[self._order]

    def batches(self, X: Array) -> list[np.ndarray]:
        order = np.argsort(X[:, self._axis], kind="stable")
        return [order[block] for block in blocks(len(X), 256)]

    def _slabs(self, X: Array) -> list[tuple[Indices, slice]]:
        """Groups of inputs half a reach wide, each with the training points that it can see."""
        position, training = X[:, self._axis], self._X[:, self._axis]
        slab = np.floor(position / max(self._reach / 2, 1e-300))
        groups = []
        for rows in (np.flatnonzero(slab == value) for value in np.unique(slab)):
            first = np.searchsorted(training, position[rows].min() - self._reach)
            last = np.searchsorted(training, position[rows].max() + self._reach, side="right")
            if last > first:
                groups.append((rows, slice(int(first), int(last))))
        return groups

    def mean_at(self, X: Array) -> Array:
        mean = np.zeros((len(X), self._weights.shape[1]))
        for rows, near in self._slabs(X):
            k = self.process.kernel.cross(X[rows], self._X[near])
            mean[rows] = blas.matmul(k, self._weights[near])
        return mean

    def at(self, X: Array) -> Prediction:
        kernel, inverse = self.process.kernel, self._inverse.matrix
        mean, variance = np.zeros((len(X), self._weights.shape[1])), kernel.diag(X)
        pieces = []
        for rows, near in self._slabs(X):
            k = kernel.cross(X[rows], self._X[near])
            solved = np.empty(k.shape)
            blas.symm(1.0, inverse[near, near], np.asfortranarray(k.T), solved.T)
            mean[rows] = blas.matmul(k, self._weights[near])
            variance[rows] -= row_dots(k, solved)
            pieces.append((rows, near, solved))

        def pullback(dmean: Array, dvariance: Array) -> Array:
            _, dX = kernel.diag_gradients(X, dvariance)
            for rows, near, solved in pieces:
                G = -2 * dvariance[rows, None] * solved
                blas.gemm(1.0, dmean[rows], self._weights[near].T, 1.0, G)
                dX[rows] += kernel.cross_gradients(X[rows], self._X[near], G)[1]
            return dX

        return Prediction(mean, np.maximum(variance, 0.0), pullback)

    @cached_property
    def _factor(self) -> Envelope:
        return _factorised(self.process, *_band(self.process, self._reach))[0]

    def _solved(self, X: Array) -> tuple[Array, Array]:
        """k and K⁻¹k by substitution, with one column for each row of X."""
        k = self.process.kernel.cross(self._X, X)
        solved = k.copy()
        self._factor.solve(solved)
        return k, solved

    def covariance(self, X: Array) -> Array:
        k, solved = self._solved(X)
        return self.process.kernel(X) - blas.matmul(k.T, solved)

    def variance(self, X: Array) -> Array:
        """The variance, by substitution if K⁻¹'s rounding error of about εNk²/σ² would show."""
        kernel = self.process.kernel
        signal_to_noise = np.max(kernel.diag(self._X)) / np.min(self.process.total_noise)
        if np.finfo(float).eps * len(self._X) * signal_to_noise**2 < 1e-2:
            return super().variance(X)
        pairs = (self._solved(X[block]) for block in blocks(len(X), 256))
        explained = np.concatenate([row_dots(k.T, solved.T) for k, solved in pairs])
        return np.maximum(kernel.diag(X) - explained, 0.0)

    def fitted(self, rows: Indices) -> tuple[Array, Array]:
        """The mean is yᵢ − e(K⁻¹Y)ᵢ and the variance 2e − σ² − e²K⁻¹ᵢᵢ, so no product is needed.

        e is the part of Kᵢᵢ that no other input shares: the noise σ², and any white kernel.
        """
        process, places = self.process, np.argsort(self._order)[rows]
        X, noise = process.X[rows], process.total_noise[rows]
        own = noise + (process.kernel.diag(X) - shared_variances(process.kernel, X))
        variance = 2 * own - noise - own**2 * self._inverse.diagonal[places]
        return process.Y[rows] - own[:, None] * self._weights[places], np.maximum(variance, 0.0)

    def leave_one_out(self) -> tuple[Array, Array]:
        """Residuals (K⁻¹Y)ᵢ / K⁻¹ᵢᵢ and variances 1 / K⁻¹ᵢᵢ."""
        restore = np.argsort(self._order)
        variance = 1 / self._inverse.diagonal[restore]
        return self._weights[restore] * variance[:, None], variance
