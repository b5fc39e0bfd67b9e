"""Write the model files of one format version, with the answers of the code that wrote them.

    PYTHONPATH=CHECKOUT/src python tests/released/make_models.py

The files go to `version-N`, for the format version that CHECKOUT writes. Those of version 1 come
from commit dd46812. Run this once for each new format version, and never again for an old one.
"""

import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import lpp_gplvm
from lpp_gplvm import GPLVM, LPP, LPPGPLVM, PPCA, BackConstrainedGPLVM, Denoiser, GPRegression
from lpp_gplvm.gp import kernels
from lpp_gplvm.models.storage import VERSION

ROWS, STEPS = 40, {"max_iter": 30, "random_state": 0}
# A pipeline, or a model with a kernel of one's own, can only be pickled.
PICKLED = ("default", "inducing", "back-constrained", "lpp", "ppca", "denoiser")
FOLDER = Path(__file__).parent / f"version-{VERSION}"


def sheet(columns):
    """Rows from a noisy curved sheet, in units far from 1: ROWS to fit, then five new ones."""
    random = np.random.default_rng(0)
    latent = random.uniform(-1.5, 1.5, (ROWS + 5, 2))
    Y = np.sin(latent @ random.normal(size=(2, columns)) + random.random(columns))
    return 50 + 4 * (Y + 0.05 * random.normal(size=Y.shape))


def untidy(Y):
    """The rows with gaps, a repeated row, a constant column and one row far from the others."""
    Y = Y.copy()
    Y[:, 0], Y[1], Y[2, 1:], Y[5::7, 3] = 7.0, Y[0], 1e4, np.nan
    return Y


def record(name, model, Y, covariates=None):
    """Store the rows, and what the model makes of them and of places between its points."""
    stored = {"rows": Y.toarray() if sparse.issparse(Y) else np.asarray(Y)}
    stored["is_sparse"] = sparse.issparse(Y)
    known = {} if covariates is None else {"covariates": covariates}
    stored |= known | {"transform": (places := model.transform(Y, **known))}
    if hasattr(model, "embedding_"):
        stored["embedding"] = model.embedding_
    if hasattr(model, "inverse_transform"):
        stored["places"] = np.vstack([places[:5], 0.8 * places[5:10] + 0.2 * places[10:15]])
        stored["decoded"] = model.inverse_transform(stored["places"])
    if covariates is not None:
        stored["shifted"] = model.inverse_transform(stored["places"], covariates=covariates[:10])
    if getattr(model, "timeline_", None) is not None:
        stored["times"] = np.array([1.5, 7.25])
        stored["trajectory"] = model.trajectory(stored["times"], "b")
        stored["frames"] = model.frames(stored["times"], "b")
    for attribute in ("relevance_", "embedding_std_", "lower_bound_"):
        if hasattr(model, attribute):
            stored[attribute] = getattr(model, attribute)
    np.savez_compressed(FOLDER / f"{name}.npz", **stored)


def save_map(name, model, Y, covariates=None, **timing):
    known = {} if covariates is None else {"covariates": covariates[:ROWS]}
    model.fit(Y[:ROWS], **known, **timing).save(FOLDER / f"{name}.model")
    if VERSION == 1 and name in PICKLED:
        (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(model))
    record(name, model, Y, covariates)


def save_regression(name, model, X, y, **settings):
    """Version 1 had no `save` for a regression, and its manual said to pickle it."""
    model.fit(X[:ROWS], y[:ROWS], **settings)
    if VERSION == 1:
        (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(model))
    else:
        model.save(FOLDER / f"{name}.model")
    mean, std = model.predict(X[ROWS:], return_std=True)
    np.savez_compressed(FOLDER / f"{name}.npz", rows=X[ROWS:], mean=mean, std=std)


def save_from_command():
    """The command's `map.model`, and the table and coordinates that go with it."""
    table = pd.DataFrame(sheet(5) * [1, 10, 100, 0.1, 1], columns=list("abcde")).round(3)
    named = table.assign(name=[f"s{row}" for row in table.index], kind=np.resize(["x", "y"], 45))
    (folder := FOLDER / "command").mkdir()
    named[:ROWS].to_csv(folder / "table.csv", index=False)
    line = "fit table.csv --label kind --max-iter 30 --out ."
    subprocess.run([sys.executable, "-m", "lpp_gplvm.cli", *line.split()], cwd=folder, check=True)
    for unused in ("map.html", "map.pdf", "map.png", "scores.csv"):
        (folder / unused).unlink()
    rows = pd.concat([pd.read_csv(folder / "table.csv")[list("abcde")], table[ROWS:]])
    record("command/map", lpp_gplvm.load(folder / "map.model"), rows)


def save_for_every_version():
    Y, chain = sheet(6), sparse.eye_array(ROWS, k=1, format="csr")
    kernel = kernels.Matern([1.0, 2.0, 1.0]) + kernels.Linear(0.1) + kernels.White(0.01)
    save_map("default", LPPGPLVM(**STEPS), Y)
    save_map("untidy", LPPGPLVM(column_scales=np.arange(1.0, 7), **STEPS), untidy(Y))
    save_map("paper", LPPGPLVM(prior="ratio", denoise=4, **STEPS), Y)
    save_map("graph", LPPGPLVM(graph=chain + chain.T, **STEPS), Y)
    save_map("lattice", LPPGPLVM(solver="lattice", **STEPS), Y)
    save_map("inducing", GPLVM(solver="inducing", **STEPS), Y)
    save_map("gplvm", GPLVM(3, kernel=kernel, prior=lambda X: (np.sum(X**2), 2 * X), **STEPS), Y)
    save_map("back-constrained", BackConstrainedGPLVM(**STEPS), Y)
    save_map("lpp", LPP(), Y)
    save_map("ppca", PPCA(), Y)
    save_map("denoiser", Denoiser(), sheet(101).round(1))
    save_regression("regression", GPRegression(random_state=0), Y[:, :2], Y[:, 2])
    save_from_command()


def save_since_version_2():
    Y, batch = sheet(6), np.resize(["a", "b"], ROWS + 5)
    counts = np.random.default_rng(0).poisson(np.exp((sheet(101) - 53) / 3))
    times, sequences = np.arange(ROWS) % 20.0, np.repeat(["a", "b"], 20)
    save_map("sparse", LPPGPLVM(metric="cosine", denoise=5, **STEPS), sparse.csr_array(counts))
    save_map("counts", LPPGPLVM(counts=True, **STEPS), counts[:, :20])
    save_map("covariates", LPPGPLVM(**STEPS), Y + 3 * (batch == "b")[:, None], batch)
    save_map("times", LPPGPLVM(**STEPS), Y, times=times, sequences=sequences)
    save_map("bayesian", lpp_gplvm.BayesianGPLVM(3, n_inducing=10, random_state=0), Y)
    kernel = kernels.Periodic(active_dims=(0,)) * kernels.RationalQuadratic()
    model = GPRegression(kernel, solver="inducing", n_inducing=15, n_draws=0)
    save_regression("regression-outputs", model, Y[:, :2], Y[:, 2:4], noise=np.full(ROWS, 0.01))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER.mkdir()
    save_for_every_version()
    if VERSION >= 2:
        save_since_version_2()
