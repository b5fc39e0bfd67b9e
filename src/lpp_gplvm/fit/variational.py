"""The Bayesian GP-LVM's objective over one flat vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lpp_gplvm.gp.arrays import Array, Mask
from lpp_gplvm.gp.uncertain import Misfit, expected_misfit
from lpp_gplvm.locality.priors import Prior, stiffness

_LONGEST_STEP = 1.0
_INDUCING_PACE = 10.0  # This scales the inducing points' steps against the means'.
# A dimension is off once the data has taken less than this share from its prior variance.
_OFF = 0.01


@dataclass(frozen=True, eq=False)
class Belief:
    """Row i of Y lies at N(means[i], diag variances[i]).

    The RBF kernel has the lengthscales 1/√relevance, and a variance of `ratio` times the noise. Z
    holds the inducing points. Y stands for D columns, and its entries in `gaps` are guesses.
    """

    means: Array
    variances: Array
    Z: Array
    relevance: Array
    ratio: float
    Y: Array
    D: float
    gaps: Mask | None

    def misfit(self) -> Misfit:
        """The bound on −E log p(Y | X), with gradients for inputs that are in lengthscales."""
        root, n_gaps = np.sqrt(self.relevance), 0 if self.gaps is None else int(self.gaps.sum())
        inputs = self.means * root, self.variances * self.relevance, self.Z * root
        return expected_misfit(*inputs, self.ratio, self.Y, self.D, n_gaps)

    def divergence(self) -> float:
        """KL(q(X) ‖ N(0, I)) = ½ Σ (μ² + s − log s − 1)."""
        return float(np.sum(self.means**2 + self.variances - np.log(self.variances) - 1) / 2)

    def cost(self) -> float:
        """−(the lower bound on log p(Y))."""
        return self.misfit().value + self.divergence()

    def pruned(self) -> "Belief":
        """Without the dimensions that are off, which only cost time. One always stays."""
        known = 1 - self.variances.mean(axis=0)
        on = known >= min(_OFF, known.max())
        means, variances, Z = (part[:, on] for part in (self.means, self.variances, self.Z))
        return replace(self, means=means, variances=variances, Z=Z, relevance=self.relevance[on])


class BoundObjective:
    """−(lower bound on log p(Y)) + Σ priors(means), as a function of a flat vector.

    The vector holds the means, log variances, inducing points, log relevances, log ratio and gaps.
    Each dimension is shifted and scaled so that its points have E x = 0 and E x² = 1 on average.
    The bound's optimum has that anyway, and descent would be slow to find it.
    """

    def __init__(self, template: Belief, priors: Sequence[Prior] = ()) -> None:
        self.template, self.priors = template, priors
        self.last_evidence = self._noise = np.nan
        self.gaps = np.flatnonzero([] if template.gaps is None else template.gaps)
        parts = template.means, np.log(template.variances), template.Z, np.log(template.relevance)
        self._cuts = np.cumsum([*(part.size for part in parts), 1])
        self.start = _flat(*parts, np.log(template.ratio), template.Y.take(self.gaps))

    def _unpacked(self, x: Array) -> tuple[Belief, Array]:
        """The belief, and what each dimension was divided by."""
        Y, q = self.template.Y, len(self.template.relevance)
        means, log_variances, Z, log_relevance, log_ratio, fills = np.split(x, self._cuts)
        means, variances = means.reshape(-1, q), np.exp(log_variances).reshape(-1, q)
        means = means - means.mean(axis=0)
        width = np.sqrt(np.mean(means**2 + variances, axis=0))
        if len(fills):
            Y = Y.copy()
            Y.put(self.gaps, fills)
        belief = replace(
            self.template,
            means=means / width,
            variances=variances / width**2,
            Z=Z.reshape(-1, q),
            relevance=np.exp(log_relevance),
            ratio=float(np.exp(log_ratio[0])),
            Y=Y,
        )
        return belief, width

    def belief(self, x: Array) -> Belief:
        return self._unpacked(x)[0]

    def __call__(self, x: Array) -> tuple[float, Array]:
        belief, width = self._unpacked(x)
        means, variances, root = belief.means, belief.variances, np.sqrt(belief.relevance)
        misfit = belief.misfit()
        dmeans, dZ = misfit.dmeans * root, misfit.dZ * root
        dlogs = misfit.dvariances * variances * belief.relevance
        drelevance = (np.sum(dmeans * means + 2 * dlogs, axis=0) + np.sum(dZ * belief.Z, 0)) / 2
        value = self.last_evidence = misfit.value + belief.divergence()
        dlogs -= 0.5  # The rest of the divergence is constant under the scaling.
        for prior in self.priors:
            cost, gradient = prior(means)
            value, dmeans = value + cost, dmeans + gradient
        stretch = np.mean(dmeans * means + 2 * dlogs, axis=0)
        dmeans = (dmeans - dmeans.mean(axis=0) - stretch * means) / width
        dlogs -= stretch * variances / 2
        self._noise = misfit.noise
        dfills = misfit.dY.take(self.gaps)
        return value, _flat(dmeans, dlogs, dZ, drelevance, misfit.dlog_ratio, dfills)

    def bounded(self, step: Array) -> Array:
        return np.asarray(np.clip(step, -_LONGEST_STEP, _LONGEST_STEP))

    def preconditioner(self, x: Array) -> Array:
        """The inverse of an estimate of the Hessian's diagonal.

        At the optimum, that for a mean is the point's own variance, and that for a log variance 2.
        """
        belief, width = self._unpacked(x)
        N, M = len(belief.means), len(belief.Z)
        curvature = 1 / belief.variances
        for prior in self.priors:
            curvature += stiffness(prior, belief.means)[:, None]
        return _flat(
            width**2 / curvature,
            np.full(curvature.shape, 2.0),
            np.tile(_INDUCING_PACE * M / N * belief.variances.mean(axis=0), (M, 1)),
            1 / (N * (1.01 - belief.variances.mean(axis=0))),
            1 / N,
            np.full(len(self.gaps), self._noise),
        )


def _flat(*parts: Array | float) -> Array:
    return np.concatenate([np.ravel(part) for part in parts])
