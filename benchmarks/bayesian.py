"""The Bayesian GP-LVM beside GPy's, its cost in N, and how often it counts dimensions rightly."""

from functools import partial

import GPy
import numpy as np
from common import header, report, split, timed

from lpp_gplvm import BayesianGPLVM
from lpp_gplvm.data.shapes import waves
from lpp_gplvm.fit.variational import Belief, BoundObjective
from lpp_gplvm.locality.neighbors import nearest_neighbors

DIMENSIONS, INDUCING = 10, 50


def scaled(Y):
    return (Y - Y.mean(axis=0)) / (Y - Y.mean(axis=0)).std()


def surface(rows, dimension, seed=0):
    return scaled(waves(rows, dimension, seed))


def ours(dimensions=DIMENSIONS, seed=0):
    return BayesianGPLVM(dimensions, n_inducing=INDUCING, random_state=seed, verbose=False)


def gpy(Y, **options):
    np.random.seed(0)  # noqa: NPY002  (GPy draws its start from NumPy's global state.)
    return GPy.models.BayesianGPLVM(Y, DIMENSIONS, num_inducing=INDUCING, **options)


def oil_flow():
    Y, labels = split("oil")[:2]

    def errors(means, relevance):
        nearest = nearest_neighbors(means * np.sqrt(relevance), 1).indices[:, 0]
        return np.sum(labels[nearest] != labels)

    peer = gpy(scaled(Y), kernel=GPy.kern.RBF(DIMENSIONS, ARD=True))
    peer_seconds, _ = timed(partial(peer.optimize, max_iters=1000))
    goal = -float(peer.objective_function())
    peer_errors = errors(peer.X.mean.values, peer.kern.lengthscale.values**-2)
    seconds, model = timed(partial(ours().fit, Y))
    notes = f"bound {model.lower_bound_:,.0f} against {goal:,.0f}; "
    notes += f"{errors(model.embedding_, model.relevance_)} errors against {peer_errors}"
    report("Whole fit, oil flow", seconds, "GPy, 1000 evaluations", peer_seconds, notes)


def one_evaluation(rows, repeat):
    """At GPy's start, with all ten dimensions on."""
    Y = surface(rows, 2)
    # GPy's default holds rows × 50 × 50 numbers several times over; in batches it is no slower.
    batched = GPy.inference.latent_function_inference.VarDTC_minibatch(batchsize=1000)
    peer = gpy(Y, inference_method=batched if rows > 1000 else None)
    posterior = peer.X.mean.values, peer.X.variance.values, peer.Z.values
    belief = Belief(*posterior, peer.kern.lengthscale.values**-2, 1.0, Y, Y.shape[1], None)
    objective = BoundObjective(belief)
    seconds, _ = timed(partial(objective, objective.start), 3 * repeat)
    # A nudge makes GPy evaluate afresh, and not from its cache.
    peer_seconds, _ = timed(
        lambda: setattr(peer, "optimizer_array", peer.optimizer_array + 1e-9), repeat
    )
    notes = f"{1e6 * seconds / rows:.1f} µs a row"
    report(f"Bound and gradient, {rows:,} rows", seconds, "GPy", peer_seconds, notes)


def whole_fits():
    print("\n| Rows of a surface | Whole fit, s | Steps | Dimensions on |\n|---|---|---|---|")
    for rows in (1000, 100_000):
        seconds, model = timed(partial(ours().fit, surface(rows, 2)))
        on = np.count_nonzero(model.relevance_)
        print(f"| {rows:,} | {seconds:.3g} | {model.n_iter_} | {on} |", flush=True)


def dimensions_found():
    print("\n| True dimension | Found in 300 rows, when offered 6, 7, 8, 9, 10 |\n|---|---|")
    for true in (1, 2, 3):
        models = (ours(6 + seed, seed).fit(surface(300, true, seed)) for seed in range(5))
        print(f"| {true} | {', '.join(str(np.count_nonzero(m.relevance_)) for m in models)} |")


if __name__ == "__main__":
    ours(2).fit(surface(100, 1))  # Compiles the loops.
    header()
    oil_flow()
    one_evaluation(1000, 5)
    one_evaluation(100_000, 1)
    whole_fits()
    dimensions_found()
