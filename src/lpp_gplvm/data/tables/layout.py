"""Where the table starts in a file that people have edited, and whether it has a header."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lpp_gplvm.data.tables.cells import clean, find_decimal_mark, is_number, is_word
from lpp_gplvm.data.tables.sheet import Options

SAMPLE_ROWS = 100
# Cells further right add nothing to the verdict, and wide tables would pay for each.
SAMPLE_COLUMNS = 200

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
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


def find_layout(rows: Rows, width: int, options: Options) -> Layout:
    """Split the file's first rows, given as cleaned text, into title, header and body."""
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
    has_header = options.header
    if has_header is None:
        below = [row for row in rows[start + 1 :] if any(row)]
        has_header = _is_header(rows[start], below, start + 1, options.expected_names)
    while not has_header and start and _is_sparse_data(rows[start - 1], rows[start]):
        start -= 1
    notes = [f"skipped what stands above row {start + 1}"] if any(filled[:start]) else []
    if not has_header:
        return Layout(None, start, [*notes, "no header: columns go by their position"])

    header = rows[start]
    if len(header) == width - 1:
        # Either each row ends in a separator, or R left out the name of its row names.
        ends_in_value = any(row[-1] for row in rows[start + 1 :] if len(row) == width)
        header = ["", *header] if ends_in_value else [*header, ""]
    elif header[width:] == [""]:
        header = header[:width]
    if len(header) != width:
        raise ValueError(f"the header has {len(header)} cells, but the rows below have {width}")
    # numpy.savetxt writes its header as a comment.
    return Layout([header[0].removeprefix("# "), *header[1:]], start + 1, notes)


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


def _is_header(row: list[str], below: Rows, row_number: int, expected: frozenset[str]) -> bool:
    if not expected.isdisjoint(cell.casefold() for cell in row if is_word(cell)):
        return True
    columns = zip(
        *(other[:SAMPLE_COLUMNS] for other in below if len(other) >= len(row)), strict=False
    )
    numeric = [
        position
        for position, column in enumerate(columns)
        if position < len(row) and sum(map(is_number, column)) > sum(map(is_word, column))
    ]
    if not numeric:
        return not any(map(is_number, row))
    words = [row[position] for position in numeric if is_word(row[position])]
    numbered = [position for position in numeric if is_number(row[position])]
    if words and len(words) >= len(numbered):
        return True
    # pandas numbers columns that have no names.
    if len(numbered) >= 3 and [row[at] for at in numbered] == list(map(str, range(len(numbered)))):
        return True
    if words or (len(numbered) >= 3 and _runs_like_an_axis(row, below, numbered)):
        doubt = f"it has {words[0]!r} among numbers" if words else "its numbers run in order"
        raise ValueError(
            f"row {row_number} could be a header or data, since {doubt}; "
            "set the header option to say which"
        )
    return False


def _runs_like_an_axis(row: list[str], below: Rows, positions: list[int]) -> bool:
    """Whether the row runs one way, as wavelengths, years and doses do, unlike the rows below."""

    def steps(cells: list[str]) -> NDArray[np.float64]:
        try:
            return np.diff([float(cells[position].replace(",", ".")) for position in positions])
        except (ValueError, IndexError):
            return np.zeros(len(positions) - 1)

    all_steps = np.array([steps(cells) for cells in (row, *below)])
    one_way = np.asarray((all_steps > 0).all(axis=1) | (all_steps < 0).all(axis=1))
    even = one_way & np.isclose(all_steps, all_steps[:, :1]).all(axis=1)
    alone = one_way[0] and one_way.sum() == 1 and len(below) >= 5
    return bool(alone or (even[0] and even.mean() <= 0.5))
