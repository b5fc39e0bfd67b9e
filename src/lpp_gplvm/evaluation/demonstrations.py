"""The classic demonstrations of GP-LVMs, on data that needs no download."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from lpp_gplvm.data.gait import gait
from lpp_gplvm.data.shapes import waves
from lpp_gplvm.models.bayesian import BayesianGPLVM
from lpp_gplvm.models.lpp_gplvm import LPPGPLVM

Tables = dict[str, pd.DataFrame]


def relevance_tables(seeds: list[int], rows: int = 300, offered: int = 8) -> Tables:
    """The Bayesian GP-LVM's relevances, largest first, for surfaces of 1, 2 and 3 dimensions."""
    found = []
    for true in (1, 2, 3):
        for seed in seeds:
            model = BayesianGPLVM(offered, random_state=seed).fit(waves(rows, true, seed))
            for rank, relevance in enumerate(np.sort(model.relevance_)[::-1], start=1):
                found.append((true, seed, rank, relevance / model.relevance_.max()))
    return {"relevance": pd.DataFrame(found, columns=["true", "seed", "rank", "relevance"])}


def dynamics_tables(seeds: list[int]) -> Tables:
    """Simulated runs with every fifth frame left out, mapped with and without their times."""
    paths, scores = [], []
    for frames in (55, 200):
        for seed in seeds:
            t = np.arange(float(frames))
            Y, lost = gait(t, seed), t % 5 == 2
            linear = np.std((Y[np.roll(lost, 1)] + Y[np.roll(lost, -1)]) / 2 - Y[lost])
            for method, times in (("Without time", None), ("With time", t[~lost])):
                model = LPPGPLVM(random_state=seed).fit(Y[~lost], times=times)
                X = model.embedding_
                speeds = np.linalg.norm(np.diff(X, axis=0), axis=1) / np.diff(t[~lost])
                midway = np.column_stack([np.interp(t[lost], t[~lost], x) for x in X.T])
                guess = model.inverse_transform(midway) if times is None else model.frames(t[lost])
                error = np.std(guess - Y[lost]) / linear
                scores.append((frames, seed, method, speeds.max() / np.median(speeds), error))
                paths += [(frames, method, *place) for place in X[: len(X) * (seed == seeds[0])]]
    return {
        "paths": pd.DataFrame(paths, columns=["frames", "method", "x", "y"]),
        "errors": pd.DataFrame(scores, columns=["frames", "seed", "method", "step", "error"]),
    }


def generation_tables(seed: int, width: int = 14) -> Tables:
    """Rows of images: draws from a map of digits, then the ways between three pairs of digits."""
    Y, labels = load_digits(return_X_y=True)
    model, first = LPPGPLVM(random_state=seed).fit(Y), np.unique(labels, return_index=True)[1]
    strips = {"Samples": model.sample(width, seed), "More samples": model.sample(width, seed + 1)}
    for start, end in ((3, 9), (1, 8), (4, 7)):
        strips[f"{start} to {end}"] = model.interpolate(Y[first[start]], Y[first[end]], width)
    images = pd.DataFrame(np.vstack(list(strips.values()))).add_prefix("pixel")
    return {"images": images.assign(label=np.repeat(list(strips), width))}
