"""`fit`: from a table to a model, a map, its scores, a figure and a page."""

from argparse import Namespace
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import prod
from typing import Any

import numpy as np
import pandas as pd

import lpp_gplvm
from lpp_gplvm.cli.output import places_frame, staged
from lpp_gplvm.cli.recipe import MODEL_NAME, Recipe, covariates, named_rows, read_as_asked
from lpp_gplvm.data.annotation import Annotation
from lpp_gplvm.data.counts import log_normalised
from lpp_gplvm.data.tables.codes import NO_OTHER_CODE
from lpp_gplvm.data.tables.reader import Table
from lpp_gplvm.data.tables.roles import abridge
from lpp_gplvm.data.tables.scaling import ColumnScaling
from lpp_gplvm.data.tables.writer import write_csv

OUTPUTS = (MODEL_NAME, "embedding.csv", "scores.csv", "map.png", "map.pdf", "map.html")
_SCORE_KINDS = {
    "recall": "neighbours kept",
    **dict.fromkeys(("global", "widest"), "layout"),
    **dict.fromkeys(("errors", "accuracy"), "classes"),
}
_SCALES = {"columns": "each standardised", "global": "one for all columns"}


def fit(options: Namespace) -> None:
    with staged([options.out / name for name in OUTPUTS], options.overwrite) as scratch:
        model_path, embedding_path, scores_path, *figure_paths, page_path = scratch
        if options.counts:  # A count far above its column's others is no code.
            options.missing = [*(options.missing or ()), NO_OTHER_CODE]
        table, timing = _read(options)
        print(*table.describe(), sep="\n")
        values = _in_model_units(table, options.counts)
        scaling = _scale(table, values, options.scale or ("global" if options.counts else None))

        # Slow to import, so a mistake in the table is reported first.
        from lpp_gplvm.evaluation.scores import score_map
        from lpp_gplvm.plots.maps import save_map_figure
        from lpp_gplvm.plots.page.writer import build_page

        model = lpp_gplvm.LPPGPLVM(
            options.dimensions,
            metric=options.metric,
            counts=options.counts,
            column_scales=scaling.scale,
            max_iter=options.max_iter or "auto",
            random_state=options.seed,
        ).fit(named_rows(table, table.features), covariates=covariates(table), **timing)
        recipe = Recipe.of(table, scaling.mode, options.missing, options.layer)
        model.save(model_path, metadata=recipe.to_metadata())
        write_csv(places_frame(table, model.embedding_), embedding_path)

        rows, metric = _scored_rows(model, table, scaling)
        scores = score_map(rows, model.embedding_, table.classes, metric=metric)
        write_csv(pd.DataFrame(scores).drop(columns="k"), scores_path)
        print(*_score_lines({score.measure: score.value for score in scores}), sep="\n")

        title = options.table.resolve().name if options.table.is_dir() else options.table.stem
        annotations = _annotations(table)
        first = annotations[0] if annotations else None
        save_map_figure(
            figure_paths, model.embedding_, first, title=title, uncertainty=model.uncertainty
        )
        page = build_page(
            model,
            title=title,
            # Logs of counts need no more digits, so more of them fit in the page.
            values=values.astype(np.float32) if options.counts else values,
            features=table.features,
            ids=table.ids,
            id_name=table.id_name,
            annotations=annotations,
            image_shape=table.image_shape,
            has_effects=bool(table.batches),
            units="in log units" if options.counts else "",
        )
        page.save(page_path)
    print(f"wrote {options.out}: {', '.join(OUTPUTS)}")
    print(f"before you share map.html: {page.contents} {MODEL_NAME} holds the training rows too.")


def _annotations(table: Table) -> list[Annotation]:
    """The label, and then the columns named by --color."""
    label = {} if table.label_annotation is None else {table.label_name: table.label_annotation}
    colors = {name: Annotation.of(name, cells) for name, cells in table.colors.items()}
    return list((label | colors).values())


def _in_model_units(table: Table, counts: bool) -> Any:
    """The values as the model decodes them."""
    stored = table.values.data if table.is_sparse else table.values
    are_whole = bool((np.rint(stored) == stored).all())
    if not counts:
        if table.is_sparse and are_whole and (stored >= 0).all() and (stored > 1).any():
            print("note: the values look like raw counts; --counts would even out the rows' totals")
        return table.values
    values = log_normalised(table.values)
    print("counts: each row scaled to the median total, then log(1 + x)")
    if not are_whole:
        print("warning: the values are not whole numbers; if they are logs, leave out --counts")
    return values


def _scored_rows(model: Any, table: Table, scaling: ColumnScaling) -> tuple[Any, str]:
    """The rows that the map was asked to follow, and the metric to compare them by."""
    is_reduced = model.preparation_.reduction is not None
    values = table.values.toarray() if table.is_sparse and not is_reduced else table.values
    rows = model.preparation_.forward(values, covariates(table))
    steps = {
        "in log units": model.counts,
        f"on {rows.shape[1]} principal components": is_reduced,
        "without the batch effects": table.batches,
    }
    done = "".join(f", {step}" for step, is_done in steps.items() if is_done)
    print(f"scores compare the map with {model.metric} distances between the scaled rows{done}")
    if is_reduced:
        # Angles are measured from the data's own zero, which centred components have lost.
        return model.atlas_.searched(model.scaling_.varying(rows)), "euclidean"
    return rows / scaling.scale, model.metric


def _score_lines(scores: dict[str, float]) -> list[str]:
    """The scores under their names in scores.csv, a line for each question that they answer."""
    lines = defaultdict(list)
    for measure, value in scores.items():
        if measure == "recall" and "recall_10" in scores:
            continue
        about = _SCORE_KINDS.get(measure.partition("_")[0], "ranks")
        lines[about].append(f"{measure} {value:{',.0f' if measure == 'errors' else '.3f'}}")
    return [f"scores, {about}: {', '.join(parts)}" for about, parts in lines.items()]


def _scale(table: Table, values: Any, asked: str | None) -> ColumnScaling:
    components = [] if asked or table.image_shape else table.components
    scaling = ColumnScaling.fit(values, asked or table.default_scale, components)
    if components:
        names = abridge([table.features[at] for at in components], 3)
        print(f"note: {names} are principal components, and keep their common scale")
    print(f"scale: {scaling.mode} ({_SCALES[scaling.mode]})")
    return scaling


def _times(name: str, column: Any) -> Any:
    for parse in (pd.to_numeric, partial(pd.to_datetime, format="ISO8601", utc=True)):
        with suppress(ValueError):
            times = parse(pd.Series(column))
            return times if times.dtype.kind != "M" else (times - times.min()).to_numpy()
    raise ValueError(f"--time {name!r} must hold numbers, or dates such as 2024-12-31 23:59")


def _read(options: Namespace) -> tuple[Table, dict[str, Any]]:
    """The table, and the arguments that give the model its times."""
    if options.sequence and not options.time:
        raise ValueError("--sequence needs --time")
    asked = {"times": options.time, "sequences": options.sequence}
    asked = {argument: name for argument, name in asked.items() if name}
    table = read_as_asked(
        options,
        label=options.label,
        id_column=options.id,
        batch=[*asked.values(), *(options.batch or ())],  # All describe rows, and are no features.
        colors=options.color or (),
        layer=options.layer,
        drop=options.drop or (),
        features=options.features,
        missing=options.missing,
        transpose=bool(options.transpose),
    )
    described = list(table.batches.items())
    timing = {argument: column for argument, (_, column) in zip(asked, described, strict=False)}
    table = replace(table, batches=dict(described[len(asked) :]))
    if timing:
        timing["times"] = _times(options.time, timing["times"])
        print(f"time: {described[0][0]!r}")
    if not table.is_sparse and (empty := np.isnan(table.values).all(axis=0)).any():
        names = [table.features[at] for at in np.flatnonzero(empty)]
        raise ValueError(f"{options.table}: no row has a value for {abridge(names)}")
    for name, column in table.batches.items():
        if column.dtype != float and len(set(column)) > len(column) / 2:
            raise ValueError(
                f"{options.table}: the batch {name!r} has {len(set(column)):,} categories in "
                f"{len(column):,} rows, too many to learn; only fractions make a column a number"
            )
    if options.image_shape and prod(options.image_shape) != len(table.features):
        raise ValueError(
            f"--image-shape needs {prod(options.image_shape):,} features, "
            f"but {options.table} has {len(table.features):,}"
        )
    return replace(table, image_shape=options.image_shape or table.image_shape), timing
