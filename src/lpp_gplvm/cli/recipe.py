"""How the training table became numbers: stored in the model, and replayed on later tables."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from lpp_gplvm.data.tables.codes import NO_OTHER_CODE
from lpp_gplvm.data.tables.reader import Table, read_table

MODEL_NAME = "map.model"


def read_as_asked(options: Namespace, header: bool | None = None, **columns: Any) -> Table:
    return read_table(
        options.table,
        sheet=options.sheet,
        header=header if options.header is None else options.header,
        header_rows=options.header_rows,
        decimal=options.decimal,
        encoding=options.encoding,
        **columns,
    )


def named_rows(table: Table, features: list[str]) -> Any:
    if table.is_sparse:
        return table.values
    return pd.DataFrame(table.values, columns=features, copy=False)


def covariates(table: Table) -> pd.DataFrame | None:
    return pd.DataFrame(table.batches) if table.batches else None


@dataclass(frozen=True)
class Recipe:
    features: list[str]
    label: str | None
    id_column: str | None
    has_header: bool
    column_count: int
    scale: str
    # A model that says nothing of codes was fitted with every number as data.
    missing: Sequence[str] | None = (NO_OTHER_CODE,)
    transpose: bool = False
    layer: str | None = None
    # For each batch column, whether it is a number.
    batch: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, scale: str, missing: Sequence[str] | None, layer: str | None) -> Self:
        id_column = table.id_name if table.id_name in table.columns else None
        return cls(
            table.features,
            table.label_name,
            id_column,
            table.has_header,
            len(table.columns),
            scale,
            missing,
            table.transposed,
            layer,
            {name: bool(column.dtype == float) for name, column in table.batches.items()},
        )

    def to_metadata(self) -> dict[str, Any]:
        return {"table": asdict(self)}

    @classmethod
    def from_metadata(cls, metadata: Any, path: Path) -> Self:
        try:
            return cls(**metadata["table"])
        except (KeyError, TypeError) as error:
            raise ValueError(
                f"{path} does not come from `lpp-gplvm fit`, so its columns are unknown; "
                "use it from Python, with lpp_gplvm.load"
            ) from error

    def read(self, options: Namespace) -> Table:
        """Read a later table. It needs the features and batches, but no label or ID."""
        transpose = self.transpose if options.transpose is None else options.transpose
        table = read_as_asked(
            options,
            header=(self.has_header and transpose == self.transpose) or None,
            missing=[*(self.missing or ()), *(options.missing or ())] or None,
            transpose=transpose,
            features=self.features,
            label=options.label or self.label,
            id_column=options.id or self.id_column,
            batch=list(self.batch),
            numeric_batches=list(self.batch.values()),
            layer=options.layer or self.layer,
            optional={self.label, self.id_column, self.layer}
            - {options.label, options.id, options.layer},
        )
        has_names = table.features[0][:7] != "column " if transpose else table.has_header
        if not has_names and len(table.columns) > self.column_count:
            raise ValueError(
                f"{options.table}: it has {len(table.columns)} columns and no names to match them "
                f"by, but the model was fitted on a table of {self.column_count}"
            )
        return table
