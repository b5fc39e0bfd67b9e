"""Time start-up, reading and whole commands, each beside its nearest peer.

    python benchmarks/interfaces.py [startup] [reading] [commands]

Prints a Markdown table of the best of several runs, at a usual size and at ten times that.
The peers need the `peers` extra and Plotly.
"""

import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from lpp_gplvm.data.tables.reader import read_table

OURS = [sys.executable, "-m", "lpp_gplvm.cli"]
# The script that a user of UMAP would write to get the same files.
UMAP_FIT = """
import sys, joblib, pandas, umap, plotly.express, matplotlib.figure
from sklearn.preprocessing import StandardScaler
from sklearn.pipeline import make_pipeline
table = pandas.read_csv(sys.argv[1])
model = make_pipeline(StandardScaler(), umap.UMAP())
x, y = model.fit_transform(table.drop(columns=["name", "kind"])).T
joblib.dump(model, "umap.joblib")
table[["name", "kind"]].assign(x=x, y=y).to_csv("umap.csv")
figure = matplotlib.figure.Figure()
figure.subplots().scatter(x, y, c=table["kind"])
figure.savefig("umap.png", dpi=300)
plotly.express.scatter(x=x, y=y, color=table["kind"], hover_name=table["name"]).write_html("u.html")
"""
UMAP_TRANSFORM = """
import sys, joblib, pandas
table = pandas.read_csv(sys.argv[1]).drop(columns=["name", "kind"])
pandas.DataFrame(joblib.load("umap.joblib").transform(table)).to_csv("umap.csv")
"""
KNN_IMPUTE = """
import sys, pandas
from sklearn.impute import KNNImputer
known, gappy = (pandas.read_csv(name).drop(columns=["name", "kind"]) for name in sys.argv[1:])
pandas.DataFrame(KNNImputer().fit(known).transform(gappy)).to_csv("knn.csv")
"""


def report(task, ours, peer_name, peer, repeat=3):
    seconds = [min(timeit.repeat(call, number=1, repeat=repeat)) for call in (ours, peer)]
    print(f"| {task} | {seconds[0]:.3g} | {peer_name} | {seconds[1]:.3g} |", flush=True)


def process(folder, *arguments):
    return partial(subprocess.run, arguments, cwd=folder, check=True, capture_output=True)


def python(folder, code, *arguments):
    return process(folder, sys.executable, "-c", code, *arguments)


def blobs(rows, columns):
    values, classes = make_blobs(rows, columns, centers=8, cluster_std=5, random_state=0)
    frame = pd.DataFrame(values.round(4)).add_prefix("x")
    return frame.join(pd.DataFrame({"name": [f"s{row}" for row in range(rows)], "kind": classes}))


def startup(folder):
    snakemake = process(folder, sys.executable, "-m", "snakemake", "--help")
    report("`--help`", process(folder, *OURS, "--help"), "`snakemake --help`", snakemake)
    ours = python(folder, "from lpp_gplvm import LPPGPLVM")
    for peer in ("openTSNE", "umap"):
        report("import the model", ours, f"`import {peer}`", python(folder, f"import {peer}"))


def reading(folder):
    german = {"sep": ";", "decimal": ","}
    for kind, name, shapes, write, read in (
        ("CSV", "t.csv", [(10_000, 50), (100_000, 50), (1000, 10_000)], "to_csv", pd.read_csv),
        ("CSV, decimal commas", "g.csv", [(10_000, 50), (100_000, 50)], "to_csv", pd.read_csv),
        ("CSV, gzipped", "t.csv.gz", [(10_000, 50), (100_000, 50)], "to_csv", pd.read_csv),
        ("Excel", "t.xlsx", [(1000, 50), (10_000, 50)], "to_excel", pd.read_excel),
        ("Parquet", "t.parquet", [(10_000, 50), (100_000, 50)], "to_parquet", pd.read_parquet),
    ):
        path, dialect = folder / name, german if name == "g.csv" else {}
        for rows, columns in shapes:
            getattr(blobs(rows, columns), write)(path, index=False, **dialect)
            report(
                f"read {kind}, {rows:,} × {columns:,}",
                partial(read_table, path, label="kind"),
                f"`pandas.{read.__name__}`",
                partial(read, path, **dialect),
            )
    path = folder / "t.csv"
    for rows in (10_000, 100_000):
        blobs(rows, 50).replace(np.arange(-9, 9, 0.01).round(2), -999).to_csv(path, index=False)
        report(
            f"read CSV with a missing-value code, {rows:,} × 50",
            partial(read_table, path, label="kind", missing=[-999]),
            "`pandas.read_csv`",
            partial(pd.read_csv, path, na_values=[-999]),
        )
    for samples in (100, 1000):
        blobs(samples, 20_000).drop(columns="kind").set_index("name").T.to_csv(path)
        report(
            f"read 20,000 genes by {samples:,} samples",
            partial(read_table, path, transpose=True),
            "`pandas.read_csv`",
            lambda: pd.read_csv(path, index_col=0).T,
        )


def commands(folder):
    def ours(*arguments):
        return process(folder, *OURS, *arguments, "--overwrite")

    for rows in (1000, 10_000):
        frame = blobs(2 * rows, 20)
        frame[:rows].to_csv(folder / "old.csv", index=False)
        frame[rows:].to_csv(folder / "new.csv", index=False)
        gaps = (np.random.default_rng(0).random(frame.shape) < 0.1) & (np.arange(22) < 20)
        frame.mask(gaps)[rows:].to_csv(folder / "gaps.csv", index=False)
        for name, arguments, peer_name, peer in (
            ("fit", "old.csv --label kind --out map", "UMAP", (UMAP_FIT, "old.csv")),
            ("transform", "map new.csv --out a.csv", "UMAP", (UMAP_TRANSFORM, "new.csv")),
            (
                "impute",
                "map gaps.csv --out b.csv",
                "KNNImputer",
                (KNN_IMPUTE, "old.csv", "gaps.csv"),
            ),
        ):
            task = f"`{name}`, {rows:,} × 20"
            call = ours(name, *arguments.split())
            report(task, call, f"a script with {peer_name}", python(folder, *peer), repeat=2)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (startup, reading, commands)}
    print("| Task | Seconds | Peer | Its seconds |\n|---|--:|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or sections:
            sections[name](Path(scratch))
