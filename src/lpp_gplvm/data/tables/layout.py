"""Where the table starts in a file that people have edited, and whether it has a header."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from lpp_gplvm.data.tables.cells import clean, find_decimal_mark, is_number, is_word
from lpp_gplvm.data.tables.sheet import Options

SAMPLE_ROWS = 100
# Cells further to the right would not change the verdict, and would slow down wide tables.
SAMPLE_COLUMNS = 200

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    """The header's names, if any, and the index of the first row of data."""

    header: list[str] | None
    body_start: int
    notes: list[str]

    def decimal_mark(
        self, rows: Sequence[Sequence[Any]], options: Options, comma_is_likely: bool
    ) -> str | None:
        cells = self._feature_cells(rows, options)
        return options.decimal or find_decimal_mark(cells, comma_is_likely)

    def _feature_cells(self, rows: Sequence[Sequence[Any]], options: Options) -> Iterator[str]:
        """A sample of the body's text, without the columns that the user gave another role."""
        names = dict(enumerate(clean(name).casefold() for name in self.header or ()))
        kept = [
            options.not_features.isdisjoint({names.get(at), str(at + 1)})
            for at in range(SAMPLE_COLUMNS)
        ]
        for row in rows[self.body_start : self.body_start + SAMPLE_ROWS]:
            yield from (cell.strip() for cell in compress(row, kept) if isinstance(cell, str))


def find_layout(rows: Rows, width: int, options: Options, comment: Sequence[str] = ()) -> Layout:
    """Split the file's first rows, given as cleaned text, into title, header and body.

    `comment` holds the names in a comment above them, where numpy.savetxt puts its header.
    """
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise ValueError("it is empty")
    widest = min(max(filled), width)
    start = next(
        (
            index
            for index, row in enumerate(rows)
            if filled[index] and width - 1 <= len(row) <= width + 1 and not _is_title(row, widest)
        ),
        next(index for index, count in enumerate(filled) if count),
    )
    below = [row for row in rows[start + 1 :] if any(row)]
    verdict = _is_header(rows[start], below, options.expected_names)
    has_header = bool(options.header_rows) or options.header
    if has_header is None and isinstance(verdict, str):
        raise ValueError(
            f"row {start + 1} could be a header or data, since {verdict}; "
            "set the header option to say which"
        )
    commented = bool(comment) and not verdict and has_header is not False
    has_header = not commented and (verdict if has_header is None else has_header) is True
    while not has_header and start and _is_sparse_data(rows[start - 1], rows[start]):
        start -= 1
    notes = [f"skipped what stands above row {start + 1}"] if any(filled[:start]) else []
    if commented:
        return Layout(list(comment), start, notes)
    if not has_header:
        return Layout(None, start, [*notes, "no header: columns go by their position"])
    if (
        not options.header_rows
        and below
        and _is_axis(below[0], below[1:], by_spacing=5, by_order=12)
    ):
        raise ValueError(
            f"row {rows.index(below[0], start + 1) + 1} could be more of the header or data, since "
            "its numbers run in order; set the header-rows option to the header's number of rows"
        )

    header = rows[start]
    if len(header) == width - 1 and not any(row[-1] for row in below if len(row) == width):
        header = [*header, ""]
    elif header[width:] == [""]:
        header = header[:width]
    if len(header) not in (width - 1, width):
        raise ValueError(f"the header has {len(header)} cells, but the rows below have {width}")
    return Layout(header, start + (options.header_rows or 1), notes)


def _is_title(row: list[str], widest: int) -> bool:
    """Whether the row is a title, or a line such as "Exported by,Kim" padded to full width."""
    cells = [cell for cell in row if cell]
    is_key_and_value = len(cells) == 2 < widest <= len(row) and bool(row[0])
    return is_word(cells[0]) and (len(cells) <= widest / 2 or is_key_and_value)


def _is_sparse_data(row: list[str], below: list[str]) -> bool:
    """Whether what looked like a title is a row of data with most of its cells empty."""
    if len(row) != len(below) or not any(map(is_number, row)) or row[0].endswith(":"):
        return False
    return all(is_word(lower) for cell, lower in zip(row, below, strict=True) if is_word(cell))


def _is_header(row: list[str], below: Rows, expected: frozenset[str]) -> bool | str:
    """True if the row names the columns, False if it is data, or the reason if that is in doubt."""
    if not expected.isdisjoint(cell.casefold() for cell in row if is_word(cell)):
        return True
    columns = zip(
        *(other[:SAMPLE_COLUMNS] for other in below if len(other) >= len(row)), strict=False
    )
    cells = [
        cell
        for cell, column in zip(row, columns, strict=False)
        if sum(map(is_number, column)) > sum(map(is_word, column))
    ]
    if not cells:
        return not any(map(is_number, row))
    words, numbers = list(filter(is_word, cells)), list(filter(is_number, cells))
    if words:
        return len(words) >= len(numbers) or f"it has {words[0]!r} among numbers"
    # pandas writes 0, 1, 2, … as the header of columns that have no names.
    if len(numbers) >= 3 and numbers == list(map(str, range(len(numbers)))):
        return True
    return _is_axis(row, below) and "its numbers run in order"


def _is_axis(row: list[str], below: Rows, by_spacing: int = 3, by_order: int = 3) -> bool:
    """Whether the row's numbers run one way, as wavelengths do, while those below do not.

    Three numbers suffice if they are far from the values below. Otherwise it takes `by_spacing`
    evenly spaced ones, or `by_order` at any spacing.
    """
    places = [at for at, cell in enumerate(row[:SAMPLE_COLUMNS]) if is_number(cell)]

    def numbers(cells: list[str]) -> list[float]:
        with suppress(ValueError, IndexError):
            return [float(cells[at].replace(",", ".")) for at in places]
        return []

    # The next two rows may be axes too, in other units.
    others = [found for cells in below[2 * (len(below) > 6) :] if (found := numbers(cells))]
    if len(numbers(row)) < 3:
        return False
    table = np.clip([numbers(row), *others], -1e300, 1e300)
    steps = np.diff(table)
    one_way = np.asarray((steps > 0).all(axis=1) | (steps < 0).all(axis=1))
    even = one_way & np.isclose(steps, steps[:, :1], atol=0).all(axis=1)
    if even[0] and len(places) >= by_spacing:
        return bool(even.mean() <= 0.5)
    if not one_way[0] or len(others) < 5:
        return False
    is_far = np.abs(table[0] - table[1]) > 10 * np.ptp(table[1:], axis=0)
    return bool(is_far.mean() > 0.8 or (one_way.sum() == 1 and len(places) >= by_order))
