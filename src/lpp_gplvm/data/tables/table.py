"""A table as it was understood."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.data.tables.roles import abridge
from lpp_gplvm.data.tables.scaling import principal_components
from lpp_gplvm.data.tables.sheet import Sheet

UNWANTED = "not among the features"
DROPPED = "dropped as asked"


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


@dataclass(frozen=True)
class Table:
    """A file's numbers, with NaN for missing cells, and everything else that was found in it.

    `values` is an array, or a SciPy CSR array without gaps. With `ids`, `labels`, `batches` and
    `colors` it covers the rows that have a measurement. `measured` marks those among all rows, and
    `row_names` holds the ID and the label of all.
    """

    values: Any
    features: list[str]
    ids: list[str]
    id_name: str
    labels: list[str] | None
    label_name: str | None
    batches: dict[str, NDArray[Any]]
    colors: dict[str, list[str]]
    set_aside: dict[str, str]
    image_shape: tuple[int, int] | None
    columns: list[str]
    notes: list[str]
    measured: NDArray[np.bool_]
    row_names: dict[str, list[str]]
    # `source` has the file's cells, and `block` the rows and columns of it that `values` came from.
    # For an annotated matrix, `source` has only the annotations, and `block` is None.
    source: Sheet
    block: tuple[NDArray[np.intp], NDArray[np.intp]] | None
    transposed: bool

    @property
    def has_header(self) -> bool:
        return self.source.header is not None

    @property
    def is_matrix(self) -> bool:
        return self.block is None

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @cached_property
    def components(self) -> list[int]:
        """The features that are principal component scores."""
        return [] if self.is_matrix else principal_components(self.values, self.features)

    @property
    def default_scale(self) -> str:
        """ "global" if the columns are known to share their units, and otherwise "columns"."""
        share_units = (
            self.is_matrix or self.image_shape or len(self.components) == len(self.features)
        )
        return "global" if share_units else "columns"

    @cached_property
    def label_annotation(self) -> Annotation | None:
        """The labels, read as classes or as a measurement."""
        return None if self.labels is None else Annotation.of(str(self.label_name), self.labels)

    @property
    def classes(self) -> list[str] | None:
        """The labels, or None if they are a measurement: numbers that few rows share."""
        if self.label_annotation is None or self.label_annotation.classes is None:
            return None
        return self.labels

    def describe(self) -> list[str]:
        """What was understood, a line for each fact."""
        rows, width = self.values.shape
        features = abridge(self.features)
        if self.image_shape:
            features = "images of {} × {}".format(*self.image_shape)
        has_ids = self.id_name in self.columns
        lines = [
            *(f"note: {note}" for note in self.notes),
            f"rows: {rows:,}",
            f"features: {width:,} ({features})",
            f"ID: {self.id_name!r}" if has_ids else "ID: none, so rows are numbered from 1",
        ]
        if self.labels is not None:
            unlabelled = self.labels.count("")
            kinds = _counted(len(set(self.labels) - {""}), "class", "classes")
            lines.append(
                f"label: {self.label_name!r}, "
                + (kinds if self.classes else "a measurement, so it gives colours but no accuracy")
                + (f", {_counted(unlabelled, 'row', 'rows')} without one" if unlabelled else "")
            )
            spellings = defaultdict(list)
            for label in dict.fromkeys(self.labels):
                spellings[label.casefold().replace(" ", "")].append(label)
            # Case can tell classes apart, as in the genotypes Aa and aa, so they are not merged.
            if alike := [" and ".join(map(repr, same)) for same in spellings.values() if same[1:]]:
                lines.append(
                    "warning: labels that differ only in case or spaces count as separate "
                    f"classes: {'; '.join(alike[:10])}"
                )
        for name, column in self.batches.items():
            kinds = _counted(len(set(column)), "category", "categories")
            lines.append(f"batch: {name!r}, {'a number' if column.dtype == float else kinds}")
        if self.colors:
            lines.append(f"colours: {abridge(list(self.colors))}")
        for reason in dict.fromkeys(self.set_aside.values()):
            names = [name for name, its_reason in self.set_aside.items() if its_reason == reason]
            lines.append(f"set aside: {abridge(names)} ({reason})")
        if self.is_sparse:
            return [*lines, f"sparse: {self.values.nnz / rows / width:.1%} of the cells are stored"]
        missing = np.isnan(self.values)
        gaps = f"{missing.sum():,} in {_counted(missing.any(axis=1).sum(), 'row', 'rows')}"
        return [*lines, f"missing cells: {gaps if missing.any() else 'none'}"]
