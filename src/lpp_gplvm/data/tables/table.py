"""A table as it was understood."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import is_number
from lpp_gplvm.data.tables.roles import abridge


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


@dataclass(frozen=True)
class Table:
    """A file's numbers, with NaN for missing cells, and everything else that was found in it."""

    values: NDArray[np.float64]
    features: list[str]
    ids: list[str]
    id_name: str
    labels: list[str] | None
    label_name: str | None
    set_aside: dict[str, str]
    image_shape: tuple[int, int] | None
    # Every column in the file's order: its place in `values`, or else its text.
    columns: dict[str, int | list[str]]
    has_header: bool
    notes: list[str]

    @property
    def default_scale(self) -> str:
        return "global" if self.image_shape else "columns"

    @property
    def classes(self) -> list[str] | None:
        """The labels, unless they are a measurement, which few rows share."""
        distinct = set(self.labels or ()) - {""}
        is_measured = len(distinct) > max(20, len(self.ids) / 5) and all(map(is_number, distinct))
        return None if is_measured else self.labels

    def describe(self) -> list[str]:
        """What was understood, a line for each fact."""
        missing = np.isnan(self.values)
        rows, width = missing.shape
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
        for reason in dict.fromkeys(self.set_aside.values()):
            names = [name for name, its_reason in self.set_aside.items() if its_reason == reason]
            lines.append(f"set aside: {abridge(names)} ({reason})")
        gaps = f"{missing.sum():,} in {_counted(missing.any(axis=1).sum(), 'row', 'rows')}"
        return [*lines, f"missing cells: {gaps if missing.any() else 'none'}"]
