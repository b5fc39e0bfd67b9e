"""From places on the map back to rows, with error bars calibrated on rows set aside."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.graph import directed
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.coverage import deviation_covering
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.outliers import overshoot
from lpp_gplvm.predict.placement import Placer
from lpp_gplvm.predict.support import Support

_LOCAL_POINTS = 40
_OVERALL_POINTS = 2.0  # What the whole map's errors count for beside the local ones.
_FOLDS = 8
_CALIBRATION_ROWS = 600
_POOLED_ROWS = 20  # What all columns' errors count for beside a column's own.


@dataclass(frozen=True, eq=False)
class Decoder:
    """Column d at x has the GP's mean, and the variance c_d² s_d²(x) (σ² + posterior variance).

    s_d²(x) is the mean squared leave-one-out score of that column among the points near x. The map
    was fitted to those points, so their errors are too small; c_d corrects that, from rows that
    are taken out of the decoder and then placed by `rule` like new ones.

    The GP sees far rows pulled in. A place that is nearest to one gets back what was taken from
    it, and error bars that are wider in proportion.
    """

    atlas: Atlas
    rule: str | Encoder
    support: Support

    def predict(self, X: Array, with_deviations: bool) -> tuple[Array, Array | None]:
        atlas = self.atlas
        mean, variance = atlas.posterior.predict(X)
        deviations = self._calibration * self._spreads(X, variance) if with_deviations else None
        if atlas.targets is not atlas.rows:
            nearest = atlas.map_index.query(X, 1).indices[:, 0]
            mean += atlas.rows[nearest] - atlas.targets[nearest]
            if deviations is not None:
                deviations *= overshoot(atlas.rows[nearest], atlas.radius)[:, None]
        return mean, deviations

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

    def _spreads(self, X: Array, variance: Array) -> Array:
        """Deviations before calibration. Near points count less where the GP knows less."""
        atlas, (squares, overall) = self.atlas, self._scores
        near, distances = atlas.map_index.query(X, _LOCAL_POINTS)
        known = np.clip(1 - variance / (atlas.kernel.diag(X) + 1e-300), 0.0, 1.0)
        weights = known[:, None] * (1 - distances / (distances[:, -1:] + 1e-300))
        local = directed(near, weights, len(squares)) @ squares + _OVERALL_POINTS * overall
        local *= ((variance + atlas.noise) / (weights.sum(axis=1) + _OVERALL_POINTS))[:, None]
        return np.asarray(np.sqrt(local))

    def _scaled_errors(self, held: np.ndarray) -> Array:
        """Some rows' errors over their spreads, from a decoder that lacks them; NaN in gaps."""
        rest, rows = self.atlas.without(held), self.atlas.targets[held]
        rule = self.rule if isinstance(self.rule, str) else self.rule.refitted(rest.targets, rest.X)
        X = Placer(rest, rows, rule).positions()
        mean, variance = rest.posterior.predict(X)
        errors = np.abs(rows - self.support.clip(mean))
        errors /= replace(self, atlas=rest)._spreads(X, variance)
        return (
            errors if self.atlas.gaps is None else np.where(self.atlas.gaps[held], np.nan, errors)
        )

    @cached_property
    def _calibration(self) -> Array:
        """c_d."""
        order = np.random.default_rng(0).permutation(N := len(self.atlas.X))
        size = min(N // _FOLDS + 1, _CALIBRATION_ROWS)
        folds = [order[start : start + size] for start in range(0, min(N, _CALIBRATION_ROWS), size)]
        errors = np.concatenate([self._scaled_errors(held) for held in folds])
        counts = np.sum(~np.isnan(errors), axis=0)
        own = np.nan_to_num(deviation_covering(errors))
        pooled = np.median(own[own > 0]) if own.any() else 1.0
        return np.asarray((counts * own + _POOLED_ROWS * pooled) / (counts + _POOLED_ROWS))
