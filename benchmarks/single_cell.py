"""Sparse counts beside UMAP, and batches beside Harmony then UMAP, on simulated cells.

    python benchmarks/single_cell.py [sparse] [batches]

The peers need the `peers` extra and harmonypy.
"""

import resource
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from common import header, report, timed
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from lpp_gplvm.data.counts import log_normalised

# For each of two batches, its share of each cell type.
SHARES = {
    "equal shares": [[1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 1]],
    "unequal shares": [[8, 4, 2, 1, 1, 4], [1, 1, 2, 4, 8, 0]],
    "each lacks a type": [[1, 1, 1, 1, 0, 1], [1, 1, 1, 1, 1, 0]],
}


def draw_counts(rates, groups, depth, generator):
    """Each cell's reads, about `depth` of them, fall on the genes by its group's rates."""
    reads = np.maximum(generator.lognormal(np.log(depth), 0.3, len(groups)).astype(int), 1)
    cells = np.repeat(np.arange(len(groups), dtype=np.int32), reads)
    genes = np.empty_like(cells)
    for group, its_rates in enumerate(rates):
        own = groups[cells] == group
        genes[own] = generator.choice(len(its_rates), own.sum(), p=its_rates / its_rates.sum())
    shape = len(groups), rates.shape[1]
    return sparse.csr_array((np.ones(len(cells), np.float32), (cells, genes)), shape=shape)


def type_rates(types, genes, contrast, generator):
    """Genes differ in abundance, and a tenth of them mark each type."""
    markers = generator.normal(0, contrast, (types, genes))
    markers *= generator.random((types, genes)) < 0.1
    return np.exp(generator.normal(size=genes) + markers)


def neighbours(places):
    return NearestNeighbors().fit(places).kneighbors(None, 10, return_distance=False)


def accuracy(near, types):
    """By a vote of the neighbours."""
    return np.mean(np.eye(types.max() + 1)[types[near]].sum(axis=1).argmax(axis=1) == types)


def ours(counts, batch=None):
    from lpp_gplvm import LPPGPLVM

    return (
        LPPGPLVM(counts=True, random_state=0, verbose=False)
        .fit(counts, covariates=batch)
        .embedding_
    )


def pca_then_umap(counts, batch=None):
    """scanpy's usual steps. UMAP gets no seed, which would hold it to one thread."""
    from umap import UMAP

    warnings.filterwarnings("ignore", category=FutureWarning)
    scores = PCA(50, random_state=0).fit_transform(log_normalised(counts))
    if batch is not None:
        import harmonypy
        import pandas as pd

        found = harmonypy.run_harmony(
            scores, pd.DataFrame({"b": batch}).astype(str), "b", verbose=False
        )
        scores = found.Z_corr if found.Z_corr.shape == scores.shape else found.Z_corr.T
    return UMAP().fit_transform(scores)


def measure_sparse(method):
    """For each size: warm seconds, the density, accuracy, and the peak memory so far in MB."""
    generator, results = np.random.default_rng(0), {}
    rates = type_rates(10, 20_000, 1.0, generator)  # Faint enough that some cells are misplaced.
    # Enough rows to compile and load the code for large inputs.
    method(draw_counts(rates[:, :500], generator.integers(10, size=5500), 50, generator))
    for count in (3000, 30_000):
        types = generator.integers(10, size=count)
        counts = draw_counts(rates, types, 200, generator)
        seconds, places = timed(partial(method, counts))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        work = f"{count:,} × 20,000 counts, {counts.nnz / count / 20_000:.1%} stored"
        results[work] = (
            seconds,
            f"accuracy {accuracy(neighbours(places), types):.3f}, {peak:.0f} MB",
        )
    return results


def apart(method):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(measure_sparse, method).result()


def sparse_counts():
    own, peer = apart(ours), apart(pca_then_umap)
    for work, (seconds, notes) in own.items():
        report(work, seconds, "PCA, UMAP", peer[work][0], f"{notes} against {peer[work][1]}")


def batch_quality(places, types, batch):
    """A perfect mix gives each cell neighbours from its batch as often as its type has them."""
    near, table = neighbours(places), np.zeros((2, types.max() + 1))
    np.add.at(table, (batch, types), 1)
    ideal = np.mean((table / table.sum(axis=0))[batch, types])
    same = np.mean(batch[near] == batch[:, None])
    said = f"same batch {same:.2f} (ideal {ideal:.2f}), accuracy {accuracy(near, types):.3f}"
    if (alone := (table.min(axis=0) == 0)[types]).any():
        said += f", lone types' purity {np.mean(types[near[alone]] == types[alone, None]):.3f}"
    return said


def batches(count=3000, genes=2000):
    generator = np.random.default_rng(0)
    effects = np.exp(generator.normal(0, 0.4, (2, 1, genes)))
    rates = (type_rates(6, genes, 1.5, generator) * effects).reshape(-1, genes)
    batch = np.arange(count) * 2 // count
    for at, (name, shares) in enumerate(SHARES.items()):
        types = np.concatenate(
            [generator.choice(6, count // 2, p=np.divide(row, sum(row))) for row in shares]
        )
        counts = draw_counts(rates, 6 * batch + types, 600, generator)
        if at == 0:
            pca_then_umap(counts[::10], batch[::10])  # To compile.
        (seconds, own), (peer_seconds, peer) = (
            timed(partial(method, counts, batch)) for method in (ours, pca_then_umap)
        )
        own, peer, plain = (batch_quality(it, types, batch) for it in (own, peer, ours(counts)))
        notes = f"{own}; peer: {peer}; ours without batches: {plain}"
        report(
            f"{count:,} cells in 2 batches, {name}", seconds, "Harmony, UMAP", peer_seconds, notes
        )


if __name__ == "__main__":
    header()
    for part in sys.argv[1:] or ["sparse", "batches"]:
        {"sparse": sparse_counts, "batches": batches}[part]()
