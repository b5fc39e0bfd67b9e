"""Filling hidden values of held-out rows, beside baselines that are tuned on training rows."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.impute import KNNImputer

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.splits import Split, random_gaps
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score, fill_gaps
from lpp_gplvm.evaluation.trials.decoding import score_guess
from lpp_gplvm.models.ppca import PPCA

_log = logging.getLogger(__name__)
Imputer = Callable[[Array, Array, Any], Array]


def assess(
    split: Split, fitted: Fitted, model: Any, *, hide: float, seed: int
) -> dict[str, list[Score]]:
    gappy, gaps = _with_gaps(split.given()[1], hide, seed)
    return {
        "": score_guess(split, *model.impute(gappy, return_std=True), where=gaps),
        "no_map": score_guess(
            split, *model.impute(gappy, return_std=True, use_map=False), where=gaps
        ),
        "gp_mean": score_guess(split, model.inverse_transform(model.transform(gappy)), where=gaps),
    }


def baselines(split: Split, *, hide: float, seed: int) -> dict[str, list[Score]]:
    rows, new = split.given()
    rows = fill_gaps(rows)
    gappy, gaps = _with_gaps(new, hide, seed)
    most = min(len(rows) * 4 // 5, rows.shape[1]) - 1
    candidates: dict[str, tuple[Imputer, Sequence[Any]]] = {
        "ppca_imputer": (
            _ppca,
            [q for q in (1, 2, 5, 10, 30, 100, 150, 200, 300, 400) if q < most],
        ),
        "gaussian": (gaussian, np.geomspace(1e-3, 1, 10).tolist()),
        "knn_imputer": (_knn, (1, 2, 3, 5, 8, 15)),
    }
    filled = {"column_means": fill_gaps(gappy, rows)}
    for name, (imputer, settings) in candidates.items():
        best = _best_setting(imputer, settings, rows, hide, seed)
        _log.info("%s: chose %g from %s", name, best, settings)
        filled[name] = imputer(rows, gappy, best)
    return {name: score_guess(split, guess, where=gaps) for name, guess in filled.items()}


def gaussian(rows: Array, gappy: Array, ridge: float) -> Array:
    """The conditional mean μₘ + Σₘₒ Σₒₒ⁻¹ (yₒ − μₒ), with Σ the rows' covariance + ridge·I."""
    mean = rows.mean(axis=0)
    covariance = np.cov(rows, rowvar=False) + ridge * np.eye(len(mean))
    filled = gappy.copy()
    for row in filled:
        seen = ~np.isnan(row)
        with_seen = covariance[seen]
        weights = cho_solve(cho_factor(with_seen[:, seen]), (row - mean)[seen])
        row[~seen] = (mean + weights @ with_seen)[~seen]
    return filled


def _ppca(rows: Array, gappy: Array, components: int) -> Array:
    return np.asarray(PPCA(n_components=components).fit(rows).impute(gappy))


def _knn(rows: Array, gappy: Array, k: int) -> Array:
    return np.asarray(KNNImputer(n_neighbors=k, weights="distance").fit(rows).transform(gappy))


def _with_gaps(rows: Array, hide: float, seed: int) -> tuple[Array, Array]:
    if not len(rows):
        raise ValueError("imputation needs held-out rows, but `test` leaves none")
    gaps = random_gaps(rows.shape, hide, np.random.default_rng([seed, 1]))
    return np.where(gaps, np.nan, rows), gaps


def _best_setting(
    imputer: Imputer, settings: Sequence[Any], rows: Array, hide: float, seed: int
) -> Any:
    """The setting that best fills the last fifth of the training rows from the others."""
    first, last = np.split(rows, [len(rows) * 4 // 5])
    gappy, gaps = _with_gaps(last, hide, seed)
    return min(settings, key=lambda one: np.abs(imputer(first, gappy, one) - last)[gaps].mean())
