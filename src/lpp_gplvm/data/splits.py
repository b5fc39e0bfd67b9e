"""Drawing training and held-out rows, and preprocessing fitted on the training rows alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lpp_gplvm.data.archive import Archive
from lpp_gplvm.data.counts import log_normalised
from lpp_gplvm.data.dataset import Array, Dataset
from lpp_gplvm.data.tables.scaling import ColumnScaling

DEFAULT_TRAIN = 1000


@dataclass(frozen=True)
class Split(Archive):
    """The training rows followed by the held-out rows, in their own units.

    `hidden` marks values that exist but that no method may see.
    """

    values: Array
    labels: Array
    ids: Array
    n_train: int
    mode: str
    offset: Array
    scale: Array
    hidden: Array | None = None
    features: Array | None = None
    image_shape: Array | None = None

    @property
    def scaling(self) -> ColumnScaling:
        return ColumnScaling(self.mode, self.offset, self.scale)

    def parts(self, rows: Array) -> tuple[Array, Array]:
        """The training and the held-out part of anything with an entry for each row."""
        return rows[: self.n_train], rows[self.n_train :]

    def given(self) -> tuple[Array, Array]:
        """The scaled training and held-out rows, as methods get them."""
        return self.parts(self.scaling.apply(_with_gaps(self.values, self.hidden)))

    def truth(self) -> tuple[Array, Array]:
        """The scaled training and held-out rows, including the hidden values."""
        return self.parts(self.scaling.apply(self.values))


def make_split(
    dataset: Dataset,
    seed: int,
    *,
    train: int | None = None,
    test: int = 1000,
    published: bool = False,
    per_class: int | None = None,
    without: str | None = None,
    hide: float = 0.0,
    counts: bool = False,
    components: int | None = None,
) -> Split:
    """Draw training and held-out rows, and prepare them with what the training rows alone show.

    The training rows are the `published` ones, or `per_class` from each class, or else `train`
    random ones that are not of the class `without`. Up to `test` of the other rows are held out.
    Then `counts` are normalised, principal `components` are taken, a share `hide` of the values is
    hidden, and the scaling is fitted.
    """
    generator = np.random.default_rng(seed)
    if published:
        train_rows, rest = _published_rows(dataset, train)
    elif per_class is not None:
        train_rows, rest = _rows_per_class(dataset.labels, per_class, generator)
    else:
        share = 0.8 if test else 1.0
        train_rows, rest = _random_rows(dataset.labels, train, share, without, generator)
    rows, count = np.concatenate([train_rows, rest[:test]]), len(train_rows)
    values, features, image_shape = dataset.values[rows], dataset.features, dataset.image_shape
    mode = dataset.scale
    if counts:
        values = log_normalised(values, count)
    if components is None and not isinstance(values, np.ndarray):
        from lpp_gplvm.locality.denoising import N_AXES, WIDE  # SciPy is slow to import.

        # As in the estimators, wide sparse rows are reduced and narrow ones are made dense.
        if values.shape[1] > WIDE:
            components = min(N_AXES, count - 1)
        else:
            values = values.toarray()
    if components is not None:
        scaled = ColumnScaling.fit(values[:count], mode).apply(values)
        values = principal_scores(scaled, count, components)
        features, image_shape, mode = None, None, "global"
    hidden = random_gaps(values.shape, hide, generator) if hide else None
    scaling = ColumnScaling.fit(_with_gaps(values, hidden)[:count], mode)
    return Split(
        values=values,
        labels=dataset.labels[rows],
        ids=dataset.ids[rows],
        n_train=count,
        mode=mode,
        offset=scaling.offset,
        scale=scaling.scale,
        hidden=hidden,
        features=features,
        image_shape=image_shape,
    )


def random_gaps(shape: tuple[int, ...], share: float, generator: np.random.Generator) -> Array:
    """Mark each value with probability `share`, but never a whole row."""
    draws = generator.random(shape)
    return np.asarray((draws < share) & (draws < draws.max(axis=1, keepdims=True)))


def _with_gaps(values: Array, hidden: Array | None) -> Array:
    return values if hidden is None else np.where(hidden, np.nan, values)


def _first(rows: Array, count: int) -> Array:
    if count > len(rows):
        raise ValueError(f"`train` asks for {count:,} rows, but there are only {len(rows):,}")
    return rows[:count]


def _published_rows(dataset: Dataset, train: int | None) -> tuple[Array, Array]:
    """The training rows of the makers' own split, and its held-out rows."""
    if dataset.published_train is None:
        raise ValueError("this data set has no published split")
    first, rest = np.split(np.arange(len(dataset.labels)), [dataset.published_train])
    return _first(first, train or DEFAULT_TRAIN), rest


def _rows_per_class(
    labels: Array, count: int, generator: np.random.Generator
) -> tuple[Array, Array]:
    """`count` random rows of each class, and the remaining labelled rows."""
    order = generator.permutation(np.flatnonzero(labels != ""))
    if not len(order):
        raise ValueError("`per_class` needs labels")
    chosen = np.zeros(len(order), dtype=bool)
    for label in np.unique(labels[order]).tolist():
        members = np.flatnonzero(labels[order] == label)
        if len(members) < count:
            raise ValueError(f"`per_class` is {count}, but {label!r} has {len(members)} rows")
        chosen[members[:count]] = True
    return order[chosen], order[~chosen]


def _random_rows(
    labels: Array,
    train: int | None,
    share: float,
    without: str | None,
    generator: np.random.Generator,
) -> tuple[Array, Array]:
    """Random training rows, and the rows that come after them in the same random order.

    If `train` is None, they are a `share` of the rows, up to DEFAULT_TRAIN.
    """
    order = generator.permutation(len(labels))
    if without is not None and without not in labels:
        raise ValueError(f"`without` names the class {without!r}, which no row has")
    allowed = np.flatnonzero(labels[order] != without)
    chosen = _first(allowed, train or max(1, min(DEFAULT_TRAIN, int(len(allowed) * share))))
    return order[chosen], order[chosen[-1] + 1 :]


def principal_scores(values: Any, n_train: int, count: int) -> Array:
    """All rows, dense or sparse, on the `count` leading axes of the first `n_train` rows."""
    if np.isnan(values.sum()):
        raise ValueError("`components` needs data without missing values")
    training = values[:n_train]
    if count > min(training.shape):
        raise ValueError(
            f"`components` is {count}, but the data have {min(training.shape)} at most"
        )
    if not isinstance(values, np.ndarray):
        from lpp_gplvm.models.reduction import Reduction

        return Reduction.of(training, np.ones(values.shape[1]), count).scores(values)
    from sklearn.decomposition import PCA

    return np.asarray(PCA(count, random_state=0).fit(training).transform(values))
