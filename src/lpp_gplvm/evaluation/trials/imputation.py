"""Filling hidden values of held-out rows, beside baselines that are tuned on training rows."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.splits import Split, random_gaps
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.scores import Score, fill_gaps
from lpp_gplvm.evaluation.trials import Options
from lpp_gplvm.evaluation.trials.decoding import score_guess
from lpp_gplvm.models.ppca import PPCA

_log = logging.getLogger(__name__)
# IterativeImputer fits a regression for each column in each round, so its time grows as D⁴.
_WIDEST_ITERATED = 64
Imputer = Callable[[Array, Array, Any], Array]


def assess(split: Split, fitted: Fitted, model: Any, options: Options) -> dict[str, list[Score]]:
    gappy, gaps = with_gaps(split.given()[1], options)
    return {
        "": score_guess(split, *model.impute(gappy, return_std=True), where=gaps),
        "gp_mean": score_guess(split, model.inverse_transform(model.transform(gappy)), where=gaps),
    }


def baselines(split: Split, options: Options) -> dict[str, list[Score]]:
    """Score other imputers on the same gaps, each with the setting that suits the training rows."""
    rows, new = split.given()
    rows = fill_gaps(rows)
    gappy, gaps = with_gaps(new, options)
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
        best = _best_setting(imputer, settings, rows, options)
        _log.info("%s: chose %g from %s", name, best, settings)
        filled[name] = imputer(rows, gappy, best)
    if rows.shape[1] <= _WIDEST_ITERATED:
        iterative = IterativeImputer(random_state=options.seed)
        filled["iterative_imputer"] = iterative.fit_transform(np.vstack([rows, gappy]))[len(rows) :]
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


def with_gaps(rows: Array, options: Options) -> tuple[Array, Array]:
    """The rows with a random share of their values hidden, and the mask of those values."""
    if not len(rows):
        raise ValueError("imputation needs held-out rows, but `test` leaves none")
    gaps = random_gaps(rows.shape, options.gaps, np.random.default_rng([options.seed, 1]))
    return np.where(gaps, np.nan, rows), gaps


def _best_setting(imputer: Imputer, settings: Sequence[Any], rows: Array, options: Options) -> Any:
    """The setting that best fills the last fifth of the training rows from the others."""
    first, last = np.split(rows, [len(rows) * 4 // 5])
    gappy, gaps = with_gaps(last, options)
    return min(settings, key=lambda one: np.abs(imputer(first, gappy, one) - last)[gaps].mean())
