"""The steps that users' rows go through before scaling, and their inverses for decoding."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.denoising import N_AXES
from lpp_gplvm.models.counts import are_counts, in_log_units, median_total
from lpp_gplvm.models.covariates import Effects
from lpp_gplvm.models.reduction import Reduction
from lpp_gplvm.predict.filling import Filler


def _checked_counts(Y: Any) -> Any:
    if not are_counts(Y):
        raise ValueError(
            "counts=True needs raw counts, but the data has negative or missing values. "
            "Normalised data needs no counts=True, and gaps need normalising first."
        )
    return Y


@dataclass(frozen=True, eq=False)
class Preparation:
    """Three steps, in this order. One whose field is None is left out.

    1. Counts y become log(1 + total·y/Σy).
    2. The `reduction` takes wide sparse rows to their principal components.
    3. The covariates' `effects` are subtracted.
    """

    total: float | None = None
    reduction: Reduction | None = None
    effects: Effects | None = None

    @classmethod
    def of(
        cls, Y: Any, covariates: Any, units: Array, counts: bool, denoise: bool | int
    ) -> "Preparation":
        """Learn the steps that these training rows need."""
        steps = cls()
        if counts:
            steps = cls(median_total(_checked_counts(Y)))
        if sparse.issparse(Y):
            count = N_AXES if isinstance(denoise, bool) else denoise
            reduction = Reduction.of(steps.normalised(Y), units, count)
            steps, units = replace(steps, reduction=reduction), np.ones(len(reduction.axes))
        if covariates is not None:
            rows = steps.forward(Y, None)
            rows = Filler(rows).completed() if np.isnan(rows.sum()) else rows
            steps = replace(steps, effects=Effects.of(rows, covariates, units))
        return steps

    def normalised(self, Y: Any) -> Any:
        """The rows after the first step alone. Decoded rows are in these units."""
        return Y if self.total is None else in_log_units(_checked_counts(Y), self.total)

    def _shifts(self, Y: Array, covariates: Any, are_shifted: bool) -> Array:
        if self.effects is None:
            raise ValueError("The model was fitted without covariates, so it takes none.")
        return self.effects.shifts(Y, covariates, are_shifted)

    def forward(self, Y: Any, covariates: Any) -> Array:
        """The rows after all steps, as a dense array."""
        Y = self.normalised(Y)
        if self.reduction is not None:
            Y = self.reduction.scores(Y if sparse.issparse(Y) else self.reduction.filled(Y))
        if covariates is None and self.effects is not None:
            raise ValueError(
                f"The model was fitted with the covariates {list(self.effects.names)}; "
                "give those of these rows too, as covariates=."
            )
        return np.asarray(Y if covariates is None else Y - self._shifts(Y, covariates, True))

    def backward(self, rows: Array, covariates: Any) -> Array:
        """Undo steps 3 and 2. With no covariates, rows get the training rows' average effect."""
        rows = rows if covariates is None else rows + self._shifts(rows, covariates, False)
        return rows if self.reduction is None else self.reduction.rows(rows)

    def deviations(self, deviations: Array) -> Array:
        """Standard deviations of prepared rows, as those of the rows that `backward` gives."""
        return deviations if self.reduction is None else self.reduction.deviations(deviations)
