"""Each library feature beside its nearest peer, on a synthetic manifold at two sizes."""

import pickle
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from common import header, report, timed
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.stats import mannwhitneyu
from sklearn.impute import KNNImputer
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import LocalOutlierFactor
from umap import UMAP

from lpp_gplvm import LPPGPLVM, load
from lpp_gplvm.data.gait import gait

Ours = partial(LPPGPLVM, random_state=0, verbose=False)


def manifold(rows, columns):
    random = np.random.default_rng(1)
    latent = random.normal(size=(rows, 4)) + 3 * random.normal(size=(8, 4))[np.arange(rows) % 8]
    Y = np.sin(latent @ random.normal(size=(4, columns)) / 3)
    return Y + 0.1 * random.normal(size=Y.shape)


def with_gaps(Y):
    return np.where(np.random.default_rng(0).random(Y.shape) < 0.2, np.nan, Y)


def new_axes():
    return FigureCanvasAgg(Figure()).figure.subplots()


def compare(work, ours, peer_name, peer):
    (seconds, result), (peer_seconds, peer_result) = timed(ours), timed(peer)
    report(work, seconds, peer_name, peer_seconds)
    return result, peer_result


def features(N, folder, compare=compare):
    Y, new = np.split(manifold(2 * N, 30), 2)
    wide, gappy = manifold(N // 5, 5000), with_gaps(Y)
    model, umap = compare(f"Fit, {N} × 30", lambda: Ours().fit(Y), "UMAP", lambda: UMAP().fit(Y))
    compare(
        f"Fit in 10-D, {N}", lambda: Ours(10).fit(Y), "UMAP", lambda: UMAP(n_components=10).fit(Y)
    )
    compare(f"Fit, {N // 5} × 5000", lambda: Ours().fit(wide), "UMAP", lambda: UMAP().fit(wide))
    compare(
        f"Fit with 20% gaps, {N}",
        lambda: Ours().fit(gappy),
        "`KNNImputer`, UMAP",
        lambda: UMAP().fit(KNNImputer().fit_transform(gappy)),
    )
    X, Z = compare(
        f"`transform`, {N}", lambda: model.transform(new), "UMAP", lambda: umap.transform(new)
    )
    compare(
        f"Decode with error bars, {N // 50}",
        lambda: model.inverse_transform(X[: N // 50], return_std=True),
        "UMAP, means only",
        lambda: umap.inverse_transform(Z[: N // 50]),
    )
    compare(
        f"`impute`, {N}",
        lambda: model.impute(with_gaps(new)),
        "`KNNImputer`",
        lambda: KNNImputer().fit(Y).transform(with_gaps(new)),
    )
    compare(
        f"`score_samples`, {N}",
        lambda: model.score_samples(new),
        "`LocalOutlierFactor`",
        lambda: LocalOutlierFactor(novelty=True).fit(Y).score_samples(new),
    )
    group = Y[:, 0] > 0
    compare(
        f"`explain`, {N}",
        lambda: model.explain(group),
        "SciPy's `mannwhitneyu`",
        lambda: mannwhitneyu(Y[group], Y[~group]),
    )
    compare(
        f"`plot` and draw, {N}",
        lambda: model.plot(group, ax=new_axes()).figure.canvas.draw(),
        "Matplotlib, points only",
        lambda: new_axes().scatter(*model.embedding_.T, c=group).figure.canvas.draw(),
    )
    compare(
        f"`sample`, {N}",
        lambda: model.sample(N),
        "`GaussianMixture(20)`",
        lambda: GaussianMixture(20).fit(Y).sample(N),
    )
    compare(
        f"`interpolate`, {N}",
        lambda: model.interpolate(Y[0], Y[1]),
        "UMAP, on a straight line",
        lambda: umap.inverse_transform(np.linspace(*umap.embedding_[:2], 20)),
    )
    frames = gait(times := np.arange(float(N)))
    compare(
        f"Fit with times, {N}",
        lambda: Ours().fit(frames, times=times),
        "UMAP, without",
        lambda: UMAP().fit(frames),
    )
    ours, theirs = Path(folder, "ours"), Path(folder, "theirs")
    compare(
        f"Save and load, {N}",
        lambda: (model.save(ours), load(ours)),
        "UMAP, pickled",
        lambda: (theirs.write_bytes(pickle.dumps(umap)), pickle.loads(theirs.read_bytes())),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header()
    with tempfile.TemporaryDirectory() as folder:
        # Compile both sides' code for small and for large inputs first.
        features(300, folder, lambda work, ours, name, peer: (ours(), peer()))
        for peer in (Ours(), UMAP(n_epochs=10)):
            peer.fit(manifold(5500, 30)).transform(manifold(50, 30))
        for N in (1000, 10_000):
            features(N, folder)
