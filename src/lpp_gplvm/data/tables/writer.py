"""CSV that a spreadsheet opens without running or garbling any of its text."""

import os
import re

import pandas as pd

from lpp_gplvm.data.tables.cells import FORMULA_START, PLAIN_NUMBER
from lpp_gplvm.files import atomic_path

_FORMULA = re.compile(rf"(?!{PLAIN_NUMBER}\Z)\s*{FORMULA_START}")


def _as_text(cell: object) -> object:
    """The cell, with a leading apostrophe if a spreadsheet would take it for a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(
    frame: pd.DataFrame, path: str | os.PathLike[str], float_format: str | None = None
) -> None:
    """Write the frame without its index, whole or not at all.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.
    """
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, frame.iloc[:, position].map(_as_text))
    text = safe.rename(columns=_as_text).to_csv(
        index=False, float_format=float_format, lineterminator="\n"
    )
    with atomic_path(path) as scratch:
        # Excel reads UTF-8 only after a byte-order mark.
        scratch.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))
