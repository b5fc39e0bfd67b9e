"""Asking a fitted GP-LVM what a part of its map is, and drawing it."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, check_scalar

from lpp_gplvm.evaluation.view import shade
from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.models.drawing import annotations_of, checked_dimensions, column_titles, row_ids
from lpp_gplvm.models.training_rows import (
    column_names,
    contrast,
    has_other_columns,
    row_mask,
    tidied,
    training_rows,
)

# The methods import what they draw with, so that a fit does not wait for Matplotlib.
if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from lpp_gplvm.plots.page.document import Page


class ExploringMixin:
    """Gives a GP-LVM `explain`, `plot_explanation`, `plot` and `page`."""

    def explain(self: Any, group: Any, other: Any = None, X: Any = None) -> pd.DataFrame:
        """Rank the columns that set a group of training rows apart.

        There are no p-values: a group chosen on the map was chosen from these same columns, so
        even plain noise would look significant.

        Parameters
        ----------
        group : array-like of shape (n_samples,)
            A mask of the training rows, in their order, or the positions of some.
        other : array-like, default=None
            A second group, given in the same way. By default it is all other rows.
        X : array-like or AnnData of shape (n_samples, n_columns), default=None
            The training rows. They may have other columns than the fit had, such as the genes
            behind its principal components; those are compared as given, and never taken for
            counts. By default they are the rows that the model holds,
            without the effects of any covariates. Of wide sparse rows it holds only the principal
            components, from which the answer is then estimated.

        Returns
        -------
        DataFrame
            One line for each column, the most telling first. `separation` is 0 if the two groups
            have the same values, and 1 if one lies wholly above the other. `difference` is
            `group_mean` − `other_mean`; these, `group_std` and `other_std` are in the data's
            units, or log units with `counts=True`. Gaps are left out, and `group_size` and
            `other_size` count the values that remain.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y, species = load_iris(return_X_y=True, as_frame=True)
        >>> LPPGPLVM().fit(Y).explain(species == 0)["difference"].round(2).head(2).to_dict()
        {'petal length (cm)': -3.44, 'petal width (cm)': -1.43}
        """
        table = _explanation(self, group, other, X := tidied(self, X))
        return table.set_axis(pd.Index(column_names(self, X)[table.index], name="column"))

    def plot_explanation(
        self: Any,
        group: Any,
        other: Any = None,
        X: Any = None,
        n_columns: int = 6,
        dimensions: Sequence[int] | None = None,
    ) -> "Figure":
        """Show which way each of `explain`'s leading columns rises across the map.

        Each panel colours the rows by the column's decoded value, and marks the group. Its arrows
        are the slope of those values, over a tenth of the map.

        Parameters
        ----------
        group : array-like
            As for `explain`.
        other, X : array-like, default=None
            As for `explain`.
        n_columns : int, default=6
            The number of columns to show.
        dimensions : sequence of int, default=None
            The two dimensions of the map to show, counting from 0. By default, the first two.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, with a panel for each column.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y, species = load_iris(return_X_y=True, as_frame=True)
        >>> figure = LPPGPLVM().fit(Y).plot_explanation(species == 0, n_columns=2)
        >>> figure.axes[0].get_title().splitlines()
        ['petal length (cm)', '-3.44 from the others']
        """
        from lpp_gplvm.plots.page.decoding import in_blocks
        from lpp_gplvm.plots.slopes import plot_slopes
        from lpp_gplvm.plots.style import wrapped

        if has_other_columns(self, X := tidied(self, X)):
            raise ValueError("X has other columns than the fit had, so they cannot be decoded.")
        leading = _explanation(self, group, other, X).head(
            check_scalar(n_columns, "n_columns", Integral, min_val=1)
        )
        shown = checked_dimensions(dimensions, self.embedding_.shape[1], 2)
        columns = leading.index.to_numpy()

        def decode(places: Array) -> Array:
            blocks = in_blocks(places, self.n_features_in_)
            return np.vstack([self.inverse_transform(block)[:, columns] for block in blocks])

        names = column_titles(self, X)
        titles = [
            f"{wrapped(names[at], 34)}\n{gap:+.3g} from the others"
            for at, gap in zip(columns, leading["difference"], strict=True)
        ]
        mask = row_mask(self, group, "group")
        return plot_slopes(decode, self.embedding_, shown, mask, titles)

    def plot(
        self: Any,
        color: Any = None,
        *,
        new: Any = None,
        covariates: Any = None,
        ax: "Axes | None" = None,
        dimensions: Sequence[int] | None = None,
        uncertainty: bool = True,
        X: Any = None,
    ) -> "Axes":
        """Draw the map.

        Parameters
        ----------
        color : array-like of shape (n_samples,) or str, default=None
            A class or a number for each training row, or the name of a feature. Numbers that
            many rows share count as classes, and a pandas Categorical always does.
        new : array-like of shape (n_new, n_features), default=None
            Rows to place on the map. Each gets an ellipse of two standard deviations, except in
            three dimensions.
        covariates : array-like, default=None
            The new rows' covariates, if the fit had any.
        ax : matplotlib.axes.Axes, default=None
            Where to draw. By default, on a new figure.
        dimensions : sequence of int, default=None
            Up to three dimensions of the map to show, counting from 0. By default, the first two.
        uncertainty : bool, default=True
            Whether to shade by the decoder's uncertainty. Only a map of one or two dimensions,
            shown whole and in order, can be shaded.
        X : array-like or AnnData of shape (n_samples, n_columns), default=None
            The training rows, as for `explain`, in which to find the feature that `color` names.

        Returns
        -------
        matplotlib.axes.Axes
            The Axes that were drawn on.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y, species = load_iris(return_X_y=True, as_frame=True)
        >>> ax = LPPGPLVM().fit(Y[5:]).plot(species[5:], new=Y[:5])
        >>> [text.get_text() for text in ax.get_legend().get_texts()]
        ['0', '1', '2', 'new rows ± 2 s.d.']
        """
        from lpp_gplvm.plots.notebook import plot_map

        check_is_fitted(self, "atlas_")
        count = self.embedding_.shape[1]
        shown = checked_dimensions(dimensions, count, 3)
        if len(annotations := annotations_of(self, color, tidied(self, X))) > 1:
            raise ValueError("plot takes one column as color; page takes several.")
        can_shade = count <= 2 and shown == list(range(count))
        shading = shade(self.embedding_, self.uncertainty) if uncertainty and can_shade else None
        placed = None
        if new is not None:
            places, deviations = self.transform(new, return_std=True, covariates=covariates)
            placed = np.asarray(places), np.asarray(deviations)
        return plot_map(ax, self.embedding_, shown, next(iter(annotations), None), shading, placed)

    def page(
        self: Any,
        color: Any = None,
        *,
        ids: Any = None,
        title: str = "Map",
        image_shape: tuple[int, int] | None = None,
        X: Any = None,
    ) -> "Page":
        """Make the interactive map, which shows in a notebook and can be saved as one HTML file.

        Parameters
        ----------
        color : array-like of shape (n_samples,), DataFrame or dict, default=None
            One or several columns to colour by, each as for `plot`. The features are offered too.
        ids : array-like of shape (n_samples,), default=None
            The rows' names. By default they are the index of `X` or `color`, if either is a pandas
            object, and otherwise the rows' positions.
        title : str, default="Map"
            The heading, and the start of saved files' names.
        image_shape : tuple of int, default=None
            The height and width with which to show each row as a grey image.
        X : array-like or AnnData of shape (n_samples, n_columns), default=None
            The training rows, as for `explain`. Without them, the page of a model of wide sparse
            rows cannot show or compare the rows' own values. Other columns are not decoded.

        Returns
        -------
        Page
            It has `save(path)`, `html`, and `contents`, which says what it holds of your data.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from lpp_gplvm import LPPGPLVM
        >>> Y, species = load_iris(return_X_y=True, as_frame=True)
        >>> LPPGPLVM().fit(Y).page(species).contents[:49]
        "The page embeds each row's place, ID and 'target'"
        """
        from lpp_gplvm.plots.page.writer import build_page

        check_is_fitted(self, "atlas_")
        values, decodes = training_rows(self, X := tidied(self, X)), not has_other_columns(self, X)
        if image_shape is not None:
            is_shape = len(image_shape) == 2 and min(image_shape) > 0
            if not (is_shape and decodes and np.prod(image_shape) == self.n_features_in_):
                raise ValueError(
                    f"image_shape must be a height and a width whose product is the fit's "
                    f"{self.n_features_in_:,} features."
                )
        steps = {
            "in log units": self.preparation_.total is not None and decodes,
            "without the covariates' effects": self.preparation_.effects is not None and X is None,
        }
        if steps["in log units"] and values is not None:
            values = values.astype(np.float32)  # Logs need no more digits, so more of them fit.
        return build_page(
            self,
            title=title,
            annotations=annotations_of(self, color, X),
            ids=row_ids(self, ids, X, color),
            values=values,
            decodes=decodes,
            has_effects=self.preparation_.effects is not None and X is not None,
            features=column_titles(self, X),
            image_shape=image_shape,
            units=", ".join(step for step, is_done in steps.items() if is_done),
        )


def _explanation(model: Any, group: Any, other: Any, X: Any) -> pd.DataFrame:
    """The table of `explain`, indexed by the columns' positions."""
    check_is_fitted(model, "atlas_")
    first = row_mask(model, group, "group")
    second = ~first if other is None else row_mask(model, other, "other")
    if not second.any():
        raise ValueError("group holds every row, so there is none to compare it with.")
    if shared := int((first & second).sum()):
        raise ValueError(f"group and other share {shared:,} row(s); give each row to one.")
    found = contrast(model, first, second, X)
    table = {"separation": found.separation, "difference": found.group.mean - found.other.mean}
    for measure in ("mean", "std", "size"):
        for side in ("group", "other"):
            table[f"{side}_{measure}"] = getattr(getattr(found, side), measure)
    frame = pd.DataFrame(table)
    return frame.astype({"group_size": np.int64, "other_size": np.int64}).iloc[found.order()]
