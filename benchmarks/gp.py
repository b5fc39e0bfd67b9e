"""The GP module beside LAPACK, GPy and scikit-learn."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import GPy
import numpy as np
from common import header, report, split, timed
from scipy.linalg import lapack
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from lpp_gplvm import GPLVM, LPPGPLVM
from lpp_gplvm.gp.kernels import RBF
from lpp_gplvm.gp.solvers.base import Process
from lpp_gplvm.gp.solvers.exact import Exact

COLD = """
import sys, time
from common import split
from lpp_gplvm import GPLVM
Y, started = split(sys.argv[1])[0], time.perf_counter()
GPLVM(max_iter=int(sys.argv[2]), verbose=False).fit(Y)
print(time.perf_counter() - started)
"""


def scaled(name):
    Y, labels, held, held_labels = split(name)
    mean, scale = Y.mean(axis=0), (Y - Y.mean(axis=0)).std()
    return (Y - mean) / scale, labels, (held - mean) / scale, held_labels


def pca_start(Y):
    return PCA(2, whiten=True, svd_solver="full").fit_transform(Y)


def one_evaluation():
    """At the PCA start, where the map is small and K has no band to exploit."""
    Y = scaled("oil")[0]
    process = Process(pca_start(Y), Y, RBF(), 0.1)
    K = np.asfortranarray(process.kernel(process.X) + 0.1 * np.eye(len(Y)))

    def floor():
        lapack.dpotri(lapack.dpotrf(K, lower=1, clean=0)[0], lower=1, overwrite_c=1)

    ours, peer = (timed(call, 30)[0] for call in (partial(Exact().evidence, process), floor))
    notes = f"ours is {ours / peer:.2f} × the floor"
    report("One exact evaluation, oil flow", ours, "`potrf` + `potri`", peer, notes)


def cold_seconds(name, steps):
    """The same fit in a new process with an empty numba cache."""
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": sys.path[0]}
        return float(
            subprocess.check_output([sys.executable, "-c", COLD, name, str(steps)], env=env)
        )


def against_gpy(name, evaluations):
    Y, labels, held, held_labels = scaled(name)
    peer = GPy.models.GPLVM(Y, 2, X=pca_start(Y), kernel=GPy.kern.RBF(2))
    seconds, _ = timed(lambda: peer.optimize(max_iters=evaluations))
    goal = float(peer.objective_function())
    history = GPLVM(max_iter=600, verbose=False).fit(Y).history_["objective"]
    # The history may come from an approximate solver; the exact likelihood has the last word.
    for steps in range(int(np.argmax(history < goal)) + 1, 600, 5):
        ours, model = timed(partial(GPLVM(max_iter=steps, verbose=False).fit, Y), 3)
        if model.solver_ == "exact" and -model.log_likelihood_ <= goal:
            break
    notes = f"objective {-model.log_likelihood_:,.0f} in {steps} steps against {goal:,.0f}"
    notes += f"; cold start {cold_seconds(name, steps):.1f} s"
    report(f"Reach GPy's objective, {name}", ours, "GPy", seconds, notes)

    def accuracy(X, placed):
        return KNeighborsClassifier(1).fit(X, labels).score(placed, held_labels)

    seconds, (placed, _) = timed(lambda: peer.infer_newX(held))
    theirs = accuracy(np.asarray(peer.X), np.asarray(placed))
    for model in (GPLVM(verbose=False).fit(Y), LPPGPLVM(random_state=0, verbose=False).fit(Y)):
        first = timed(partial(model.transform, held))[0]
        ours, placed = timed(partial(model.transform, held), 3)
        notes = f"accuracy {accuracy(model.embedding_, placed):.3f} against {theirs:.3f}"
        work = f"`{type(model).__name__}.transform`, 1000 rows, {name}"
        report(work, ours, "`infer_newX`", seconds, f"{notes}; first call {first:.2f} s")


if __name__ == "__main__":
    header()
    one_evaluation()
    against_gpy("oil", 1000)
    against_gpy("mnist", 300)
