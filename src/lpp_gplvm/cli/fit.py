"""`fit`: from a table to a model, a map, its scores, a figure and a page."""

from argparse import Namespace
from collections import defaultdict
from dataclasses import replace
from math import prod

import numpy as np
import pandas as pd

import lpp_gplvm
from lpp_gplvm.cli.output import places_frame, staged
from lpp_gplvm.cli.recipe import MODEL_NAME, Recipe, read_as_asked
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
        table = _read(options)
        print(*table.describe(), sep="\n")
        scaling = _scale(table, options.scale)

        # Slow to import, so a mistake in the table is reported first.
        from lpp_gplvm.evaluation.scores import score_map
        from lpp_gplvm.plots.maps import save_map_figure
        from lpp_gplvm.plots.page.writer import write_map_page

        model = lpp_gplvm.LPPGPLVM(
            options.dimensions,
            column_scales=scaling.scale,
            max_iter=options.max_iter or "auto",
            random_state=options.seed,
        ).fit(pd.DataFrame(table.values, columns=table.features, copy=False))
        recipe = Recipe.of(table, scaling.mode, options.missing)
        model.save(model_path, metadata=recipe.to_metadata())
        write_csv(places_frame(table, model.embedding_), embedding_path)

        scores = score_map(scaling.apply(table.values), model.embedding_, table.classes)
        write_csv(pd.DataFrame(scores).drop(columns="k"), scores_path)
        print(*_score_lines({score.measure: score.value for score in scores}), sep="\n")

        title = options.table.stem
        save_map_figure(
            figure_paths,
            model.embedding_,
            table.labels,
            title=title,
            label_name=table.label_name,
            uncertainty=model.uncertainty,
        )
        embeds = write_map_page(
            page_path,
            model,
            title=title,
            values=table.values,
            features=table.features,
            ids=table.ids,
            labels=table.labels,
            image_shape=table.image_shape,
        )
    print(f"wrote {options.out}: {', '.join(OUTPUTS)}")
    print(f"before you share map.html: {embeds} {MODEL_NAME} holds the training rows too.")


def _score_lines(scores: dict[str, float]) -> list[str]:
    """The scores under their names in scores.csv, a line for each question that they answer."""
    lines = defaultdict(list)
    for measure, value in scores.items():
        if measure == "recall" and "recall_10" in scores:
            continue
        about = _SCORE_KINDS.get(measure.partition("_")[0], "ranks")
        lines[about].append(f"{measure} {value:{',.0f' if measure == 'errors' else '.3f'}}")
    return [f"scores, {about}: {', '.join(parts)}" for about, parts in lines.items()]


def _scale(table: Table, asked: str | None) -> ColumnScaling:
    components = [] if asked or table.image_shape else table.components
    scaling = ColumnScaling.fit(table.values, asked or table.default_scale, components)
    if components:
        names = abridge([table.features[at] for at in components], 3)
        print(f"note: {names} are principal components, and keep their common scale")
    print(f"scale: {scaling.mode} ({_SCALES[scaling.mode]})")
    return scaling


def _read(options: Namespace) -> Table:
    table = read_as_asked(
        options,
        label=options.label,
        id_column=options.id,
        drop=options.drop or (),
        features=options.features,
        missing=options.missing,
        transpose=bool(options.transpose),
    )
    empty = [table.features[at] for at in np.flatnonzero(np.isnan(table.values).all(axis=0))]
    if empty:
        raise ValueError(f"{options.table}: no row has a value for {abridge(empty)}")
    if options.image_shape and prod(options.image_shape) != len(table.features):
        raise ValueError(
            f"--image-shape needs {prod(options.image_shape):,} features, "
            f"but {options.table} has {len(table.features):,}"
        )
    return replace(table, image_shape=options.image_shape or table.image_shape)
