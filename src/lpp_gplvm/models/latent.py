"""The estimator that the three GP-LVMs share. They differ in how the map is descended."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.fit.descent import UNIT_RBF, Fitter, Step, starting_process
from lpp_gplvm.fit.parameters import without_gaps
from lpp_gplvm.fit.progress import progress
from lpp_gplvm.fit.training import START_NAMES, Training
from lpp_gplvm.gp.arrays import Array, Indices, blocks, row_dots
from lpp_gplvm.gp.kernels import Kernel
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.choice import SOLVER_NAMES, choose_solver
from lpp_gplvm.locality.denoising import denoising_axes
from lpp_gplvm.models.base import Reducer
from lpp_gplvm.models.inputs import Scaling, checked_rows, digests, distinct_rows
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.decoder import Decoder
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.filling import Filler
from lpp_gplvm.predict.outliers import pulled_in
from lpp_gplvm.predict.placement import Placer
from lpp_gplvm.predict.rivals import gap_deviations
from lpp_gplvm.predict.support import Support

DEFAULT_STEPS = 500
DEFAULT_NEIGHBORS = 15


class Settings(NamedTuple):
    """An estimator's parameters, with every "auto" resolved."""

    init: Any
    denoise: bool | int = False
    n_neighbors: int = DEFAULT_NEIGHBORS
    placement: str = "likelihood"


class LatentModel(Reducer):
    """Base of the GP-LVMs. `GPLVM` lists the fitted attributes."""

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

    def _placement_rule(self) -> str | Encoder:
        return self._settings().placement

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a map to the rows of X.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN or a masked entry is a gap, if the model takes gaps.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        self._validate_params()
        settings, q = self._settings(), int(self.n_components)
        steps = DEFAULT_STEPS if self.max_iter == "auto" else int(self.max_iter)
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
        filler = Filler(rows := scaling.varying(distinct), counts := np.bincount(slots))
        gaps = np.isnan(rows) if np.isnan(rows.sum()) else None
        rows = rows if gaps is None else filler.completed()
        targets = pulled_in(rows, scaling.radius)
        training = Training(
            rows=targets,
            scale=scaling.scale,
            gaps=gaps,
            axes=denoising_axes(targets, settings.denoise),
            slots=slots,
            n_components=q,
            n_neighbors=min(settings.n_neighbors, len(rows) - 1),
            given_graph=getattr(self, "graph", None),
            random=check_random_state(self.random_state),
        )
        with progress(type(self).__name__, steps, self.verbose) as report:
            start = starting_process(
                training.start(settings.init), targets, self.kernel or UNIT_RBF
            )
            process = self._descend(training, start, fitter := Fitter(self.solver, report), steps)

        self._record(process, fitter, 0 if gaps is None else int(gaps.sum()))
        self.embedding_, self._n_features_out = process.X[slots], q
        self.scaling_, self.support_, self.digests_ = (
            scaling,
            Support.of(given),
            fingerprints[first],
        )
        self.atlas_ = Atlas(
            X=process.X,
            rows=rows if gaps is None else rows + (process.Y - targets),  # Descent may move fills.
            counts=counts,
            gaps=gaps,
            radius=scaling.radius,
            axes=training.axes,
            cells=training.index.cells,
            kernel=process.kernel,
            noise=process.noise,
            solver=self.solver,
            n_neighbors=training.n_neighbors,
        )
        # What the fit has built already, and an opened file would build again.
        vars(self.atlas_).update(
            filler=filler, **({"index": training.index} if gaps is None else {})
        )
        return self

    def _record(self, process: Process, fitter: Fitter, n_gaps: int) -> None:
        solver = choose_solver(self.solver, process, precise=True)
        evidence = without_gaps(solver.evidence(process), n_gaps, process.noise)
        self.log_likelihood_, self.solver_ = -evidence.value, solver.name
        self.kernel_, self.noise_ = process.kernel, process.noise
        history = np.reshape(fitter.history, (-1, len(Step._fields))).T
        self.history_ = dict(zip(Step._fields, history, strict=True))
        self.n_iter_, self.objective_ = len(fitter.history), fitter.value
        self.converged_ = fitter.converged
        if self.n_iter_ and not self.converged_:
            warnings.warn(
                f"The map was still improving when its {self.n_iter_} steps ran out; "
                "raise max_iter to go further.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit a map, as `fit` does, and return it."""
        return self.fit(X).embedding_.copy()

    def _rows(self, X: Any) -> Array:
        check_is_fitted(self, "atlas_")
        self._validate_params()
        return checked_rows(self, X, fitting=False, allow_nan=self._allows_nan)

    def _own(self, rows: Array) -> Indices:
        """The training row that each row equals, or −1."""
        order, asked = self.atlas_.cached("digests", self.digests_.argsort), digests(rows)
        match = order[np.searchsorted(self.digests_, asked, sorter=order) % len(order)]
        return np.where(self.digests_[match] == asked, match, -1)

    def _placer(self, rows: Array, own: Indices) -> Placer:
        scaled, rule = self.scaling_.varying(rows), self._placement_rule()
        if not (gaps := np.isnan(scaled)).any():
            return Placer(self.atlas_, scaled, rule)
        return Placer(self.atlas_, self.atlas_.filler.fill(scaled, own)[0], rule, ~gaps)

    def _place(self, rows: Array, own: Indices) -> Array:
        """A training row goes to its own point; any other is placed."""
        places = self.atlas_.X[own]
        if (new := own < 0).any():
            places[new] = self._placer(rows[new], own[new]).positions()
        return places

    def transform(self, X: Any, return_std: bool = False) -> Any:
        """Place each row on the map, on its own.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.
        return_std : bool, default=False
            Whether to give error bars.

        Returns
        -------
        places : ndarray of shape (n_samples, n_components)
        std : ndarray of shape (n_samples, n_components)
            Only if asked for. For a row with gaps, it covers where the complete row would land.
        """
        own = self._own(rows := self._rows(X))
        places = self._place(rows, own)
        self.scaling_.warn_of_far_rows(rows, self._names())
        if not return_std:
            return places
        placer = self._placer(rows, own)
        variances = placer.variances(places)
        if (gappy := np.isnan(rows).any(axis=1)).any():
            asked = self.scaling_.varying(rows[gappy]), own[gappy], places[gappy]
            variances[gappy] = gap_deviations(self.atlas_, *asked, self._placement_rule()) ** 2
        return places, np.sqrt(variances + placer.novelty_variances())

    def _decoder(self) -> Decoder:
        rule, bounds = self._placement_rule(), map(self.scaling_.standardised, self.support_)
        return self.atlas_.cached(
            (Decoder, rule), lambda: Decoder(self.atlas_, rule, Support(*bounds))
        )

    def inverse_transform(self, X: Any, return_std: bool = False) -> Any:
        """Decode places on the map to rows, in the data's units and within each column's bounds.

        Parameters
        ----------
        X : array-like of shape (n_places, n_components)
            The places.
        return_std : bool, default=False
            Whether to give error bars.

        Returns
        -------
        rows : ndarray of shape (n_places, n_features)
        std : ndarray of shape (n_places, n_features)
            Only if asked for. It covers a new row that is placed there.
        """
        places = self._checked_places(X)
        mean, deviations = self._decoder().predict(places, return_std)
        rows = self._labelled_like(X, self.support_.clip(self.scaling_.backward(mean)))
        if deviations is None:
            return rows
        return rows, self._labelled_like(X, self.scaling_.widths * deviations)

    def uncertainty(self, X: Any) -> Array:
        """The root mean square over columns of `inverse_transform`'s standard deviation.

        With `column_scales`, each column is first divided by its own.

        Parameters
        ----------
        X : array-like of shape (n_places, n_components)
            The places.

        Returns
        -------
        ndarray of shape (n_places,)
        """
        places, squares = self._checked_places(X), []
        for block in blocks(len(places), 4096):
            deviations = self._decoder().predict(places[block], True)[1]
            assert deviations is not None
            squares.append(np.mean(deviations**2, axis=1))
        return np.asarray(self.scaling_.scale * np.sqrt(np.concatenate(squares)))

    def score_samples(self, X: Any) -> Array:
        """The log density of each row's observed entries, given its place. Lower is more novel.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        rows = self._rows(X)
        mean, variance = self.atlas_.posterior.predict(self._place(rows, self._own(rows)))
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

    def impute(self, X: Any, return_std: bool = False) -> Any:
        """Fill the gaps of X, and leave all else untouched.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            New rows or the fitted ones, with NaN or masked entries.
        return_std : bool, default=False
            Whether to give error bars.

        Returns
        -------
        filled : ndarray of shape (n_samples, n_features)
        std : ndarray of shape (n_samples, n_features)
            Only if asked for; 0 where X is observed.
        """
        rows, scaling = self._rows(X), self.scaling_
        scaling.warn_of_far_rows(rows, self._names())
        mean, std = self.atlas_.filler.fill(scaling.varying(rows), self._own(rows), return_std)
        filled = np.where(np.isnan(rows), self.support_.clip(scaling.backward(mean)), rows)
        answers = self._labelled_like(X, filled), self._labelled_like(X, std * scaling.widths)
        return answers if return_std else answers[0]
