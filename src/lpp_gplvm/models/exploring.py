"""Asking a fitted GP-LVM what a part of its map is."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from lpp_gplvm.models.training_rows import column_names, contrast, row_mask


class ExploringMixin:
    """Gives a GP-LVM `explain`."""

    def explain(self: Any, group: Any, other: Any = None, X: Any = None) -> pd.DataFrame:
        """Rank the columns that set a group of training rows apart.

        There are no p-values: a group chosen on the map was chosen from these same columns, so
        even plain noise would look significant.

        Parameters
        ----------
        group : array-like of shape (n_samples,)
            A mask of the training rows, or the positions of some.
        other : array-like, default=None
            A second group, given in the same way. By default it is all other rows.
        X : array-like of shape (n_samples, n_features), default=None
            The training rows. By default they are those that the model holds, without the effects
            of any covariates. Of wide sparse rows it holds only the principal components, from
            which the answer is then estimated.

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
        check_is_fitted(self, "atlas_")
        first = row_mask(group, len(self.embedding_), "group")
        second = ~first if other is None else row_mask(other, len(first), "other")
        if not second.any():
            raise ValueError("group holds every row, so there is none to compare it with.")
        if shared := int((first & second).sum()):
            raise ValueError(f"group and other share {shared:,} row(s); give each row to one.")
        found = contrast(self, first, second, X)
        table = {"separation": found.separation, "difference": found.group.mean - found.other.mean}
        for measure in ("mean", "std", "size"):
            for side in ("group", "other"):
                table[f"{side}_{measure}"] = getattr(getattr(found, side), measure)
        frame = pd.DataFrame(table, index=pd.Index(column_names(self), name="column"))
        return frame.astype({"group_size": np.int64, "other_size": np.int64}).iloc[found.order()]
