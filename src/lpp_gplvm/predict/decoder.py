"""From places on the map back to rows, with error bars calibrated on rows set aside."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, blocks
from lpp_gplvm.locality.graph import directed
from lpp_gplvm.locality.outliers import overshoot
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.coverage import deviation_covering
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.placement import Placer
from lpp_gplvm.predict.support import Support

_LOCAL_POINTS = 40  # The errors at this many nearest points set the width of a bar.
_OVERALL_POINTS = 2.0  # The whole map's mean error counts as much as this many of them.
_POOLED_ROWS = 20  # The factor of all columns counts as much as this many rows of a column's own.
_FOLDS = 8
_CALIBRATION_ROWS = 600
# The map keeps room for the rows set aside, so on development tables new rows were covered three
# or four points less often than they were.
_SET_ASIDE_COVERAGE = 0.935
_LEAST_NOISE_SHARE = 1e-3
_TOUCHING = 1e-5  # A place within this many of the map's spacings from a point is that point.


@dataclass(frozen=True, eq=False)
class Decoder:
    """Column d at x has the GP's mean, and the variance c_d² s_d²(x) (σ² + posterior variance).

    s_d²(x) is the mean squared leave-one-out score of that column among the points near x. The map
    was fitted to those points, so their errors are too small; c_d corrects that, from rows that
    are taken out of the decoder and then placed by `rule` like new ones. Only a training row lies
    exactly on its own point. The GP has seen it, so there the posterior variance is subtracted, and
    c_d comes from the training rows as they are.

    The GP sees far rows pulled in. A place that is nearest to one gets back what was taken from
    it, and error bars that are wider in proportion.
    """

    atlas: Atlas
    rule: str | Encoder
    support: Support

    def predict(self, X: Array, with_deviations: bool) -> tuple[Array, Array | None]:
        atlas = self.atlas
        mean, variance = atlas.posterior.predict(X)
        deviations = self._deviations(X, variance) if with_deviations else None
        if atlas.targets is not atlas.rows:
            nearest = atlas.map_index.query(X, 1).indices[:, 0]
            mean += atlas.rows[nearest] - atlas.targets[nearest]
            if deviations is not None:
                deviations *= overshoot(atlas.rows[nearest], atlas.radius)[:, None]
        return mean, deviations

    def _deviations(self, X: Array, variance: Array) -> Array:
        squares = self.atlas.map_index.query(X, 1).squared_distances[:, 0]
        is_own = squares < (_TOUCHING * self.atlas.spacing) ** 2
        deviations = np.empty((len(X), self.atlas.rows.shape[1]))
        if is_own.any():
            deviations[is_own] = self._own_factors * self._spreads(X[is_own], variance[is_own], -1)
        if (is_new := ~is_own).any():
            deviations[is_new] = self._new_factors * self._spreads(X[is_new], variance[is_new], 1)
        return deviations

    @cached_property
    def _scores(self) -> tuple[Array, Array]:
        """Each entry's squared leave-one-out score, and each column's mean, which gaps take."""
        squares, variance = self.atlas.posterior.leave_one_out()
        squares **= 2
        squares /= variance[:, None]
        if (gaps := self.atlas.gaps) is None:
            overall = squares.mean(axis=0)
        else:
            overall = (squares * ~gaps).sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1)
            np.copyto(squares, overall, where=gaps)
        return squares, overall + 1e-6 * overall.mean() + 1e-12

    def _spreads(self, X: Array, variance: Array, sign: int) -> Array:
        """Deviations before calibration. Near points count less where the GP knows less.

        `sign` is 1 for a new row, and −1 for a training row at its own point.
        """
        atlas, (squares, overall) = self.atlas, self._scores
        near, distances = atlas.map_index.query(X, _LOCAL_POINTS)
        known = np.clip(1 - variance / (atlas.kernel.diag(X) + 1e-300), 0.0, 1.0)
        weights = known[:, None] * (1 - distances / (distances[:, -1:] + 1e-300))
        local = directed(near, weights, len(squares)) @ squares + _OVERALL_POINTS * overall
        total = np.maximum(atlas.noise + sign * variance, _LEAST_NOISE_SHARE * atlas.noise)
        local *= (total / (weights.sum(axis=1) + _OVERALL_POINTS))[:, None]
        return np.asarray(np.sqrt(local))

    def _scaled_errors(self, points: Indices, X: Array, decoder: "Decoder", sign: int) -> Array:
        """Some training rows' errors over their spreads, when decoded at X; NaN in gaps."""
        mean, variance = decoder.atlas.posterior.predict(X)
        errors = np.abs(self.atlas.targets[points] - self.support.clip(mean))
        errors /= decoder._spreads(X, variance, sign)
        return (
            errors if (gaps := self.atlas.gaps) is None else np.where(gaps[points], np.nan, errors)
        )

    def _errors_as_new(self, held: Indices) -> Array:
        """The scaled errors of rows that are taken out of the atlas and placed on the rest."""
        rest = self.atlas.without(held)
        rule = self.rule if isinstance(self.rule, str) else self.rule.refitted(rest.targets, rest.X)
        X = Placer(rest, self.atlas.rows[held], rule).positions()
        return self._scaled_errors(held, X, replace(self, atlas=rest), 1)

    @cached_property
    def _sample(self) -> Indices:
        return np.random.default_rng(0).permutation(len(self.atlas.X))[:_CALIBRATION_ROWS]

    @cached_property
    def _new_factors(self) -> Array:
        most = len(self.atlas.X) // _FOLDS + 1
        folds = [self._sample[block] for block in blocks(len(self._sample), most)]
        return _factors(np.concatenate(list(map(self._errors_as_new, folds))), _SET_ASIDE_COVERAGE)

    @cached_property
    def _own_factors(self) -> Array:
        return _factors(
            self._scaled_errors(self._sample, self.atlas.X[self._sample], self, -1), 0.9
        )


def _factors(errors: Array, coverage: float) -> Array:
    """Each column's factor c_d. A column with few errors leans on the others."""
    counts, own = (
        np.sum(~np.isnan(errors), axis=0),
        np.nan_to_num(deviation_covering(errors, coverage)),
    )
    pooled = np.median(own[own > 0]) if own.any() else 1.0
    return np.asarray((counts * own + _POOLED_ROWS * pooled) / (counts + _POOLED_ROWS))
