"""From a matrix and its annotations to a table. Sparse values stay sparse."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from lpp_gplvm.data.tables.annotations import Roles, name_rows, read_batches, read_colors
from lpp_gplvm.data.tables.binary import as_strings
from lpp_gplvm.data.tables.cells import clean
from lpp_gplvm.data.tables.checks import LARGEST_VALUE
from lpp_gplvm.data.tables.codes import code_values
from lpp_gplvm.data.tables.matrix_formats import Matrix
from lpp_gplvm.data.tables.roles import ColumnFinder, abridge
from lpp_gplvm.data.tables.sheet import Sheet, check_shape, parsing
from lpp_gplvm.data.tables.table import DROPPED, UNWANTED, Table


def matrix_table(matrix: Matrix, roles: Roles, codes: Sequence[str], transpose: bool) -> Table:
    """Give the annotations their roles, and choose the features among the matrix's columns."""
    is_named, notes = matrix.features is not None, list(matrix.notes)
    if transpose and is_named:
        notes.append("not transposed, because this format says which are the cells")
    values = _checked(matrix.values.T if transpose and not is_named else matrix.values)
    height, width = values.shape
    names = _distinct_names(matrix.features or [f"column {at + 1}" for at in range(width)])
    lists = {name: cells for name, cells in matrix.annotations.items() if len(cells) == height}
    if is_named and (len(matrix.features or ()) != width or len(lists) < len(matrix.annotations)):
        cells = len(next(iter(matrix.annotations.values())))
        raise ValueError(
            f"its matrix has {height:,} cells and {width:,} genes, "
            f"but it names {cells:,} and {len(matrix.features or ()):,}"
        )
    sheet = Sheet(
        list(map(clean, lists)) or None,
        list(map(_column, lists.values())),
        1 + np.arange(height),
        notes=notes,
    )
    finder = ColumnFinder(sheet)
    label_at, id_at, batch_at = roles.find(finder)
    color_at = roles.find_colors(finder)
    id_at = 0 if id_at is None and is_named else id_at
    drop = [name for name in roles.drop if name not in finder]
    kept, reasons = _pick_features(names, roles.features, drop, matrix.other_than_genes())
    features = [names[at] for at in kept]
    values = values if kept == list(range(width)) else values[:, kept]
    measured = _mark_gaps(values, codes, features)
    ids, labels, row_names = name_rows(sheet, measured, id_at, label_at)
    used, mapped = {label_at, id_at, *batch_at, *color_at}, sheet.without_rows(~measured)
    unused = [name for at, name in enumerate(sheet.names) if at not in used]
    return Table(
        values=values if measured.all() else values[measured],
        features=features,
        ids=ids,
        id_name=next(iter(row_names)),
        labels=labels,
        label_name=None if label_at is None else sheet.names[label_at],
        batches=read_batches(mapped, batch_at, roles.numeric_batches),
        colors=read_colors(mapped, color_at, codes),
        set_aside=dict.fromkeys(unused, "annotations") | reasons,
        image_shape=None,
        columns=[*sheet.names, *names],
        notes=notes,
        measured=measured,
        row_names=row_names,
        source=sheet,
        block=None,
        transposed=transpose and not is_named,
    )


def _checked(values: Any) -> Any:
    """The matrix in double precision. A sparse one becomes CSR, with each cell stored once."""
    if values.ndim != 2 or values.dtype.kind not in "biuf" or 0 in values.shape:
        raise ValueError(
            f"its matrix is {values.dtype} of shape {values.shape}, "
            "but it takes real numbers, as rows × columns"
        )
    check_shape(values.shape[0], values.shape[1], values.size)
    if not sparse.issparse(values):
        return np.ascontiguousarray(values, dtype=np.float64)
    with parsing("a sparse matrix"):
        # SciPy's compiled loops do not check indices, so a damaged file could crash them.
        if hasattr(values, "check_format"):
            values.check_format()
        values = sparse.csr_array(values, dtype=np.float64)
    values.sum_duplicates()
    return values


def _column(cells: Any) -> pa.ChunkedArray:
    """An annotation as a column of text. Each distinct value is converted only once."""
    codes, distinct = pd.factorize(np.asarray(cells))
    return as_strings(np.asarray(distinct)).take(pa.array(codes, mask=codes < 0))


def _distinct_names(names: Sequence[str]) -> list[str]:
    """Add -1, -2, … to repeated names as scanpy does, so that its files match their sources."""
    distinct = list(map(clean, names))
    taken, seen = set(distinct), Counter[str]()
    for at, name in enumerate(distinct):
        while seen[name] and (numbered := f"{name}-{seen[name]}") in taken:
            seen[name] += 1
        if seen[name]:
            distinct[at] = numbered
            taken.add(numbered)
        seen[name] += 1
    return distinct


def _pick_features(
    names: list[str], wanted: Sequence[str] | None, drop: Sequence[str], others: dict[int, str]
) -> tuple[list[int], dict[str, str]]:
    """The features' positions, and why each other column is no feature."""
    position = {name: at for at, name in enumerate(names)}
    for asked, role in ((wanted or (), "features"), (drop, "drop option")):
        if absent := [name for name in asked if name not in position]:
            raise ValueError(
                f"it lacks {len(absent):,} of the {len(asked):,} names for the {role}, "
                f"{abridge(absent, 3)}; it has {abridge(names, 3)}"
            )
    if set(wanted or ()) & set(drop):
        raise ValueError("a feature cannot also be dropped")
    if wanted:
        reasons = dict.fromkeys(sorted(position.keys() - set(wanted)), UNWANTED)
    else:
        reasons = {names[at]: kind for at, kind in others.items()}
    reasons |= dict.fromkeys(drop, DROPPED)
    kept = [position[name] for name in dict.fromkeys(wanted or names) if name not in reasons]
    if not kept:
        raise ValueError("it has no column of numbers to map")
    return kept, reasons


def _mark_gaps(values: Any, codes: Sequence[str], features: list[str]) -> Any:
    """Replace the codes by NaN in place, refuse bad values, and mark the measured rows."""
    is_sparse, coded = sparse.issparse(values), code_values(codes)
    stored = values.data if is_sparse else values.reshape(-1)
    stored[np.isin(stored, coded)] = np.nan
    if is_sparse and 0 in coded:
        raise ValueError("a sparse matrix cannot have gaps, so 0 cannot stand for one")
    if (faults := (np.abs(stored) > LARGEST_VALUE) | (is_sparse & np.isnan(stored))).any():
        at = int(faults.argmax())
        row, column = divmod(at, values.shape[1])
        if is_sparse:
            row, column = np.searchsorted(values.indptr, at, "right") - 1, values.indices[at]
        problem = "infinite or too large"
        if np.isnan(stored[at]):
            problem = "missing, but a sparse matrix cannot have gaps"
        raise ValueError(f"row {row + 1}, column {features[column]!r}: the value is {problem}")
    measured = np.ones(values.shape[0], bool) if is_sparse else ~np.isnan(values).all(axis=1)
    if not measured.any():
        raise ValueError("no row has a number in any feature column")
    return measured
