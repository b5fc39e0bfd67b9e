"""The collapsed variational bound of Titsias (2009): linear in N, for any kernel and dimension."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lpp_gplvm.gp import blas
from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.kernels import Kernel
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
from lpp_gplvm.gp.threads import in_parallel, shares

_JITTER = 1e-8
_BLOCK = 1024
_PROPOSALS = 32  # Pivots are proposed this many at a time.


def spread_subset(X: Array, size: int) -> Indices:
    """Rows that cover X, by k-means++ seeding with a fixed stream of random numbers.

    A saved model chooses its inducing points again when it is opened. So this must give the same
    rows for ever, which scikit-learn's `kmeans_plusplus` does not promise.
    """
    chosen, gaps = [0], row_dots(X - X[0], X - X[0])
    for draw in np.random.default_rng(0).random(min(size, len(X)) - 1):
        cumulative = np.cumsum(gaps)
        if cumulative[-1] == 0:
            break
        chosen.append(int(np.searchsorted(cumulative, draw * cumulative[-1], side="right")))
        offset = X - X[chosen[-1]]
        gaps = np.minimum(gaps, row_dots(offset, offset))
    return np.array(chosen)


def pivoted_subset(X: Array, kernel: Kernel, size: int, tolerance: float) -> Indices:
    """At most `size` rows that explain the rest under `kernel`, to a mean variance of `tolerance`.

    Each is drawn in proportion to its variance given those before it (randomly pivoted Cholesky),
    with a fixed stream of random numbers. Rows are proposed in batches and thinned by rejection.
    """
    size = min(size, len(X))
    factor = np.empty((size, len(X)))
    left = shared_variances(kernel, X)  # No row explains another's white noise.
    enough = max(tolerance * len(X), _JITTER * left.sum())
    chosen: list[int] = []
    random = np.random.default_rng(0)
    while len(chosen) < size and left.sum() > enough:
        first, proposed = len(chosen), random.choice(len(X), _PROPOSALS, p=left / left.sum())
        columns = kernel.cross(X[proposed], X)
        if first:
            blas.gemm(-1.0, factor[:first, proposed].T, factor[:first], 1.0, columns)
        hurdles = random.random(_PROPOSALS) * left[proposed]
        for pivot, column, hurdle in zip(proposed, columns, hurdles, strict=True):
            if (i := len(chosen)) < size and left[pivot] > hurdle and left.sum() > enough:
                column -= np.einsum("i,ij->j", factor[first:i, pivot], factor[first:i])
                factor[i] = column / np.sqrt(left[pivot])
                left = np.maximum(left - factor[i] ** 2, 0.0)
                left[pivot] = 0.0
                chosen.append(int(pivot))
    return np.array(chosen or [0])


def inverse_factor(A: Array) -> Array:
    """L⁻¹, where A = LLᵀ."""
    factor = np.asfortranarray(A).copy(order="F")
    blas.inverse_cholesky(factor)
    return np.asfortranarray(np.tril(factor))


class InducingPosterior(Posterior):
    """With K_ZZ = LLᵀ, features φ = L⁻¹k(Z, x), A = ΦᵀWΦ + σ²I and U = A⁻¹ΦᵀWY:

    mean = φᵀU and variance = k(x, x) − φᵀ(I − σ²A⁻¹)φ. The diagonal W holds σ² over each row's
    whole noise, which is 1 without `row_noise`.
    """

    def __init__(self, process: Process, subset: Indices) -> None:
        self.process, self.Z = process, process.X[subset]
        identity = np.eye(len(subset))
        self.whiten = inverse_factor(process.kernel(self.Z) * (1 + _JITTER * identity))
        self.trust = process.noise / process.total_noise
        parts = in_parallel(self._products, shares(len(process.X), _BLOCK))
        self.gram, B = (np.sum(part, axis=0) for part in zip(*parts, strict=True))
        self.gram += np.triu(self.gram, 1).T
        factor = inverse_factor(self.gram + process.noise * identity)
        self.log_determinant = -2 * float(np.log(np.diag(factor)).sum())
        self.inverse = blas.matmul(factor.T, factor)
        self.weights = blas.matmul(self.inverse, B)
        self.explained = identity - process.noise * self.inverse

    def _products(self, share: slice) -> tuple[Array, Array]:
        """The upper triangle of ΦᵀWΦ, and ΦᵀWY, over a share of the rows."""
        X, Y, M = self.process.X[share], self.process.Y[share], len(self.Z)
        gram, B = np.zeros((M, M)), np.zeros((M, Y.shape[1]))
        for rows in blocks(len(X), _BLOCK):
            features, targets = self.features(X[rows]), Y[rows]
            if self.process.row_noise is not None:
                root = np.sqrt(self.trust[share][rows, None])
                features, targets = features * root, targets * root
            blas.syrk(1.0, features.T, gram.T)
            blas.gemm(1.0, features.T, targets, 1.0, B)
        return gram, B

    def features(self, X: Array) -> Array:
        features = np.asfortranarray(self.process.kernel.cross(self.Z, X).T)
        blas.trmm(features, self.whiten, transpose=True)
        return features

    def at(self, X: Array) -> Prediction:
        kernel, features = self.process.kernel, self.features(X)
        shrunk = blas.matmul(features, self.explained)
        variance = kernel.diag(X) - row_dots(features, shrunk)

        def pullback(dmean: Array, dvariance: Array) -> Array:
            dfeatures = blas.matmul(dmean, self.weights.T) - 2 * dvariance[:, None] * shrunk
            _, dX, _ = kernel.cross_gradients(X, self.Z, blas.matmul(dfeatures, self.whiten))
            return dX + kernel.diag_gradients(X, dvariance)[1]

        return Prediction(blas.matmul(features, self.weights), np.maximum(variance, 0.0), pullback)

    def mean_at(self, X: Array) -> Array:
        weights = blas.matmul(self.whiten.T, self.weights)
        return blas.matmul(self.process.kernel.cross(X, self.Z), weights)

    def covariance(self, X: Array) -> Array:
        features = self.features(X)
        shrunk = blas.matmul(features, self.explained)
        return self.process.kernel(X) - blas.matmul(shrunk, features.T)

    def leave_one_out(self) -> tuple[Array, Array]:
        """The leverage is wφᵀA⁻¹φ; the variance also has the part that Z does not explain."""
        process = self.process
        residual, variance = np.empty(process.Y.shape), np.empty(len(process.X))
        for rows in blocks(len(process.X), _BLOCK):
            features = self.features(process.X[rows])
            trust = self.trust[rows]
            remainder = 1 - trust * row_dots(features, blas.matmul(features, self.inverse))
            fitted = blas.matmul(features, self.weights)
            residual[rows] = (process.Y[rows] - fitted) / remainder[:, None]
            unexplained = process.kernel.diag(process.X[rows]) - row_dots(features, features)
            variance[rows] = process.noise / (trust * remainder) + np.maximum(unexplained, 0.0)
        return residual, variance


@dataclass(frozen=True, eq=False)
class Inducing(Solver):
    """The inducing inputs Z are the rows `subset` of X, so they move with the map."""

    name: ClassVar[str] = "inducing"
    subset: Indices

    def evidence(self, process: Process) -> Evidence:
        """−log N(Y | 0, ΦΦᵀ + σ²I) + (D/2σ²) tr(k(X, X) − ΦΦᵀ), an upper bound on −log p(Y | X)."""
        post = InducingPosterior(process, self.subset)
        X, Y, kernel, noise, D = process.X, process.Y, process.kernel, process.noise, process.D
        N, M, U, whiten = len(X), len(self.subset), post.weights, post.whiten
        trust, total_noise, prior = post.trust, process.total_noise, kernel.diag(X)
        named, dX = kernel.diag_gradients(X, D / (2 * total_noise))
        dtheta, dY, explained = kernel.flatten(named), np.empty(Y.shape), np.empty(N)
        # The gradient in Φ is W(ΦC − YUᵀ/σ²); both terms are moved to the unwhitened k(X, Z).
        outer = blas.matmul(U, U.T)
        C = (outer - D * post.explained) / noise
        on_k, mean_weights = blas.matmul(whiten.T, blas.matmul(C, whiten)), blas.matmul(whiten.T, U)

        def chain(rows: slice) -> tuple[Array, Array]:
            k = kernel.cross(X[rows], post.Z)
            mean = blas.matmul(k, mean_weights)
            dY[rows] = (Y[rows] - mean) / total_noise[rows, None]
            G = blas.matmul(k, on_k)
            blas.gemm(-1 / noise, Y[rows], mean_weights.T, 1.0, G)
            if process.row_noise is not None:
                explained[rows] = (row_dots(mean, mean - Y[rows]) - noise * row_dots(G, k)) / D
                G *= trust[rows, None]
            named, drows, dZ = kernel.cross_gradients(X[rows], post.Z, G)
            dX[rows] += drows
            return kernel.flatten(named), dZ

        for dtheta_part, dZ in in_parallel(chain, blocks(N, _BLOCK)):
            dtheta += dtheta_part
            dX[self.subset] += dZ
        inner = (outer + D * (post.gram / noise - post.explained)) / 2
        G = blas.matmul(whiten.T, blas.matmul(inner, whiten))
        named, dZ = kernel.diag_gradients(post.Z, np.diag(G) * (1 + _JITTER))
        np.fill_diagonal(G, 0.0)
        named_cross, dleft, dright = kernel.cross_gradients(post.Z, post.Z, G)
        dtheta += kernel.flatten(named) + kernel.flatten(named_cross)
        dX[self.subset] += dZ + dleft + dright

        unexplained = D * (np.sum(trust * prior) - np.trace(post.gram)) / (2 * noise)
        complexity = N * LOG_2PI + np.log(total_noise).sum() - M * np.log(noise)
        complexity += post.log_determinant
        value = (D * complexity + row_dots(Y, dY).sum()) / 2 + unexplained
        # This is Σ w² · (each row's posterior variance) / σ², which has a closed form when W = I.
        if process.row_noise is None:
            uncertain = np.trace(post.explained) + 2 * unexplained / D
        else:
            uncertain = np.sum(trust**2 * (prior - explained)) / noise
        dnoise = (D * (trust.sum() - uncertain) - noise * row_dots(dY, dY).sum()) / 2
        return Evidence(float(value), dX, dY, dtheta, float(dnoise))

    def posterior(self, process: Process) -> Posterior:
        return InducingPosterior(process, self.subset)

    @staticmethod
    def price(N: int, D: int, M: int) -> Cost:
        return Cost(N * M * (4.0 * M + 6 * D + 400) + 14.0 * M**3, 12.0 * M * M + 2 * N * D)

    def cost(self, process: Process) -> Cost:
        return self.price(len(process.Y), process.Y.shape[1], len(self.subset))
