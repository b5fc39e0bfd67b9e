"""Fitting any scikit-learn transformer, and timing all of them alike."""

import logging
import resource
import sys
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.evaluation.fitted import HISTORY, Fitted
from lpp_gplvm.evaluation.neighborhoods import neighborhood_scores
from lpp_gplvm.evaluation.scores import fill_gaps

_log = logging.getLogger(__name__)
_GAMMA_FACTORS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
# From this many rows on, UMAP uses another neighbour search, which needs its own warm-up.
_LARGE = 4096
_warmed_up: set[tuple[Any, ...]] = set()


def build(name: str, params: Mapping[str, Any], seed: int, threads: int) -> Any:
    """The estimator with this dotted name, given the seed and the threads if it takes them."""
    module, _, attribute = name.rpartition(".")
    try:
        estimator = getattr(import_module(module), attribute)()
    except (ImportError, AttributeError) as error:
        is_peer = module.split(".")[0] in ("umap", "openTSNE", "pacmap")
        advice = ": install the extra lpp-gplvm[peers]" if is_peer else ""
        raise ValueError(f"cannot load {name} ({error}){advice}") from error
    known = estimator.get_params()
    offered = {"random_state": seed, "n_jobs": threads}
    if unknown := [key for key in params if key not in known]:
        raise ValueError(f"{name} has no parameter {unknown[0]!r}; it has {', '.join(known)}")
    return estimator.set_params(
        **{key: offered[key] for key in offered if key in known} | dict(params)
    )


def train(
    estimator: Any, before: Sequence[Any], rows: Array, new: Array, choose_gamma: bool = False
) -> Fitted:
    """Fit the steps `before` and the estimator to `rows`, in place, and place the `new` rows."""
    model = make_pipeline(*before, estimator) if before else estimator
    has_gaps = bool(np.isnan(rows).any() or np.isnan(new).any())
    gaps_filled = has_gaps and not _accepts_gaps([*before, estimator][0])
    if gaps_filled:
        _log.info("this method takes no missing values, so it gets the columns' means")
        rows, new = fill_gaps(rows), fill_gaps(new, rows)
    _warm_up(model, rows)

    start = time.perf_counter()
    if choose_gamma:
        estimator.set_params(gamma=_best_gamma(estimator, model, rows))
    embedding = model.fit_transform(rows)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    can_place = len(new) and hasattr(model, "transform")
    placed = np.array(model.transform(new), dtype=float) if can_place else None
    # Copied only now, because openTSNE's `transform` recentres the training map in place.
    embedding = np.array(embedding, dtype=float)
    if not all(np.isfinite(points).all() for points in (embedding, placed) if points is not None):
        raise ValueError(f"{type(estimator).__name__} gave coordinates that are not finite")
    history = getattr(estimator, "history_", None)
    return Fitted(
        embedding=embedding,
        seconds=seconds,
        peak_mb=peak / (2**20 if sys.platform == "darwin" else 2**10),
        placed=placed,
        history=np.column_stack([history[name] for name in HISTORY]) if history else None,
        steps=estimator.n_iter_ if history else None,
        converged=getattr(estimator, "converged_", None),
        log_likelihood=getattr(estimator, "log_likelihood_", None),
        solver=getattr(estimator, "solver_", ""),
        gaps_filled=gaps_filled,
    )


def _accepts_gaps(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan


def _warm_up(model: Any, rows: Array) -> None:
    """Run a small fit and discard it, so that loading and compiling code are not timed."""
    kind = (
        *(type(step) for _, step in getattr(model, "steps", [("", model)])),
        len(rows) >= _LARGE,
    )
    if kind in _warmed_up:
        return
    _warmed_up.add(kind)
    trial, count = clone(model), (_LARGE if len(rows) >= _LARGE else 100)
    if type(model).__module__.startswith("lpp_gplvm.") and "max_iter" in trial.get_params():
        trial.set_params(max_iter=6, verbose=False)
    # Some settings fail on so few rows. The real fit reports any problem that matters.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        trial.fit_transform(rows[:count])


def _best_gamma(estimator: Any, model: Any, rows: Array) -> float:
    """The RBF kernel's gamma whose map has the best neighbour recall. No labels are used."""
    typical = 1 / (2 * np.nanvar(rows, axis=0).sum())  # 1 / mean squared distance
    recalls = {}
    for gamma in typical * np.array(_GAMMA_FACTORS):
        estimator.set_params(gamma=gamma)
        recalls[gamma] = neighborhood_scores(fill_gaps(rows), model.fit_transform(rows))["recall"]
        _log.info("gamma %.3g: recall %.3f", gamma, recalls[gamma])
    return float(max(recalls, key=recalls.__getitem__))
