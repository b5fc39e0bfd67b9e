"""Places and rows at any time, for a model that was fitted with `times`."""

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
        """Give a sequence's places on the map at any times. The fit must have had `times`.

        They lie on the natural spline through the sequence's points, which is the prior's mean.

        Parameters
        ----------
        times : array-like of shape (n_times,)
            Times between the sequence's first and last, in the units that `fit` was given.
        sequence : object, default=None
            The sequence's name, if the fit had several.

        Returns
        -------
        ndarray of shape (n_times, n_components)
            The places.

        Examples
        --------
        >>> import numpy as np
        >>> from lpp_gplvm import LPPGPLVM
        >>> t = np.arange(40.0)
        >>> Y = np.column_stack([np.cos(t / 4), np.sin(t / 4), t / 20])
        >>> model = LPPGPLVM(random_state=0).fit(Y, times=t)
        >>> model.trajectory([10.25, 10.5, 10.75]).shape
        (3, 2)
        """
        rows, known, asked = self._sequence(times, sequence)
        spline = make_interp_spline(known, self.embedding_[rows], bc_type="natural")
        return np.asarray(spline(asked))

    def frames(self: Any, times: Any, sequence: Any = None, covariates: Any = None) -> Array:
        """Give a sequence's rows at any times. The fit must have had `times`.

        The rows are y(t) = f(x(t)) + g(t), where x is the `trajectory`. The GPs f and g are learned
        together on the sequence's rows, and g holds what the map cannot, such as the difference
        between one stride and the next.

        Parameters
        ----------
        times : array-like of shape (n_times,)
            Times between the sequence's first and last, in the units that `fit` was given.
        sequence : object, default=None
            The sequence's name, if the fit had several.
        covariates : array-like, default=None
            One row of covariates for each time, or one for all. With None, the answer has the
            training rows' average effect.

        Returns
        -------
        ndarray of shape (n_times, n_features)
            The rows, in the data's units.

        Examples
        --------
        >>> import numpy as np
        >>> from lpp_gplvm import LPPGPLVM
        >>> t = np.arange(40.0)
        >>> Y = np.column_stack([np.cos(t / 4), np.sin(t / 4), t / 20])
        >>> model = LPPGPLVM(random_state=0).fit(Y, times=t)
        >>> model.frames([10.5]).round(1)
        array([[-0.9,  0.5,  0.5]])
        """
        (rows, known, asked), atlas = self._sequence(times, sequence), self.atlas_

        def learn() -> GPRegression:
            """The regression of the sequence's scaled rows on their places and times."""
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
