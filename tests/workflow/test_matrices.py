"""A 10x folder as a data set."""

import numpy as np
from scipy import io, sparse
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from lpp_gplvm.data.splits import Split


def test_a_folder_of_counts_is_normalised_reduced_and_watched(project):
    counts = np.random.default_rng(0).poisson(0.5, (90, 120))
    (folder := project.folder / "sample 1").mkdir()
    io.mmwrite(folder / "matrix.mtx", sparse.coo_array(counts.T))
    (folder / "genes.tsv").write_text("".join(f"E{at}\tG{at}\n" for at in range(120)))
    (folder / "barcodes.tsv").write_text("".join(f"{at}\n" for at in range(90)))
    project.config["datasets"] = {"blood": {"file": folder.name, "counts": True}}
    project.config["experiments"] = {"own": {"datasets": ["blood"], "methods": ["pca"]}}
    project.run("own")

    split = Split.load(project.output / "runs/blood/seed0/split.npz")
    rows = counts[split.ids.astype(int)]
    totals = rows.sum(axis=1, keepdims=True)
    logs = np.log1p(rows / totals * np.median(totals[: split.n_train]))
    expected = PCA(50).fit(logs[: split.n_train]).transform(logs)
    found, wanted = (pdist(it / np.linalg.norm(it)) for it in (split.values, expected))
    # The components of sparse rows come from a fixed number of iterations, so they are not exact.
    np.testing.assert_allclose(found, wanted, rtol=1e-4)

    (folder / "barcodes.tsv").write_text("".join(f"A{at}\n" for at in range(90)))
    assert "read/blood" in project.planned("own")
