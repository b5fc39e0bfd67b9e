"""Telling held-out rows of a class that training never saw from the others."""

from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.distances import nearest
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score, fill_gaps
from lpp_gplvm.evaluation.trials import Options


def assess(split: Split, fitted: Fitted, model: Any, options: Options) -> dict[str, list[Score]]:
    return {"": _roc_area(split, -model.score_samples(split.given()[1]))}


def baselines(split: Split, options: Options) -> dict[str, list[Score]]:
    rows, new = split.given()
    rows, new = fill_gaps(rows), fill_gaps(new, rows)
    surprise = {"nearest_neighbor": ((new - rows[nearest(rows, 1, new)[:, 0]]) ** 2).sum(axis=1)}
    for count in (2, 50):
        if count < min(rows.shape):
            pca = PCA(count, svd_solver="full").fit(rows)
            residual = new - pca.inverse_transform(pca.transform(new))
            surprise[f"pca_residual_{count}"] = (residual**2).sum(axis=1)
    return {name: _roc_area(split, values) for name, values in surprise.items()}


def _roc_area(split: Split, surprise: Array) -> list[Score]:
    """How well `surprise` ranks the held-out rows of unseen classes above the others."""
    labels, new_labels = split.parts(split.labels)
    novel = ~np.isin(new_labels, labels)
    if novel.all() or not novel.any():
        raise ValueError(
            "novelty needs held-out rows of both seen and unseen classes: set `without`"
        )
    return [Score("roc_area", float(roc_auc_score(novel, surprise)))]
