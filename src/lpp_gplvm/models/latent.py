"""The estimator that the GP-LVMs share. They differ in the objective that fits the map."""

import warnings
from inspect import signature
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
from lpp_gplvm.models.migration import from_version_1
from lpp_gplvm.models.row_order import index_digest
from lpp_gplvm.predict.decoder import Decoder
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.placement import Placer
from lpp_gplvm.predict.rivals import gap_deviations
from lpp_gplvm.predict.support import Support

DEFAULT_STEPS = 500
# If a graph holds less than this share of a metric's neighbours, it was built some other way.
_LEAST_AGREEMENT = 0.5


class LatentModel(ExploringMixin, GeneratingMixin, Reducer):
    """Base of the GP-LVMs. A subclass gives its parameters, `_settings` and `_descend`."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "init": [StrOptions(set(START_NAMES)), "array-like"],
        "max_iter": [Interval(Integral, 0, None, closed="left"), StrOptions({"auto"})],
        "solver": [StrOptions(set(SOLVER_NAMES))],
        "kernel": [Kernel, None],
        "random_state": ["random_state"],
        "verbose": ["verbose", StrOptions({"auto"})],
    }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if isinstance(state.get("atlas_"), dict):  # It was pickled in format version 1.
            defaults = signature(type(self)).parameters.values()
            state = {it.name: it.default for it in defaults} | from_version_1(state)
        super().__setstate__(state)

    def _settings(self) -> Settings:
        """The parameters that shape the rows and the graph, with "auto" resolved."""
        return Settings(self.init)

    def _descend(self, training: Training, start: Process, fitter: Fitter, steps: int) -> Process:
        """Fit the map, and return the GP that decodes it to all of the rows' columns."""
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
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The training rows. NaN or a masked entry is a gap, which every model but
            `BackConstrainedGPLVM` accepts. A sparse matrix with over 100 columns and no gaps is
            never made dense; the model works in its principal components.
        y : None, default=None
            Ignored.
        covariates : array-like of shape (n_samples,) or (n_samples, n_covariates), default=None
            Known effects to keep out of the map, such as a batch. Floats are numbers, and all other
            types are categories. New rows then need their covariates too.
        times : array-like of shape (n_samples,), default=None
            When each row was recorded, in any order and at any spacing. This adds a prior that the
            rows move smoothly over the map. Only `GPLVM` and `LPPGPLVM` take it.
        sequences : array-like of shape (n_samples,), default=None
            The recording that each row belongs to, if there are several.

        Returns
        -------
        self : object
            The fitted estimator.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> LPPGPLVM().fit(Y, covariates=["monday", "tuesday"] * 75).embedding_.shape
        (150, 2)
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
            first_map, fitter = training.start(settings.init), Fitter(self.solver, report)
            start = starting_process(first_map, training.rows, self.kernel or UNIT_RBF)
            process = self._descend(training, start, fitter, steps)

        self._record_descent(process, fitter, 0 if gaps is None else int(gaps.sum()))
        self.embedding_, self._n_features_out = process.X[training.slots], q
        self._index_digest = index_digest(X)
        self.preparation_, self.support_ = data.preparation, data.support
        self.scaling_, self.digests_, self.timeline_ = data.scaling, data.digests, timeline
        self.graph_agreement_ = None if settings.graph is None else training.graph_agreement()
        self.atlas_ = training.atlas(process, self.solver)
        # The filler has already learned from the rows if they had gaps, so the atlas reuses it.
        vars(self.atlas_)["filler"] = data.filler
        return self

    @property
    def metric_(self) -> str:
        return self.atlas_.metric.name

    def _record_descent(self, process: Process, fitter: Fitter, n_gaps: int) -> None:
        """Set the attributes that say how the optimiser ended, and warn if that was too soon."""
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
        """Fit a map to the rows of X, and return it.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The training rows, as for `fit`.
        y : None, default=None
            Ignored.
        **settings : dict
            `covariates`, `times` and `sequences`, as for `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            A copy of `embedding_`.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> LPPGPLVM(n_components=3).fit_transform(Y).shape
        (150, 3)
        """
        return self.fit(X, **settings).embedding_.copy()

    def _checked(self, X: Any) -> Any:
        """New rows as floats. They stay sparse only if the training rows did."""
        check_is_fitted(self, "atlas_")
        self._validate_params()
        is_reduced = self.preparation_.reduction is not None
        return checked_rows(
            self, X, fitting=False, allow_nan=self._allows_nan, keep_sparse=is_reduced
        )

    def _prepared(self, X: Any, covariates: Any) -> Array:
        """New rows after the steps that the training rows went through before scaling."""
        checked = self._checked(X)
        return self.preparation_.forward(checked, covariates)

    def _warn_of_far_rows(self, rows: Array) -> None:
        self.scaling_.warn_of_far_rows(rows, None if self.preparation_.reduction else self._names())

    def _own_points(self, rows: Array) -> Indices:
        """For each row, the point of the training row that it equals, or −1 if it is new."""
        order, asked = self.atlas_.cached("digests", self.digests_.argsort), digests(rows)
        match = order[np.searchsorted(self.digests_, asked, sorter=order) % len(order)]
        return np.where(self.digests_[match] == asked, match, -1)

    def _placer(self, rows: Array, own: Indices) -> Placer:
        scaled, rule = self.scaling_.varying(rows), self._placement_rule()
        if not (gaps := np.isnan(scaled)).any():
            return Placer(self.atlas_, scaled, rule)
        return Placer(self.atlas_, self.atlas_.filler.fill(scaled, own)[0], rule, ~gaps)

    def _warn_of_unexplained_graph(self) -> None:
        if self.graph_agreement_ is not None and self.graph_agreement_ < _LEAST_AGREEMENT:
            warnings.warn(
                f"New rows find their neighbours by {self.metric_} distance, which explains "
                f"only {self.graph_agreement_:.0%} of the given graph, so they may land badly.",
                stacklevel=4,
            )

    def _places(self, rows: Array) -> Array:
        """A training row goes to its own point, and any other row is placed."""
        own = self._own_points(rows)
        places = self.atlas_.X[own]
        if (is_new := own < 0).any():
            self._warn_of_unexplained_graph()
            places[is_new] = self._placer(rows[is_new], own[is_new]).positions()
        return places

    def _places_with_std(self, rows: Array) -> tuple[Array, Array]:
        """`_places` and their deviations, with one search for each row's neighbours."""
        own = self._own_points(rows)
        places, is_new = self.atlas_.X[own], own < 0
        variances, of_novelty = np.empty(places.shape), np.empty(places.shape)
        for group in (is_new, ~is_new):
            if not group.any():
                continue
            placer = self._placer(rows[group], own[group])
            if group is is_new:
                self._warn_of_unexplained_graph()
                places[group] = placer.positions()
            variances[group] = placer.variances(places[group])
            of_novelty[group] = placer.novelty_variances()
        if (gappy := np.isnan(rows).any(axis=1)).any():
            asked = self.scaling_.varying(rows[gappy]), own[gappy], places[gappy]
            variances[gappy] = gap_deviations(self.atlas_, *asked, self._placement_rule()) ** 2
        return places, np.sqrt(variances + of_novelty)

    def transform(self, X: Any, return_std: bool = False, covariates: Any = None) -> Any:
        """Place rows on the map.

        Each row is placed on its own, so its place does not depend on the others in X. A training
        row gets its own point.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows. They may have gaps, unless the model is a `BackConstrainedGPLVM`.
        return_std : bool, default=False
            Whether to return standard deviations too.
        covariates : array-like of shape (n_samples,) or (n_samples, n_covariates), default=None
            The rows' covariates, which are needed if the fit had any.

        Returns
        -------
        places : ndarray of shape (n_samples, n_components)
            The rows' places.
        std : ndarray of shape (n_samples, n_components)
            The standard deviations, if `return_std` is set. For a row with gaps, they cover where
            the complete row would land.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> places, std = LPPGPLVM().fit(Y[:140]).transform(Y[140:], return_std=True)
        >>> places.shape, std.shape
        ((10, 2), (10, 2))
        """
        rows = self._prepared(X, covariates)
        # Cosine and correlation, which have an offset, do not care how far out a row lies.
        if self.atlas_.metric.offset is None:
            self._warn_of_far_rows(rows)
        return self._places_with_std(rows) if return_std else self._places(rows)

    def _decoder(self) -> Decoder:
        rule = self._placement_rule()
        if self.preparation_.reduction or self.preparation_.effects:
            # The columns' bounds apply only once these steps are undone, in `_in_data_units`.
            support = Support.from_floor(-np.inf, len(self.scaling_.mean))
        else:
            support = Support(*map(self.scaling_.standardised, self.support_))
        return self.atlas_.cached((Decoder, rule), lambda: Decoder(self.atlas_, rule, support))

    def _in_data_units(self, scaled: Array, covariates: Any) -> Array:
        """Scaled rows as users get them: with the covariates' effects, and within the bounds."""
        rows = self.preparation_.backward(self.scaling_.backward(scaled), covariates)
        return self.support_.clip(rows)

    def inverse_transform(self, X: Any, return_std: bool = False, covariates: Any = None) -> Any:
        """Decode places on the map to rows.

        Parameters
        ----------
        X : array-like of shape (n_places, n_components)
            Places on the map.
        return_std : bool, default=False
            Whether to return standard deviations too.
        covariates : array-like, default=None
            One row of covariates for each place, or one for all. With None, the answer has the
            training rows' average effect.

        Returns
        -------
        rows : ndarray of shape (n_places, n_features)
            The rows, in the data's units and within the bounds that the training rows show. They
            are a DataFrame if X is one.
        std : ndarray of shape (n_places, n_features)
            The standard deviations, if `return_std` is set. They cover a new row that is placed
            there.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> model = LPPGPLVM(random_state=0).fit(Y)
        >>> model.inverse_transform(model.embedding_[[71]]).round(), Y[71]
        (array([[6., 3., 4., 1.]]), array([6.1, 2.8, 4. , 1.3]))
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
        """Say in one number for each place how unsure the decoder is there.

        The number is the root mean square, over the columns, of `inverse_transform`'s standard
        deviations. With `column_scales`, each column is first divided by its scale. For wide sparse
        rows, the mean is over their principal components.

        Parameters
        ----------
        X : array-like of shape (n_places, n_components)
            Places on the map.

        Returns
        -------
        ndarray of shape (n_places,)
            The uncertainties.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> model = LPPGPLVM().fit(Y)
        >>> on_the_data, far_away = model.uncertainty([model.embedding_[0], [1e3, 1e3]])
        >>> bool(on_the_data < far_away)
        True
        """
        places, squares = self._checked_places(X), []
        for block in blocks(len(places), 4096):
            deviations = self._decoder().predict(places[block], True)[1]
            assert deviations is not None
            squares.append(np.mean(deviations**2, axis=1))
        return np.asarray(self.scaling_.scale * np.sqrt(np.concatenate(squares)))

    def score_samples(self, X: Any, covariates: Any = None) -> Array:
        """Give the log density of each row's observed entries, given its place on the map.

        For wide sparse rows, it is the density of their principal components alone.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows. They may have gaps, unless the model is a `BackConstrainedGPLVM`.
        covariates : array-like of shape (n_samples,) or (n_samples, n_covariates), default=None
            The rows' covariates, which are needed if the fit had any.

        Returns
        -------
        ndarray of shape (n_samples,)
            The log densities. A lower one marks a more novel row.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> usual, novel = LPPGPLVM().fit(Y[1:]).score_samples([Y[0], Y[0, ::-1]])
        >>> bool(usual > novel)
        True
        """
        rows = self._prepared(X, covariates)
        mean, variance = self.atlas_.posterior.predict(self._places(rows))
        residual = np.nan_to_num(self.scaling_.standardised(rows) - mean, copy=False)
        spread, observed = variance + self.noise_, ~np.isnan(rows)
        log_volume = observed.sum(axis=1) * np.log(2 * np.pi * spread)
        log_volume += 2 * np.einsum("id,d->i", observed, np.log(self.scaling_.widths))
        return np.asarray(-(log_volume + row_dots(residual, residual) / spread) / 2)

    def score(self, X: Any, y: Any = None, covariates: Any = None) -> float:
        """Give the mean of `score_samples`.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows. They may have gaps, unless the model is a `BackConstrainedGPLVM`.
        y : None, default=None
            Ignored.
        covariates : array-like of shape (n_samples,) or (n_samples, n_covariates), default=None
            The rows' covariates, which are needed if the fit had any.

        Returns
        -------
        float
            The mean log density.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> model = LPPGPLVM().fit(Y[::2])
        >>> model.score(Y[1::2]) > model.score(Y[1::2, ::-1])
        True
        """
        return float(self.score_samples(X, covariates).mean())


class IncompleteDataModel(LatentModel):
    """A GP-LVM that reads NaN as a missing value."""

    _allows_nan = True

    def impute(self, X: Any, return_std: bool = False, covariates: Any = None) -> Any:
        """Fill the gaps of X, and leave its other entries as they are.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            New rows or training rows, with NaN or masked entries for the gaps.
        return_std : bool, default=False
            Whether to return standard deviations too.
        covariates : array-like of shape (n_samples,) or (n_samples, n_covariates), default=None
            The rows' covariates, which are needed if the fit had any.

        Returns
        -------
        filled : ndarray of shape (n_samples, n_features)
            The filled rows, as a DataFrame if X is one.
        std : ndarray of shape (n_samples, n_features)
            The standard deviations, if `return_std` is set. They are 0 where X is observed.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y = load_iris().data
        >>> LPPGPLVM().fit(Y).impute([[5.0, 3.0, 1.4, float("nan")]]).round()
        array([[5., 3., 1., 0.]])
        """
        given, scaling, preparation = self._checked(X), self.scaling_, self.preparation_
        rows = preparation.forward(given, covariates)
        self._warn_of_far_rows(rows)
        own = self._own_points(rows)
        mean, std = self.atlas_.filler.fill(scaling.varying(rows), own, return_std)
        given = given.toarray() if sparse.issparse(given) else given
        gaps, columns = np.isnan(given), getattr(X, "columns", None)
        filled = np.where(gaps, self._in_data_units(mean, covariates), given)
        if not return_std:
            return self._labelled_like(X, filled, columns)
        std = gaps * preparation.deviations(std * scaling.widths)
        return self._labelled_like(X, filled, columns), self._labelled_like(X, std, columns)
