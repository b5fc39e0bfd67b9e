"""The mean and spread of an equal mixture of posteriors."""

from dataclasses import dataclass

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.solvers.base import Posterior


def _mean(member: Posterior, X: Array) -> Array:
    mean = np.empty((len(X), member.process.Y.shape[1]))
    for rows in member.batches(X):
        mean[rows] = member.mean_at(X[rows])
    return mean


@dataclass(frozen=True)
class Mixture:
    """Its spread is the members' mean spread, plus that of their means. Outputs come last."""

    members: list[Posterior]

    def _means(self, X: Array) -> Array:
        return np.array([_mean(member, X) for member in self.members])

    def _noise(self) -> float:
        return float(np.mean([member.process.noise for member in self.members]))

    def mean(self, X: Array) -> Array:
        return np.asarray(self._means(X).mean(axis=0))

    def marginal(self, X: Array, noisy: bool) -> tuple[Array, Array]:
        """The mean and the variance."""
        means = self._means(X)
        within = np.mean([member.variance(X) for member in self.members], axis=0)
        return means.mean(axis=0), (within + noisy * self._noise())[:, None] + means.var(axis=0)

    def joint(self, X: Array, noisy: bool) -> tuple[Array, Array]:
        """The mean and the covariance."""
        n, means = len(self.members), self._means(X)
        offsets = means - (mean := means.mean(axis=0))
        within = sum(member.covariance(X) for member in self.members) / n
        within = within + noisy * self._noise() * np.eye(len(X))
        return mean, within[..., None] + np.einsum("sid,sjd->ijd", offsets, offsets) / n
