"""10x folders, sparse .npz files and batch columns: all that needs no anndata."""

import gzip
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from lpp_gplvm.data.tables.reader import read_table
from lpp_gplvm.data.tables.scaling import ColumnScaling

COUNTS = np.random.default_rng(0).poisson(0.7, (12, 5))
GENES = ["CD3E", "NA", "TBCE", "TBCE", "CD3"]


def write_tenx(folder, prefix="", packed=".gz", genes="features", barcodes=12):
    kinds = ["Gene Expression"] * 4 + ["Antibody Capture"]
    listed = pd.DataFrame({"id": [f"ENSG{at}" for at in range(5)], "name": GENES, "kind": kinds})
    tsv = {"sep": "\t", "header": False, "index": False}
    listed = listed if genes == "features" else listed[["id", "name"]]
    listed.to_csv(folder / f"{prefix}{genes}.tsv{packed}", **tsv)
    cells = pd.Series([f"AAC{at}-1" for at in range(barcodes)])
    cells.to_csv(folder / f"{prefix}barcodes.tsv{packed}", **tsv)
    with (gzip.open if packed else open)(folder / f"{prefix}matrix.mtx{packed}", "wb") as stream:
        io.mmwrite(stream, sparse.coo_array(COUNTS.T))


def test_a_folder_gives_cells_by_genes_without_the_antibodies(tmp_path):
    write_tenx(tmp_path)
    table = read_table(tmp_path)
    np.testing.assert_array_equal(table.values.toarray(), COUNTS[:, :4])
    assert table.features == ["CD3E", "NA", "TBCE", "TBCE-1"]
    assert table.ids[:2] == ["AAC0-1", "AAC1-1"]
    assert table.set_aside == {"CD3": "Antibody Capture"}
    assert table.default_scale == "global"


def test_genes_are_matched_by_name(tmp_path):
    write_tenx(tmp_path, packed="", genes="genes")
    table = read_table(tmp_path, features=["TBCE-1", "CD3", "CD3E"], transpose=True)
    np.testing.assert_array_equal(table.values.toarray(), COUNTS[:, [3, 4, 0]])
    assert read_table(tmp_path, drop=["NA", "CD3"]).features == ["CD3E", "TBCE", "TBCE-1"]
    with pytest.raises(ValueError, match="lacks 1 of the 2 names for the features, 'CD8A'"):
        read_table(tmp_path, features=["CD3E", "CD8A"])


def test_of_several_samples_in_a_folder_one_must_be_named(tmp_path):
    write_tenx(tmp_path, "GSM1_")
    write_tenx(tmp_path, "GSM2_", barcodes=11)
    assert read_table(tmp_path / "GSM1_matrix.mtx.gz").values.shape == (12, 4)
    with pytest.raises(ValueError, match="several matrices; name one"):
        read_table(tmp_path)
    with pytest.raises(ValueError, match="12 cells and 5 genes, but it names 11 and 5"):
        read_table(tmp_path / "GSM2_matrix.mtx.gz")
    (tmp_path / "GSM1_barcodes.tsv.gz").unlink()
    with pytest.raises(ValueError, match=r"no GSM1_barcodes\.tsv or"):
        read_table(tmp_path / "GSM1_matrix.mtx.gz")


def test_a_cut_matrix_is_refused(tmp_path):
    write_tenx(tmp_path, packed="")
    lines = (tmp_path / "matrix.mtx").read_text().splitlines(keepends=True)
    (tmp_path / "matrix.mtx").write_text("".join(lines[:-3]))
    with pytest.raises(ValueError, match="damaged"):
        read_table(tmp_path)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_sparse_npz_with_a_list_of_labels(tmp_path, kind):
    sparse.save_npz(path := tmp_path / "m.npz", kind(COUNTS))
    np.testing.assert_array_equal(read_table(path, transpose=True).values.toarray(), COUNTS.T)
    np.savez(path, **dict(np.load(path)), kind=list("ab") * 6)
    table = read_table(path, label="kind")
    np.testing.assert_array_equal(table.values.toarray(), COUNTS)
    assert table.labels == list("ab") * 6


@pytest.mark.parametrize(("value", "said"), [(np.nan, "missing"), (np.inf, "infinite")])
def test_a_sparse_cell_that_is_no_data_is_named(tmp_path, value, said):
    values = COUNTS.astype(float)
    values[3, 1] = value
    sparse.save_npz(tmp_path / "m.npz", sparse.csr_array(values))
    with pytest.raises(ValueError, match=f"row 4, column 'column 2': the value is {said}"):
        read_table(tmp_path / "m.npz")


def test_a_matrix_too_large_to_be_dense_is_read_and_scaled_in_little_memory(tmp_path):
    values = sparse.random_array((30_000, 20_000), density=1e-4, rng=0)
    sparse.save_npz(tmp_path / "m.npz", values)
    tracemalloc.start()
    table = read_table(tmp_path / "m.npz")
    table.describe()
    ColumnScaling.fit(table.values, "columns").apply(table.values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


@pytest.mark.parametrize("mode", ["columns", "global"])
def test_sparse_and_dense_columns_get_the_same_scales(mode):
    values = np.c_[COUNTS, np.zeros(12), np.full(12, 0.1)]
    scales = (ColumnScaling.fit(it, mode).scale for it in (values, sparse.csr_array(values)))
    np.testing.assert_allclose(*scales)


def test_without_anndata_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    (tmp_path / "cells.h5ad").write_bytes(b"\x89HDF")
    with pytest.raises(ValueError, match="pip install anndata"):
        read_table(tmp_path / "cells.h5ad")


@pytest.fixture
def batches(tmp_path):
    def read(cells, **options):
        frame = pd.DataFrame({"a": [0.5, 0.1, 0.7, 0.3], "b": [2.5, 1.1, 0.2, 7.1], "lot": cells})
        frame.to_csv(tmp_path / "t.csv", sep=";", index=False)
        table = read_table(tmp_path / "t.csv", batch=["lot"], **options)
        assert table.features == ["a", "b"]
        return table.batches["lot"].tolist()

    return read


def test_only_fractions_make_a_batch_a_number(batches):
    assert batches(["1", "2.0", "02", "1"]) == ["1", "2", "2", "1"]
    assert batches(["x", " x", "y  z", "3"]) == ["x", "x", "y z", "3"]
    assert batches([1, 2.5, 2, 1]) == [1, 2.5, 2, 1]
    assert batches([1, 2, 2, 1], numeric_batches=[True]) == [1, 2, 2, 1]
    assert batches([1, 2.5, 2, 1], numeric_batches=[False]) == ["1", "2.5", "2", "1"]


def test_a_batch_must_be_known_for_every_row(batches):
    with pytest.raises(ValueError, match=r"'lot' is missing 1 time.*row 4"):
        batches(["x", "y", "NA", "x"])
    with pytest.raises(ValueError, match="row 3, column 'lot': 'lost' is not a number"):
        batches([0.5, "lost", 1.5, 2.5])
