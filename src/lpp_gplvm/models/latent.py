"""The estimator that the three GP-LVMs share. They differ in how the map is descended."""

from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.gp.arrays import Array, Mask, row_dots
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.choice import SOLVER_NAMES, choose_solver
from lpp_gplvm.locality.priors import Prior
from lpp_gplvm.models.atlas import Atlas
from lpp_gplvm.models.base import Reducer
from lpp_gplvm.models.decoder import Decoder
from lpp_gplvm.models.denoiser import denoising_axes
from lpp_gplvm.models.fitting import (
    UNIT_RBF,
    Fitter,
    Step,
    learn_decoder,
    narrowed,
    starting_process,
)
from lpp_gplvm.models.gaps import fill_training_rows
from lpp_gplvm.models.inputs import Scaling, checked_rows, digests, distinct_rows
from lpp_gplvm.models.objective import without_gaps
from lpp_gplvm.models.placement import Placer
from lpp_gplvm.models.progress import progress
from lpp_gplvm.models.residuals import ResidualModel
from lpp_gplvm.models.training import START_NAMES, Training

DEFAULT_STEPS = 300
DEFAULT_NEIGHBORS = 15


class Settings(NamedTuple):
    """An estimator's parameters, with every "auto" resolved."""

    init: Any
    steps: int = DEFAULT_STEPS
    denoise: bool | int = False
    n_neighbors: int = DEFAULT_NEIGHBORS
    placement: str = "likelihood"


class LatentModel(Reducer):
    """Base of the GP-LVMs.

    Attributes
    ----------
    embedding_ : (n_samples, n_components) the map. Equal rows share a point.
    kernel_, noise_ : the decoder's hyperparameters, for data centred and at unit variance.
    log_likelihood_ : log p(Y | map) under the decoder, for the distinct rows at that scale.
    solver_ : the solver that gave `log_likelihood_`. From "inducing", or with gaps, that is a
        lower bound.
    objective_ : the value at which descent stopped, priors included.
    n_iter_ : the number of steps taken.
    history_ : "seconds", "stage", "objective" and "neg_log_likelihood" after each step. The last
        two change meaning from stage to stage.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "init": [StrOptions(set(START_NAMES)), "array-like"],
        "max_iter": [Interval(Integral, 0, None, closed="left"), StrOptions({"auto"})],
        "solver": [StrOptions(set(SOLVER_NAMES))],
        "kernel": [Kernel, None],
        "random_state": ["random_state"],
        "verbose": ["verbose", StrOptions({"auto"})],
    }

    def _settings(self) -> Settings:
        return Settings(self.init)

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        """Fit the map; return the process that decodes it, with all of the rows' columns."""
        raise NotImplementedError

    def _descend_likelihood(
        self, training: Training, start: Process, fitter: Fitter, steps: int, priors: list[Prior]
    ) -> Process:
        """Learn the map, the hyperparameters and the gaps together."""
        if training.axes is not None:
            scores = replace(start, Y=training.denoised / training.denoised.std())
            X = fitter.run(scores, steps, priors).X
            return learn_decoder(replace(start, X=X), self.solver)
        if training.gaps is not None:
            return fitter.run(start, steps, priors, gaps=training.gaps)
        return replace(fitter.run(narrowed(start), steps, priors), Y=start.Y)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a map to the rows of X. `y` is ignored."""
        self._validate_params()
        settings, q = self._settings(), int(self.n_components)
        steps = settings.steps if self.max_iter == "auto" else int(self.max_iter)
        given = checked_rows(self, X, fitting=True, allow_nan=self._allows_nan)
        fingerprints = digests(given)
        first, slots = distinct_rows(fingerprints)
        if len(first) <= q:
            raise ValueError(
                f"A map with n_components={q} needs at least {q + 1} distinct rows, "
                f"but there are only {len(first)}."
            )
        distinct = given if len(first) == len(given) else given[first]
        scaling = Scaling.of(distinct, getattr(self, "column_scales", None), self._names())
        rows = scaling.forward(distinct)
        gaps: Mask | None = np.isnan(rows) if np.isnan(rows.sum()) else None
        rows = rows if gaps is None else fill_training_rows(rows)
        axes, k = denoising_axes(rows, settings.denoise), min(settings.n_neighbors, len(rows) - 1)
        random = check_random_state(self.random_state)
        training = Training(
            rows, scaling.scale, gaps, axes, slots, k, getattr(self, "graph", None), random
        )
        kernel = self.kernel or UNIT_RBF
        start = starting_process(training.start(settings.init, q), rows, kernel)
        with progress(type(self).__name__, steps, self.verbose) as report:
            fitter = Fitter(self.solver, report)
            process = self._descend(training, start, fitter, steps)

        solver = choose_solver(self.solver, process, precise=True)
        n_gaps = 0 if gaps is None else int(gaps.sum())
        evidence = without_gaps(solver.evidence(process), n_gaps, process.noise)
        self.log_likelihood_, self.solver_ = -evidence.value, solver.name
        self.embedding_, self.kernel_, self.noise_ = process.X[slots], process.kernel, process.noise
        history = np.reshape(fitter.history, (-1, len(Step._fields))).T
        self.history_ = dict(zip(Step._fields, history, strict=True))
        self.n_iter_, self.objective_ = len(fitter.history), fitter.value
        self.scaling_, self.digests_, self._n_features_out = scaling, fingerprints[first], q
        self.atlas_ = Atlas(
            process.X, process.Y, gaps, axes, process.kernel, process.noise, self.solver, k
        )
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit a map, and return it."""
        return self.fit(X).embedding_.copy()

    def _rows(self, X: Any) -> Array:
        check_is_fitted(self, "atlas_")
        self._validate_params()
        return checked_rows(self, X, fitting=False, allow_nan=self._allows_nan)

    def _placer(self, rows: Array) -> Placer:
        return Placer(self.atlas_, self.scaling_.forward(rows), self._settings().placement)

    def _place(self, rows: Array) -> Array:
        """A training row goes to its own point; any other is placed."""
        order, asked = np.argsort(self.digests_), digests(rows)
        match = order[np.searchsorted(self.digests_, asked, sorter=order) % len(order)]
        places, new = self.atlas_.X[match], self.digests_[match] != asked
        if new.any():
            places[new] = self._placer(rows[new]).positions()
        return places

    def transform(self, X: Any, return_std: bool = False) -> Any:
        """Place each row on the map, on its own; `return_std` adds its error along each axis."""
        places = self._place(rows := self._rows(X))
        is_far = self.scaling_.far_rows(rows, self._names())
        if not return_std:
            return places
        deviations = self._placer(rows).deviations(places)
        deviations[is_far] = self.atlas_.X.std(axis=0)  # Such a row could belong anywhere.
        return places, deviations

    def _decoder(self) -> Decoder:
        return self.atlas_.companion(Decoder, self._settings().placement)

    def _residual_model(self, use_map: bool = True) -> ResidualModel:
        return self.atlas_.companion(ResidualModel, self._settings().placement, use_map)

    def inverse_transform(self, X: Any, return_std: bool = False) -> Any:
        """The mean row at each place X, in the data's units; `return_std` adds its error bars."""
        places = self._checked_places(X)
        mean, variance = self.atlas_.posterior.predict(places)
        rows = self._labelled_like(X, self.scaling_.backward(mean))
        if not return_std:
            return rows
        deviations = self.scaling_.widths * self._decoder().deviations(variance)
        return rows, self._labelled_like(X, deviations)

    def uncertainty(self, X: Any) -> Array:
        """The root mean square over columns of `inverse_transform`'s standard deviation.

        With `column_scales`, each column is first divided by its own.
        """
        places = self._checked_places(X)
        spread = self.atlas_.posterior.variance(places) + self.noise_
        squares = spread * np.mean(self._decoder().column_scales ** 2)
        return np.asarray(self.scaling_.scale * np.sqrt(squares))

    def score_samples(self, X: Any) -> Array:
        """The log density of each row's observed entries, given its place. Lower is more novel."""
        rows = self._rows(X)
        mean, variance = self.atlas_.posterior.predict(self._place(rows))
        residual = np.nan_to_num(self.scaling_.standardised(rows) - mean, copy=False)
        spread, observed = variance + self.noise_, ~np.isnan(rows)
        volume = observed.sum(axis=1) * np.log(2 * np.pi * spread)
        volume += 2 * np.einsum("id,d->i", observed, np.log(self.scaling_.widths))
        return np.asarray(-(volume + row_dots(residual, residual) / spread) / 2)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())


class IncompleteDataModel(LatentModel):
    """A GP-LVM that reads NaN as a missing value."""

    _allows_nan = True

    def impute(self, X: Any, return_std: bool = False, use_map: bool = True) -> Any:
        """X with its NaN filled and all else untouched; `return_std` adds errors, 0 if observed.

        `use_map=False` leaves out the GP's prediction, which shows what it adds.
        """
        rows = self._rows(X)
        filled, deviations, gaps = rows.copy(), np.zeros(rows.shape), np.isnan(rows)
        if len(incomplete := rows[gaps.any(axis=1)]):
            scaled = self.scaling_.forward(incomplete)
            model, places = self._residual_model(use_map), self._place(incomplete)
            mean, deviation = model.fill(scaled, places, return_std)
            row, column = np.nonzero(np.isnan(incomplete))
            widths = self.scaling_.widths[column]
            filled[gaps] = mean * widths + self.scaling_.mean[column]
            # A far row's fills are extrapolations, which the calibration knows nothing of.
            is_far = self.scaling_.far_rows(incomplete, self._names())[row]
            deviations[gaps] = np.where(is_far, self.scaling_.radius, deviation) * widths
        answers = self._labelled_like(X, filled), self._labelled_like(X, deviations)
        return answers if return_std else answers[0]
