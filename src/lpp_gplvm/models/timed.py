"""Answers between the frames of a sequence that was fitted with `times`."""

from typing import Any

import numpy as np
from scipy.interpolate import make_interp_spline
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.gp.arrays import Array, Indices
from lpp_gplvm.gp.kernels import RBF, Matern
from lpp_gplvm.locality.timeline import as_numbers
from lpp_gplvm.models.regression import GPRegression


class TimeMixin:
    """Gives a GP-LVM `trajectory` and `frames`."""

    def _sequence(self: Any, times: Any, sequence: Any) -> tuple[Indices, Array, Array]:
        """A sequence's rows, their times, and the times asked for."""
        check_is_fitted(self, "atlas_")
        if self.timeline_ is None:
            raise ValueError("The model was fitted without times.")
        rows, asked = self.timeline_.rows_of(sequence), as_numbers(times)
        known = self.timeline_.times[rows]
        if len(rows) < 2 or not ((known[0] <= asked) & (asked <= known[-1])).all():
            raise ValueError("times must lie between the sequence's first and last frames.")
        return rows, known, asked

    def trajectory(self: Any, times: Any, sequence: Any = None) -> Array:
        """Where a sequence is on the map: the prior's mean, a natural spline through its frames.

        Parameters
        ----------
        times : array-like of shape (n_times,)
            Between the sequence's first and last, in the units given to `fit`.
        sequence : object, default=None
            Its name, if the fit had several.

        Returns
        -------
        ndarray of shape (n_times, n_components)
        """
        rows, known, asked = self._sequence(times, sequence)
        spline = make_interp_spline(known, self.embedding_[rows], bc_type="natural")
        return np.asarray(spline(asked))

    def frames(self: Any, times: Any, sequence: Any = None, covariates: Any = None) -> Array:
        """The rows of a sequence at any times: y(t) = f(x(t)) + g(t).

        x is the `trajectory`. f and g are GPs, learned together on the sequence's frames; g holds
        what the map cannot, such as the difference between one stride and the next.

        Parameters
        ----------
        times, sequence
            As for `trajectory`.
        covariates : array-like, default=None
            As for `inverse_transform`.

        Returns
        -------
        ndarray of shape (n_times, n_features)
        """
        (rows, known, asked), atlas = self._sequence(times, sequence), self.atlas_

        def learn() -> GPRegression:
            X, q = self.embedding_[rows], atlas.X.shape[1]
            on_map = RBF(float(X.std()), 0.5, active_dims=tuple(range(q)))
            kernel = on_map + Matern(5 * np.median(np.diff(known)), 0.5, nu=2.5, active_dims=(q,))
            Y = atlas.rows[atlas.map_index.query(X, 1).indices[:, 0]]
            model = GPRegression(
                kernel, per_column=False, share_kernel=True, n_draws=0, verbose=False
            )
            return model.fit(np.column_stack([X, known]), Y)

        inputs = np.column_stack([self.trajectory(times, sequence), asked])
        mean = atlas.cached(("time", rows[0]), learn).predict(inputs).reshape(len(asked), -1)
        return np.asarray(self._in_data_units(mean, covariates))
