"""The estimator that the GP-LVMs share. They differ in how the map is descended."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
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
from lpp_gplvm.locality.timeline import Timeline
from lpp_gplvm.models.base import Reducer
from lpp_gplvm.models.duplicates import digests
from lpp_gplvm.models.exploring import ExploringMixin
from lpp_gplvm.models.generating import GeneratingMixin
from lpp_gplvm.models.ingestion import Settings, ingest
from lpp_gplvm.models.inputs import checked_rows
from lpp_gplvm.predict.decoder import Decoder
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.placement import Placer
from lpp_gplvm.predict.rivals import gap_deviations
from lpp_gplvm.predict.support import Support

DEFAULT_STEPS = 500
# A metric that finds less than this share of a graph's neighbours is not the one behind it.
_LEAST_AGREEMENT = 0.5


class LatentModel(ExploringMixin, GeneratingMixin, Reducer):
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

    def fit(
        self,
        X: Any,
        y: Any = None,
        covariates: Any = None,
        times: Any = None,
        sequences: Any = None,
    ) -> Self:
        """Fit a map to the rows of X.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows. NaN or a masked entry is a gap, if the model takes gaps. A sparse matrix of
            over 100 columns and no gaps is never made dense: the model works in its principal
            components.
        y : None
            Ignored.
        covariates : array-like of shape (n_samples,) or (n_samples, n_covariates), default=None
            Known effects to keep out of the map, such as a batch. Floats are numbers, and all else
            is a category. New rows then need theirs too.
        times : array-like of shape (n_samples,), default=None
            When each row was recorded, in any order and at any spacing. It adds a prior that the
            rows move smoothly over the map. `GPLVM` and `LPPGPLVM` take it.
        sequences : array-like of shape (n_samples,), default=None
            The recording that each row belongs to, if there are several.

        Returns
        -------
        self
        """
        self._validate_params()
        settings, q = self._settings(), int(self.n_components)
        steps = DEFAULT_STEPS if self.max_iter == "auto" else int(self.max_iter)
        given = checked_rows(self, X, fitting=True, allow_nan=self._allows_nan, keep_sparse=True)
        random = check_random_state(self.random_state)
        timeline = None
        if times is not None or sequences is not None:
            if not hasattr(self, "trajectory"):
                raise ValueError(f"{type(self).__name__} has no prior over time.")
            timeline = Timeline.of(times, sequences, given.shape[0])
        data = ingest(given, covariates, timeline, settings, q, self._names(), random)
        training, gaps = data.training, data.training.gaps
        with progress(type(self).__name__, steps, self.verbose) as report:
            X = training.start(settings.init)
            start = starting_process(X, training.rows, self.kernel or UNIT_RBF)
            process = self._descend(training, start, fitter := Fitter(self.solver, report), steps)

        self._record(process, fitter, 0 if gaps is None else int(gaps.sum()))
        self.embedding_, self._n_features_out = process.X[training.slots], q
        self.preparation_, self.support_ = data.preparation, data.support
        self.scaling_, self.digests_, self.timeline_ = data.scaling, data.digests, timeline
        self.graph_agreement_ = None if settings.graph is None else training.graph_agreement()
        self.atlas_ = training.atlas(process, self.solver)
        vars(self.atlas_)["filler"] = data.filler  # It may have learned already.
        return self

    @property
    def metric_(self) -> str:
        return self.atlas_.metric.name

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

    def fit_transform(self, X: Any, y: Any = None, **settings: Any) -> Array:
        """Fit a map, as `fit` does, and return it."""
        return self.fit(X, **settings).embedding_.copy()

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self, "atlas_")
        self._validate_params()
        is_reduced = self.preparation_.reduction is not None
        return checked_rows(
            self, X, fitting=False, allow_nan=self._allows_nan, keep_sparse=is_reduced
        )

    def _rows(self, X: Any, covariates: Any) -> Array:
        checked = self._checked(X)
        return self.preparation_.forward(checked, covariates)

    def _warn_of_far_rows(self, rows: Array) -> None:
        self.scaling_.warn_of_far_rows(rows, None if self.preparation_.reduction else self._names())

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
            if self.graph_agreement_ is not None and self.graph_agreement_ < _LEAST_AGREEMENT:
                warnings.warn(
                    f"New rows find their neighbours by {self.metric_} distance, which explains "
                    f"only {self.graph_agreement_:.0%} of the given graph, so they may land badly.",
                    stacklevel=3,
                )
            places[new] = self._placer(rows[new], own[new]).positions()
        return places

    def transform(self, X: Any, return_std: bool = False, covariates: Any = None) -> Any:
        """Place each row on the map, on its own.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.
        return_std : bool, default=False
            Whether to give error bars.
        covariates : array-like, default=None
            The rows' covariates, if the fit had any.

        Returns
        -------
        places : ndarray of shape (n_samples, n_components)
        std : ndarray of shape (n_samples, n_components)
            Only if asked for. For a row with gaps, it covers where the complete row would land.
        """
        own = self._own(rows := self._rows(X, covariates))
        places = self._place(rows, own)
        if self.atlas_.metric.offset is None:  # An angle does not care how far a row lies.
            self._warn_of_far_rows(rows)
        if not return_std:
            return places
        placer = self._placer(rows, own)
        variances = placer.variances(places)
        if (gappy := np.isnan(rows).any(axis=1)).any():
            asked = self.scaling_.varying(rows[gappy]), own[gappy], places[gappy]
            variances[gappy] = gap_deviations(self.atlas_, *asked, self._placement_rule()) ** 2
        return places, np.sqrt(variances + placer.novelty_variances())

    def _decoder(self) -> Decoder:
        rule, steps = self._placement_rule(), self.preparation_
        if steps.reduction or steps.effects:  # The bounds hold only once these are undone.
            support = Support.from_floor(-np.inf, len(self.scaling_.mean))
        else:
            support = Support(*map(self.scaling_.standardised, self.support_))
        return self.atlas_.cached((Decoder, rule), lambda: Decoder(self.atlas_, rule, support))

    def _in_data_units(self, scaled: Array, covariates: Any) -> Array:
        """Scaled rows as users get them: with the covariates' effects, and within the bounds."""
        rows = self.preparation_.backward(self.scaling_.backward(scaled), covariates)
        return self.support_.clip(rows)

    def inverse_transform(self, X: Any, return_std: bool = False, covariates: Any = None) -> Any:
        """Decode places on the map to rows, in the data's units and within each column's bounds.

        Parameters
        ----------
        X : array-like of shape (n_places, n_components)
            The places.
        return_std : bool, default=False
            Whether to give error bars.
        covariates : array-like, default=None
            One row of covariates for each place, or for all. By default the answer has the
            training rows' average effect.

        Returns
        -------
        rows : ndarray of shape (n_places, n_features)
        std : ndarray of shape (n_places, n_features)
            Only if asked for. It covers a new row that is placed there.
        """
        places = self._checked_places(X)
        mean, deviations = self._decoder().predict(places, return_std)
        rows = self._labelled_like(X, self._in_data_units(mean, covariates))
        if deviations is None:
            return rows
        return rows, self._labelled_like(
            X, self.preparation_.deviations(self.scaling_.widths * deviations)
        )

    def uncertainty(self, X: Any) -> Array:
        """The root mean square over columns of `inverse_transform`'s standard deviation.

        With `column_scales`, each column is first divided by its own. For wide sparse rows, the
        mean is over their principal components.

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

    def score_samples(self, X: Any, covariates: Any = None) -> Array:
        """The log density of each row's observed entries, given its place. Lower is more novel.

        For wide sparse rows, it is that of their principal components alone.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows.
        covariates : array-like, default=None
            The rows' covariates, if the fit had any.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        rows = self._rows(X, covariates)
        mean, variance = self.atlas_.posterior.predict(self._place(rows, self._own(rows)))
        residual = np.nan_to_num(self.scaling_.standardised(rows) - mean, copy=False)
        spread, observed = variance + self.noise_, ~np.isnan(rows)
        volume = observed.sum(axis=1) * np.log(2 * np.pi * spread)
        volume += 2 * np.einsum("id,d->i", observed, np.log(self.scaling_.widths))
        return np.asarray(-(volume + row_dots(residual, residual) / spread) / 2)

    def score(self, X: Any, y: Any = None, covariates: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X, covariates).mean())


class IncompleteDataModel(LatentModel):
    """A GP-LVM that reads NaN as a missing value."""

    _allows_nan = True

    def impute(self, X: Any, return_std: bool = False, covariates: Any = None) -> Any:
        """Fill the gaps of X, and leave all else untouched.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            New rows or the fitted ones, with NaN or masked entries.
        return_std : bool, default=False
            Whether to give error bars.
        covariates : array-like, default=None
            The rows' covariates, if the fit had any.

        Returns
        -------
        filled : ndarray of shape (n_samples, n_features)
        std : ndarray of shape (n_samples, n_features)
            Only if asked for; 0 where X is observed.
        """
        given, scaling, steps = self._checked(X), self.scaling_, self.preparation_
        self._warn_of_far_rows(rows := steps.forward(given, covariates))
        mean, std = self.atlas_.filler.fill(scaling.varying(rows), self._own(rows), return_std)
        mean = self._in_data_units(mean, covariates)
        gaps = np.isnan(given := given.toarray() if sparse.issparse(given) else given)
        filled, std = np.where(gaps, mean, given), gaps * steps.deviations(std * scaling.widths)
        answers = [self._labelled_like(X, it, getattr(X, "columns", None)) for it in (filled, std)]
        return tuple(answers) if return_std else answers[0]
