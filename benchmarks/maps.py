"""The default fit beside openTSNE and UMAP, from 1000 rows to a million.

python benchmarks/maps.py [small] [large] [dimensions] [million]
"""

import resource
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from multiprocessing import get_context

import numpy as np
from common import dataset, header, report, split, timed
from scipy.stats import spearmanr
from sklearn.decomposition import PCA

from lpp_gplvm.locality.neighbors import nearest_neighbors


def fit(method, Y, q=2):
    warnings.simplefilter("ignore")
    if method == "openTSNE":
        from openTSNE import TSNE

        return np.array(TSNE(q, n_jobs=-1, random_state=0).fit(Y)), None
    if method == "UMAP":
        from umap import UMAP

        return UMAP(n_components=q).fit_transform(Y), None  # A seed would hold it to one thread.
    from lpp_gplvm import LPPGPLVM

    model = LPPGPLVM(q, random_state=0, verbose=False).fit(Y)
    return model.embedding_, model


def quality(X, Y, labels):
    """Accuracy of all rows, exact recall of 2000, and the global score of 100,000 pairs."""
    random = np.random.default_rng(0)
    rows, (first, second) = (
        random.permutation(len(Y))[:2000],
        random.integers(len(Y), size=(2, 10**5)),
    )
    accuracy = np.mean(labels[nearest_neighbors(X, 1).indices[:, 0]] == labels)
    found, wanted = (nearest_neighbors(Z, 11, Z[rows]).indices[:, 1:] for Z in (X, Y))
    recall = (found[:, :, None] == wanted[:, None]).any(axis=2).mean()
    overall = spearmanr(*(np.linalg.norm(Z[first] - Z[second], axis=1) for Z in (X, Y))).statistic
    return f"accuracy {accuracy:.3f}, recall {recall:.3f}, global {overall:.3f}"


def measure(method, Y, q):
    """Warm seconds, the map, and notes on the process's peak memory and on using the model."""
    fit(method, Y[: 13_000 if method == "ours" else 5000], q)  # Compiles the code for large inputs.
    seconds, (X, model) = timed(partial(fit, method, Y, q))
    notes = f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    if model is not None and len(Y) >= 10**6:
        new = Y[:1000] + 0.01 * Y.std()
        first, _ = timed(partial(model.transform, new[:1]))
        one, _ = timed(partial(model.transform, new[1:2]), 3)
        many, places = timed(partial(model.transform, new))
        decode, _ = timed(partial(model.inverse_transform, places, return_std=True))
        notes += (
            f"; placing the first row {first:.2g} s, another {one:.2g} s, 1000 {many:.2g} s; "
            f"the first decoding with error bars {decode:.2g} s"
        )
    return seconds, X, notes


def compare(work, Y, labels, peers, q=2):
    times = {}
    for method in ("ours", *peers):
        with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
            times[method], X, notes = pool.submit(measure, method, Y, q).result()
        report(work, times["ours"], method, times[method], f"{quality(X, Y, labels)}; {notes}")


@cache
def fashion():
    data = dataset("fashion")
    images = data.values[:60_000].astype(np.float32)
    return images, data.labels[:60_000], PCA(50, random_state=0).fit(images)


def small():
    for name in ("oil", "mnist", "digits"):
        Y, labels, *_ = split(name)
        (ours, X), (peer, Z) = (timed(partial(fit, m, Y), 3) for m in ("ours", "openTSNE"))
        notes = f"{quality(X[0], Y, labels)} against {quality(Z[0], Y, labels)}"
        report(f"1000 rows, {name}", ours, "openTSNE", peer, notes)


def large():
    images, labels, pca = fashion()
    compare("Fashion-MNIST, 60,000 × 50", pca.transform(images), labels, ["UMAP", "openTSNE"])


def dimensions():
    images, labels, pca = fashion()
    for q in (3, 10):
        Y = pca.transform(images[:10_000])
        compare(f"10,000 × 50 in {q} dimensions", Y, labels[:10_000], ["UMAP"], q)


def million(peers=("UMAP",)):
    """Copies of the images, shifted by up to two pixels."""
    images, labels, pca = fashion()
    shifts = sorted(product(range(-2, 3), repeat=2), key=np.linalg.norm)[:17]
    copies = (
        np.roll(images.reshape(-1, 28, 28), shift, (1, 2)).reshape(-1, 784) for shift in shifts
    )
    rows = np.random.default_rng(0).permutation(17 * len(images))[: 10**6]
    Y = np.vstack([pca.transform(copy) for copy in copies])[rows]
    compare("1,000,000 × 50", Y, labels[rows % len(images)], peers)


if __name__ == "__main__":
    get_context("forkserver").Process(target=int).start()  # Before this process grows.
    header()
    parts = {part.__name__: part for part in (small, large, dimensions, million)}
    for name in sys.argv[1:] or parts:
        parts[name]()
