"""From a user's table to the rows that a fit works on."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lpp_gplvm.fit.training import Training
from lpp_gplvm.locality.metric import METRICS, Metric
from lpp_gplvm.locality.timeline import Timeline
from lpp_gplvm.models.duplicates import Digests, digests, distinct_rows
from lpp_gplvm.models.preparation import Preparation
from lpp_gplvm.models.scaling import Scaling, checked_units
from lpp_gplvm.predict.filling import Filler
from lpp_gplvm.predict.support import Support


class Settings(NamedTuple):
    """The parameters that shape the rows and the graph. Only `metric` may still be "auto"."""

    init: Any
    denoise: bool | int = False
    n_neighbors: int = 15
    placement: str = "likelihood"
    metric: str = "auto"
    counts: bool = False
    graph: Any = None
    column_scales: Any = None


class Ingested(NamedTuple):
    """The rows to fit, in `training`, and what was learned on the way for treating new rows."""

    preparation: Preparation
    support: Support
    scaling: Scaling
    digests: Digests
    filler: Filler
    training: Training


def ingest(
    given: Any,
    covariates: Any,
    timeline: Timeline | None,
    settings: Settings,
    n_components: int,
    names: Any,
    random: np.random.RandomState,
) -> Ingested:
    """Prepare checked rows, merge equal ones, scale them, fill their gaps and choose the metric."""
    units = checked_units(settings.column_scales, given.shape[1], names)
    # NumPy's True becomes Python's, or it would be read as a request for one component.
    denoise = np.asarray(settings.denoise).item()
    if sparse.issparse(given) and settings.metric == "manhattan":
        raise ValueError(
            "Wide sparse rows are mapped through their principal components, which do not keep "
            "Manhattan distances. Choose another metric, or make the rows dense."
        )
    preparation = Preparation.of(given, covariates, units, settings.counts, denoise)
    prepared = preparation.forward(given, covariates)
    if sparse.issparse(given):
        support = Support.from_floor(0.0 if given.min() >= 0 else -np.inf, given.shape[1])
        # From here on the columns are principal components, which have no units or names.
        units, names, denoise = np.ones(prepared.shape[1]), None, False
    else:
        support = Support.of(preparation.normalised(given))
    first, slots = distinct_rows(fingerprints := digests(prepared))
    if len(first) <= n_components:
        raise ValueError(
            f"A map with n_components={n_components} needs at least {n_components + 1} distinct "
            f"rows, but there are only {len(first)}."
        )
    distinct = prepared if len(first) == len(prepared) else prepared[first]
    scaling = Scaling.of(distinct, units, names)
    filler = Filler(values := scaling.varying(distinct), np.bincount(slots))
    gaps = np.isnan(values) if np.isnan(values.sum()) else None
    training = Training(
        values=values if gaps is None else filler.completed(),
        radius=scaling.radius,
        scale=scaling.scale,
        gaps=gaps,
        slots=slots,
        metric=Metric(),
        denoise=denoise,
        n_components=n_components,
        n_neighbors=min(settings.n_neighbors, len(values) - 1),
        given_graph=settings.graph,
        timeline=timeline,
        random=random,
    )
    training = _with_metric(training, settings.metric, scaling, preparation)
    return Ingested(preparation, support, scaling, fingerprints[first], filler, training)


def _with_metric(training: Training, name: str, scaling: Scaling, steps: Preparation) -> Training:
    """Set the metric. "auto" is the one that best explains a user's graph, or else Euclidean."""
    # Angles are measured from the data's own zero, and the offset undoes the centring for that.
    offset, axes = scaling.mean / scaling.widths, None
    if steps.reduction is not None:
        axes = steps.reduction.axes
        offset = offset @ axes + steps.reduction.mean / scaling.scale

    def under(name: str) -> Training:
        return replace(training, metric=Metric.of(name, training.values, offset, axes))

    if name != "auto" or training.given_graph is None:
        training = under("euclidean" if name == "auto" else name)
        if training.metric.offset is not None and np.ptp(training.denoised, axis=0).max() < 1e-9:
            raise ValueError(f"All rows are equal under the {name} metric, so there is no map.")
        return training
    possible = [name for name in METRICS if axes is None or name != "manhattan"]
    return max(map(under, possible), key=Training.graph_agreement)
