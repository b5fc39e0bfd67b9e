"""--counts, --metric, --batch and sparse input, from the file to the scores and the page."""

import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

import lpp_gplvm

AXES = ["map_1", "map_2"]


def agreement(places, labels):
    near = NearestNeighbors().fit(places).kneighbors(None, 10)[1]
    return np.mean(np.asarray(labels)[near] == np.asarray(labels)[:, None])


def score(measure):
    return pd.read_csv("map/scores.csv", index_col="measure")["value"][measure]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "manhattan"])
@pytest.mark.parametrize("counts", ["", "--counts"])
def test_scores_use_the_metric_and_units_that_were_asked_for(run, metric, counts):
    values = np.random.default_rng(0).gamma(2, 50, (60, 6)) * np.linspace(1, 4, 60)[:, None]
    np.save("t.npy", values)
    said = run(f"fit t.npy --out map --scale global --metric {metric} {counts} --max-iter 10")
    if counts:
        totals = values.sum(axis=1, keepdims=True)
        values = np.log1p(values / totals * np.median(totals))
    places = pd.read_csv("map/embedding.csv")[AXES]
    expected = trustworthiness(values, places, n_neighbors=10, metric=metric)
    assert score("trustworthiness") == pytest.approx(expected)
    assert f"with {metric} distances" in said
    model = lpp_gplvm.load("map/map.model")
    assert (model.metric, model.counts) == (metric, bool(counts))


def test_counts_must_be_counts(command):
    np.save("t.npy", np.random.default_rng(0).normal(size=(20, 3)))
    status, _, error = command("fit", "t.npy", "--out", "map", "--counts")
    assert status == 1 and "needs raw counts" in error


def test_batches_are_kept_out_of_the_map_and_remembered(command, run):
    generator, kind, lot = np.random.default_rng(0), np.arange(240) % 3, np.arange(240) // 120
    dose = generator.random(240).round(2)
    values = 3 * generator.normal(size=(3, 12))[kind] + generator.normal(size=(240, 12))
    values += np.c_[lot, dose] @ generator.normal(0, 2, (2, 12))
    frame = pd.DataFrame(values).add_prefix("x").assign(kind=kind, lot=lot + 7, dose=dose)
    frame.to_csv("t.csv", index=False)
    said = run("fit t.csv --out map --label kind --batch lot dose")
    assert "features: 12 " in said and "'lot', 2 categories" in said and "'dose', a number" in said
    fitted = pd.read_csv("map/embedding.csv")[AXES]
    assert agreement(fitted, lot) < 0.65 and agreement(fitted, kind) > 0.95
    assert score("trustworthiness") > 0.9

    later = frame[120:].assign(lot="8.0", x0=np.nan)
    later.to_csv("later.csv", index=False)
    run("impute map later.csv --out filled.csv")
    assert abs(np.mean(pd.read_csv("filled.csv")["x0"] - values[120:, 0])) < 0.3
    frame[:5].assign(dose=1).to_csv("whole.csv", index=False)
    assert "'dose', a number" in run("transform map whole.csv --out whole-placed.csv")
    for wrong, said in ((later.assign(lot=9), "'9'"), (later.drop(columns="lot"), "no column")):
        wrong.to_csv("wrong.csv", index=False)
        status, _, error = command("transform", "map", "wrong.csv", "--out", "placed.csv")
        assert status == 1 and said in error and "lot" in error


def test_a_wide_sparse_matrix_is_never_dense(run):
    generator, kind = np.random.default_rng(0), np.arange(2000) % 4
    # Each class draws half of its 100 reads from 50 genes of its own.
    own = 50 * kind[:, None] + generator.integers(50, size=(2000, 50))
    genes = np.c_[own, generator.integers(50_000, size=(2000, 50))].ravel()
    counts = sparse.csr_array((np.ones(len(genes)), (np.arange(2000).repeat(100), genes)))
    sparse.save_npz("m.npz", counts)
    tracemalloc.start()
    said = run("fit m.npz --out map --counts --metric cosine --max-iter 50")
    run("transform map m.npz --out placed.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * np.prod(counts.shape) / 2
    assert "scale: global" in said and "50 principal components" in said
    fitted = pd.read_csv("map/embedding.csv")[AXES]
    pd.testing.assert_frame_equal(pd.read_csv("placed.csv")[AXES], fitted)
    assert agreement(fitted, kind) > 0.95
    shown = json.loads(re.search(r'"features": (\[.*?\])', Path("map/map.html").read_text())[1])
    assert len(shown) == counts.shape[1] and "the 200 features that vary most" in said


def test_dense_and_sparse_files_serve_each_other_s_maps(command, run):
    values = np.random.default_rng(0).poisson(1, (40, 8))
    np.save("dense.npy", values)
    sparse.save_npz("sparse.npz", sparse.csr_array(values))
    for known, later in (("dense.npy", "sparse.npz"), ("sparse.npz", "dense.npy")):
        run(f"fit {known} --out map --overwrite --max-iter 10")
        status, _, error = command("transform", "map", later, "--out", "p.csv", "--overwrite")
        assert (status, error) == (0, "")
        pd.testing.assert_frame_equal(
            *(pd.read_csv(it)[AXES] for it in ("p.csv", "map/embedding.csv"))
        )
