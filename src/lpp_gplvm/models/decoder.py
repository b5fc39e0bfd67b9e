"""From places on the map back to rows, with error bars calibrated on rows set aside."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.models.atlas import Atlas
from lpp_gplvm.models.placement import Placer

_COVERAGE = 0.9
_CALIBRATION_ROWS = 300


def coverage_factor(errors: Array, n_rows: int) -> float:
    """The factor on error bars that puts 90% of new scaled errors in the 90% interval.

    As in split conformal prediction, that takes the quantile 0.9 (n + 1)/n of those seen. A row's
    errors go together, so n counts rows.
    """
    if not len(errors):
        return 1.0
    level = min(_COVERAGE * (n_rows + 1) / n_rows, 0.99)
    return max(float(np.quantile(np.abs(errors), level) / ndtri(0.5 + _COVERAGE / 2)), 1e-3)


@dataclass(frozen=True, eq=False)
class Decoder:
    """Column d at x has variance c² s_d² (σ² + posterior variance at x).

    s_d is the column's share of the leave-one-out error. The map was fitted to the training rows,
    so their residuals are too small; c corrects that, from rows that are taken out of the decoder
    and then placed like new ones.
    """

    atlas: Atlas
    placement: str

    @cached_property
    def column_scales(self) -> Array:
        """c·s_d."""
        atlas = self.atlas
        residual, variance = atlas.posterior.leave_one_out()
        observed = np.ones((1, 1), bool) if atlas.gaps is None else ~atlas.gaps
        residual **= 2
        residual /= variance[:, None]
        squares = np.mean(residual, axis=0, where=observed)
        shares = np.sqrt(squares + 1e-6 * squares.mean() + 1e-12)
        rest, rows, gaps = atlas.split(_CALIBRATION_ROWS)
        X = Placer(rest, np.where(gaps, np.nan, rows), self.placement).positions()
        mean, variance = rest.posterior.predict(X)
        errors = (rows - mean) / (shares * np.sqrt(variance + atlas.noise)[:, None])
        return np.asarray(shares * coverage_factor(errors[~gaps & (squares > 1e-20)], len(rows)))

    def deviations(self, variance: Array) -> Array:
        """Each column's standard deviation at places with this posterior variance."""
        return np.asarray(np.sqrt(variance + self.atlas.noise)[:, None] * self.column_scales)
