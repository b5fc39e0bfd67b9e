import doctest

import anndata
import matplotlib
import numpy as np
import pytest
import scanpy as sc
from sklearn.neighbors import NearestNeighbors

from lpp_gplvm import LPPGPLVM, embed
from lpp_gplvm.models import single_cell

matplotlib.use("agg")
QUICK = {"max_iter": 10}


def agreement(places, labels):
    """The share of each cell's 10 neighbours on the map that have its label."""
    near, labels = NearestNeighbors().fit(places).kneighbors(None, 10)[1], np.asarray(labels)
    return np.mean(labels[near] == labels[:, None])


def expected(rows, **params):
    return LPPGPLVM(random_state=0, **QUICK, **params).fit_transform(rows)


def test_the_matrix_is_chosen_as_in_scanpy(cells):
    cells.layers["logs"] = cells.X.log1p()
    np.testing.assert_array_equal(embed(cells, **QUICK).embedding_, expected(cells.X))
    sc.pp.pca(cells, 10)
    for options, places in (
        ({}, expected(cells.obsm["X_pca"])),
        ({"n_pcs": 4}, expected(cells.obsm["X_pca"][:, :4])),
        ({"use_rep": "X"}, expected(cells.X)),
        ({"layer": "logs"}, expected(cells.layers["logs"])),
        ({"counts": True}, expected(cells.X, counts=True)),
    ):
        embed(cells, **QUICK, **options)
        np.testing.assert_array_equal(cells.obsm["X_gplvm"], places)


def test_scanpy_s_graph_comes_with_its_settings(cells):
    sc.pp.pca(cells, 10)
    sc.pp.neighbors(cells, n_pcs=5, metric="cosine", method="gauss", key_added="near")
    model = embed(cells, neighbors_key="near", key_added="other", **QUICK)
    assert (model.graph != cells.obsp["near_connectivities"]).nnz == 0
    assert (model.metric, model.n_features_in_) == ("cosine", 5)
    assert cells.uns["other"]["params"]["neighbors_key"] == "near"
    assert "other" in cells.obsm and "X_gplvm" not in cells.obsm


def test_donors_mix_and_the_result_can_be_drawn_and_saved(cells, tmp_path):
    assert agreement(embed(cells, counts=True).embedding_, cells.obs["donor"]) > 0.95
    embed(cells, counts=True, batch="donor")
    assert agreement(cells.obsm["X_gplvm"], cells.obs["donor"]) < 0.65
    assert agreement(cells.obsm["X_gplvm"], cells.obs["kind"]) > 0.95
    axes = sc.pl.embedding(cells, "gplvm", show=False)
    np.testing.assert_allclose(axes.collections[0].get_offsets(), cells.obsm["X_gplvm"])
    cells.write_h5ad(tmp_path / "c.h5ad")
    params = anndata.read_h5ad(tmp_path / "c.h5ad").uns["gplvm"]["params"]
    assert (params["counts"], params["use_rep"], list(params["batch"])) == (True, "X", ["donor"])


@pytest.mark.filterwarnings("ignore::anndata.ImplicitModificationWarning")
def test_views_and_files_on_disk(cells, tmp_path):
    cells.write_h5ad(tmp_path / "c.h5ad")
    embed(view := cells[:100], **QUICK)
    np.testing.assert_array_equal(view.obsm["X_gplvm"], expected(cells.X[:100]))
    embed(backed := anndata.read_h5ad(tmp_path / "c.h5ad", backed="r"), **QUICK)
    np.testing.assert_array_equal(backed.obsm["X_gplvm"], expected(cells.X))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"use_rep": "X_scvi"}, "obsm has no 'X_scvi'"),
        ({"layer": "counts"}, "layers has no 'counts'"),
        ({"batch": ["donor", "lane"]}, "obs has no 'lane'"),
        ({"neighbors_key": "neighbors"}, "run scanpy.pp.neighbors"),
        ({"layer": "counts", "use_rep": "X_pca"}, "not both"),
    ],
)
def test_a_wrong_name_is_explained_and_nothing_is_written(cells, options, said):
    with pytest.raises(ValueError, match=said):
        embed(cells, **options)
    assert not cells.obsm and not cells.uns


def test_the_docstrings_example():
    failed, attempted = doctest.testmod(single_cell, globs={})
    assert attempted and not failed
