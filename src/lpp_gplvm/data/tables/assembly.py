"""From a sheet's columns to a table of features, IDs and labels."""

import numpy as np

from lpp_gplvm.data.tables.annotations import Roles, name_rows, read_batches, read_colors
from lpp_gplvm.data.tables.cells import clean, parse_columns
from lpp_gplvm.data.tables.checks import check_cells, check_totals
from lpp_gplvm.data.tables.codes import NO_OTHER_CODE, check_codes, code_values
from lpp_gplvm.data.tables.roles import ColumnFinder, choose_id, is_text, why_not_a_measurement
from lpp_gplvm.data.tables.scaling import Floats
from lpp_gplvm.data.tables.sheet import Sheet
from lpp_gplvm.data.tables.table import DROPPED, UNWANTED, Table


def _pick_features(
    sheet: Sheet, taken: set[int | None], wanted: list[int], codes: list[str]
) -> tuple[dict[int, Floats], dict[int, str]]:
    """The numbers of each feature, and the reason why each other column is none, by position.

    Columns that are `taken` have another role. If any are `wanted`, only those become features.
    """
    numbers: dict[int, Floats] = {}
    reasons: dict[int, str] = {}
    asked, coded = set(wanted), code_values(codes)
    free = [at for at in range(len(sheet.columns)) if at not in taken]
    columns = parse_columns([sheet.columns[at] for at in free], sheet.decimal, codes)
    for at, (parsed, words) in zip(free, columns, strict=True):
        if coded:
            parsed = np.where(np.isin(parsed, coded), np.nan, parsed)
        count = int(np.count_nonzero(~np.isnan(parsed)))
        if at in asked:
            reason = None
        elif not count and not len(words):
            reason = "empty"
        elif len(words) and (wanted or is_text(sheet, at, words, count)):
            # Text such as "2%" looks like a number to the user, so the reason shows an example.
            example = clean(sheet.columns[at][int(words[0])].as_py())[:20]
            reason = "text" if example[:1].isalpha() else f"text, such as {example!r}"
        else:
            reason = why_not_a_measurement(sheet, at, parsed) or (UNWANTED if wanted else None)
        if reason:
            reasons[at] = reason
        else:
            check_cells(sheet, at, parsed, words)
            numbers[at] = parsed
    if not numbers:
        why = ", ".join(f"{sheet.name(at)[:40]!r} is {reasons[at]}" for at in list(reasons)[:3])
        raise ValueError(f"it has no column of numbers to map{why and ': '}{why}")
    first_called: dict[str, int] = {}
    for at in () if wanted or sheet.transposed else numbers:
        if (twin := first_called.setdefault(sheet.name(at), at)) != at:
            raise ValueError(
                f"columns {twin + 1} and {at + 1} are both called {sheet.name(at)!r}; "
                "rename one, or drop it by its position"
            )
    return {at: numbers[at] for at in wanted or numbers}, reasons


def build_table(source: Sheet, sheet: Sheet, roles: Roles, codes: list[str]) -> Table:
    """Give the columns of `sheet` their roles. It is the file's `source`, or its transpose."""
    finder = ColumnFinder(sheet)
    label_at, id_at, batch_at = roles.find(finder)
    dropped = {at for name in roles.drop for at in finder.find_all(name, "drop option")}
    wanted = [finder.find(name, "features", by_position=False) for name in roles.features or ()]
    if set(wanted) & (taken := {label_at, id_at, *batch_at, *dropped}):
        raise ValueError("a feature cannot also be the label, the ID, a batch or dropped")
    color_at = roles.find_colors(finder)
    taken |= set(color_at) - set(wanted)
    numbers, reasons = _pick_features(sheet, taken, wanted, codes)
    reasons |= dict.fromkeys(dropped, DROPPED)

    names, by_column = sheet.names, np.array(list(numbers.values()))
    features = [names[at] for at in numbers]
    measured = ~np.isnan(by_column).all(axis=0)
    if not measured.any():
        raise ValueError("no row has a number in any feature column")
    values, mapped = by_column.T[measured], sheet.without_rows(~measured)
    check_totals(mapped, values)
    if NO_OTHER_CODE not in map(str.lower, codes) and not sheet.image_shape:
        check_codes(by_column, features)

    # A separator at the end of each row makes a column that the user never saw.
    unseen = {
        at for at in reasons if reasons[at] == "empty" and sheet.name(at) == f"column {at + 1}"
    }
    candidates = [at for at in reasons if reasons[at] not in ("empty", DROPPED, UNWANTED)]
    if id_at is None and (id_at := choose_id(mapped, candidates)) is not None:
        note = f"took {names[id_at]!r} for the ID ({reasons.pop(id_at)}, distinct in each row)"
        sheet.notes.append(note)
    ids, labels, row_names = name_rows(sheet, measured, id_at, label_at)

    rows, columns = np.flatnonzero(measured), np.array(list(numbers))
    whole_images = sheet.image_shape and len(numbers) == np.prod(sheet.image_shape)
    return Table(
        values=np.ascontiguousarray(values),
        features=features,
        ids=ids,
        id_name=next(iter(row_names)),
        labels=labels,
        label_name=None if label_at is None else names[label_at],
        batches=read_batches(mapped, batch_at, roles.numeric_batches),
        colors=read_colors(mapped, color_at, codes),
        set_aside={names[at]: reasons[at] for at in sorted(reasons) if at not in unseen},
        image_shape=sheet.image_shape if whole_images else None,
        columns=[name for at, name in enumerate(names) if at not in unseen],
        notes=sheet.notes,
        measured=measured,
        row_names=row_names,
        source=source,
        block=(columns, sheet.row_numbers[rows] - 1) if sheet.transposed else (rows, columns),
        transposed=sheet.transposed,
    )
