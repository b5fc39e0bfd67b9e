"""AnnData and 10x files, read as scanpy reads them."""

import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

from lpp_gplvm.cli.main import main
from lpp_gplvm.data.tables.reader import read_table


def write_tenx(path, cells, group="matrix", names=None):
    names = np.array(names or list(cells.var_names), dtype="S")
    ids = np.array([f"ENSG{at}" for at in range(cells.n_vars)], dtype="S")
    parts = {
        "data": cells.X.data.astype(np.int32),
        "indices": cells.X.indices,
        "indptr": cells.X.indptr,
        "shape": cells.shape[::-1],
        "barcodes": np.array(list(cells.obs_names), dtype="S"),
    }
    if group == "matrix":
        kinds = np.array(["Gene Expression"] * (len(ids) - 2) + ["Antibody Capture"] * 2, "S")
        parts |= {"features/name": names, "features/id": ids, "features/feature_type": kinds}
    else:
        parts |= {"gene_names": names, "genes": ids}
    with h5py.File(path, "a") as file:
        for name, part in parts.items():
            file[f"{group}/{name}"] = part


@pytest.mark.filterwarnings("ignore:Variable names are not unique", "ignore:Suffix used")
@pytest.mark.parametrize("group", ["matrix", "GRCh38"])
def test_tenx_hdf5_matches_scanpy(tmp_path, cells, group):
    names = ["A", "A", "A-1", "A", *cells.var_names[4:]]
    write_tenx(tmp_path / "m.h5", cells, group, names)
    expected, table = sc.read_10x_h5(tmp_path / "m.h5"), read_table(tmp_path / "m.h5")
    expected.var_names_make_unique()
    assert (table.features, table.ids) == (list(expected.var_names), list(expected.obs_names))
    np.testing.assert_array_equal(table.values.toarray(), expected.X.toarray())


def test_of_two_genomes_one_must_be_named(tmp_path, cells):
    write_tenx(tmp_path / "m.h5", cells, "hg19")
    write_tenx(tmp_path / "m.h5", cells[:10].copy(), "mm10")
    assert len(read_table(tmp_path / "m.h5", layer="mm10").ids) == 10
    with pytest.raises(ValueError, match="one of its genomes: 'hg19', 'mm10'"):
        read_table(tmp_path / "m.h5")


def test_each_matrix_and_annotation_of_an_h5ad_can_be_chosen(tmp_path, cells):
    counts = cells.X.toarray()
    cells.raw = cells.copy()
    cells = cells[:, :20].copy()
    cells.layers["halved"], cells.obsm["X_few"] = counts[:, :20] / 2, counts[:, :3]
    cells.obs.loc["cell1", "kind"] = np.nan
    cells.obs["well"] = [f"w{at}" for at in range(240)]
    cells.write_h5ad(path := tmp_path / "c.h5ad")
    held = {None: counts[:, :20], "raw": counts, "halved": counts[:, :20] / 2}
    for layer, expected in (held | {"X_few": counts[:, :3]}).items():
        table = read_table(path, layer=layer)
        values = table.values
        assert table.default_scale == "global"
        assert sparse.issparse(values) == (layer in (None, "raw"))
        np.testing.assert_array_equal(sparse.csr_array(values).toarray(), expected)
    table = read_table(path, label="KIND", id_column="well", batch=["donor"], colors=["kind"])
    assert table.colors == {"kind": table.labels}
    assert (table.labels[:3], table.ids[1]) == (["T", "", "NK"], "w1")
    assert set(table.batches["donor"]) == {"1", "2"}
    with pytest.raises(ValueError, match="no sheets; the layer option"):
        read_table(path, sheet="raw")
    with pytest.raises(ValueError, match=r"no matrix 'counts'.*'X', 'X_few', 'halved', 'raw'"):
        read_table(path, layer="counts")


@pytest.mark.parametrize("name", ["c.h5ad", "c.h5"])
def test_a_cut_file_is_refused(tmp_path, cells, name):
    cells.write_h5ad(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(ValueError, match="damaged"):
        read_table(path)


def test_a_map_of_a_layer_places_a_tenx_file_with_other_genes(tmp_path, monkeypatch, cells, capsys):
    monkeypatch.chdir(tmp_path)
    known, new = cells[:180, 10:140].copy(), cells[180:, ::-1].copy()
    known.layers["counts"], known.X = known.X, None
    known.write_h5ad("known.h5ad")
    write_tenx("new.h5", new)

    def run(line):
        return main(line.split())

    assert run("fit known.h5ad --layer counts --counts --label kind --out map") == 0
    assert run("transform map new.h5 --out new.csv") == 0
    assert run("transform map known.h5ad --out same.csv") == 0
    assert not capsys.readouterr().err
    fitted, placed, same = map(pd.read_csv, ["map/embedding.csv", "new.csv", "same.csv"])
    pd.testing.assert_frame_equal(same[fitted.columns], fitted)
    axes = ["map_1", "map_2"]
    classifier = KNeighborsClassifier().fit(fitted[axes], fitted["kind"])
    assert classifier.score(placed[axes], new.obs["kind"]) > 0.95
    assert run("impute map new.h5 --out filled.csv") == 1
    assert "zeros are data" in capsys.readouterr().err
