"""The default fit beside openTSNE and UMAP, at 1000 rows and on Fashion-MNIST."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from common import dataset, header, report, split, timed
from sklearn.decomposition import PCA

from lpp_gplvm.evaluation.neighborhoods import neighborhood_scores
from lpp_gplvm.locality.neighbors import nearest_neighbors


def embed(method, Y):
    if method == "openTSNE":
        from openTSNE import TSNE

        return np.array(TSNE(n_jobs=-1, random_state=0).fit(Y))
    if method == "UMAP":
        from umap import UMAP

        return UMAP().fit_transform(Y)  # A seed would hold it to one thread.
    from lpp_gplvm import LPPGPLVM

    return LPPGPLVM(random_state=0, verbose=False).fit_transform(Y)


def quality(X, Y, labels):
    accuracy = np.mean(labels[nearest_neighbors(X, 1).indices[:, 0]] == labels)
    recall = neighborhood_scores(Y, X.astype(float))["recall"]
    return f"accuracy {accuracy:.3f}, recall {recall:.3f}"


def measure(method, Y):
    """Warm seconds, the map, and the process's peak memory in MB."""
    embed(method, Y[:5500])  # Enough rows to compile and load the code for large inputs.
    seconds, X = timed(partial(embed, method, Y))
    return seconds, X, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def apart(method, Y):
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(measure, method, Y).result()


def small():
    for name in ("oil", "mnist", "digits"):
        Y, labels, *_ = split(name)
        (ours, X), (peer, Z) = (timed(partial(embed, m, Y), 3) for m in ("ours", "openTSNE"))
        notes = f"{quality(X, Y, labels)} against {quality(Z, Y, labels)}"
        report(f"`LPPGPLVM().fit`, 1000 rows, {name}", ours, "openTSNE", peer, notes)


def large():
    data = dataset("fashion")
    Y, labels = PCA(50, random_state=0).fit_transform(data.values[:60_000]), data.labels[:60_000]
    tenth, _, tenth_memory = apart("ours", Y[:6000])
    ours, X, memory = apart("ours", Y)
    notes = f"{quality(X, Y, labels)}; {memory:.0f} MB against {tenth_memory:.0f} MB"
    report("Fashion-MNIST, 60,000 × 50", ours, "ours on 6000 rows", tenth, notes)
    for peer in ("UMAP", "openTSNE"):
        seconds, X, memory = apart(peer, Y)
        notes = f"peer: {quality(X, Y, labels)}, {memory:.0f} MB"
        report("Fashion-MNIST, 60,000 × 50", ours, peer, seconds, notes)


if __name__ == "__main__":
    get_context("forkserver").Process(target=int).start()  # Before this process grows.
    header()
    for part in sys.argv[1:] or ["small", "large"]:
        {"small": small, "large": large}[part]()
