"""Cholesky factorisation and selected inversion of a symmetric matrix with a varying band."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from lpp_gplvm.gp import blas
from lpp_gplvm.gp.arrays import Array, Indices, blocks


class Panel(NamedTuple):
    """A few columns, and the rows under their diagonal block that may be non-zero."""

    columns: slice
    below: slice

    @property
    def rows(self) -> slice:
        return slice(self.columns.start, self.below.stop)


def flops(ends: Indices) -> float:
    """Operations to factorise and invert within the band: 3 Σⱼ heightⱼ²."""
    return 3.0 * float(np.sum((ends - np.arange(len(ends)) + 32.0) ** 2))


def storage(ends: Indices) -> float:
    """The number of floats that the band takes."""
    return len(ends) * float(np.max(ends - np.arange(len(ends))) + 128)


class Envelope:
    """The lower band of a symmetric matrix whose column j is zero from row `ends[j]` on.

    `ends` never decreases, so the Cholesky factor has the same shape. Entry (i, j) is
    `data[i + j * stride]`, which makes every block in the band an ordinary BLAS matrix.
    `matrix` views the band as n × n; outside the band it aliases other entries.
    """

    def __init__(self, ends: Indices) -> None:
        n = len(ends)
        tallest = int(np.max(ends - np.arange(n)))
        width = 32 if tallest < 200 else 64 if tallest < 1500 else 128
        self.panels = [Panel(c, slice(c.stop, int(ends[c.stop - 1]))) for c in blocks(n, width)]
        # An odd number of cache lines, so that columns do not share cache sets.
        self.stride = (max(p.below.stop - p.columns.start for p in self.panels) + 15) // 16 * 16 + 8
        self.data = np.zeros(n * (self.stride + 1))
        self.diagonal = self.data[:: self.stride + 1]

    @property
    def matrix(self) -> Array:
        n = len(self.diagonal)
        return as_strided(self.data, (n, n), (8, 8 * self.stride))

    def factorise(self) -> float:
        """Replace A by its Cholesky factor L, diagonal blocks inverted; return log|A|."""
        A = self.matrix
        for columns, below in self.panels:
            block, under = A[columns, columns], A[below, columns]
            blas.inverse_cholesky(block)
            if len(under):
                blas.trmm(under, block, transpose=True)
                blas.syrk(-1.0, under, A[below, below])
        if not np.isfinite(self.diagonal).all():  # OpenBLAS's potrf lets NaN through.
            raise blas.NotPositiveDefiniteError
        return -2.0 * float(np.log(self.diagonal).sum())

    def solve(self, B: Array) -> None:
        """B ← A⁻¹B for row-major B, after `factorise`."""
        L, Bt = self.matrix, B.T
        for columns, below in self.panels:
            blas.trmm(Bt[:, columns], L[columns, columns], transpose=True)
            if below.stop > below.start:
                blas.gemm(-1.0, Bt[:, columns], L[below, columns].T, 1.0, Bt[:, below])
        for columns, below in reversed(self.panels):
            if below.stop > below.start:
                blas.gemm(-1.0, Bt[:, below], L[below, columns], 1.0, Bt[:, columns])
            blas.trmm(Bt[:, columns], L[columns, columns])

    def invert(self) -> None:
        """Replace the factor by the entries of Z = A⁻¹ inside the band (Takahashi's recurrence).

        From the last panel J back, with R the rows below it and W = L_RJ L_JJ⁻¹:
        Z_RJ = −Z_RR W and Z_JJ = (L_JJ L_JJᵀ)⁻¹ − Wᵀ Z_RJ.
        """
        A = self.matrix
        for columns, below in reversed(self.panels):
            block, under = A[columns, columns], A[below, columns]
            W = under.copy(order="F")
            if len(W):
                blas.trmm(W, block)
            blas.lauum(block)
            if len(W):
                blas.symm(-1.0, A[below, below], W, under)
                blas.gemm(-1.0, W.T, under, 1.0, block)
