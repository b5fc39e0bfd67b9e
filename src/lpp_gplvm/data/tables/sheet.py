"""A file's named columns before they are given roles, and the limits on its size."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import clean

MAX_BYTES = 2_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 250_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it holds too many bytes; the limit is {MAX_BYTES:,}")


def check_shape(rows: int, columns: int, stored: int | None = None) -> None:
    """Refuse a table that is over a limit. Of a sparse matrix's cells, only `stored` ones count."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns if stored is None else stored, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise ValueError(f"it has {count:,} {what}, and the limit is {limit:,}")


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn a parser's many errors on damaged bytes into one that says the file is not `kind`."""
    try:
        yield
    except (PermissionError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"it is damaged, or not {kind} ({error})") from error


@dataclass(frozen=True)
class Options:
    """What the user said about the file, and the column names that they expect in it."""

    sheet: str | None
    header: bool | None
    header_rows: int | None
    decimal: str | None
    encoding: str
    expected_names: frozenset[str]
    not_features: frozenset[str]


@dataclass
class Sheet:
    """A file's columns of text or numbers. `row_numbers` are those that a spreadsheet shows."""

    header: list[str] | None
    columns: list[pa.ChunkedArray]
    row_numbers: NDArray[np.int_]
    decimal: str | None = "."
    notes: list[str] = field(default_factory=list)
    image_shape: tuple[int, int] | None = None
    # Positions of columns that the file itself keeps apart from its data, such as an index.
    annotations: frozenset[int] = frozenset()
    transposed: bool = False
    _text: dict[int, list[str]] = field(default_factory=dict, init=False)

    def is_unnamed(self, position: int) -> bool:
        """Whether the header skips this column. pandas writes "Unnamed: 0" for such a gap."""
        return self.header is not None and (
            not self.header[position] or self.header[position].startswith("Unnamed: ")
        )

    def name(self, position: int) -> str:
        """The column's name in the header, or else one from its position. It may be shared."""
        return (self.header and self.header[position]) or f"column {position + 1}"

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column: two called "x" become "x (1)" and "x (2)"."""
        names = [self.name(position) for position in range(len(self.columns))]
        totals, seen = Counter(names), Counter[str]()
        for position, name in enumerate(names):
            if totals[name] > 1:
                seen[name] += 1
                names[position] = f"{name} ({seen[name]})"
        return names

    def text(self, position: int) -> list[str]:
        """The column's cells as cleaned text."""
        if position not in self._text:
            self._text[position] = list(map(clean, self.columns[position].to_pylist()))
        return self._text[position]

    def without_rows(self, unwanted: NDArray[np.bool_]) -> Self:
        if not unwanted.any():
            return self
        kept = pa.array(~unwanted)
        columns = [column.filter(kept) for column in self.columns]
        return replace(self, columns=columns, row_numbers=self.row_numbers[~unwanted])
