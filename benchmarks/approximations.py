"""Errors of the approximate solvers against the exact one, on a GP-LVM's map of oil flow."""

from dataclasses import replace

import numpy as np
from common import split

from lpp_gplvm import GPLVM
from lpp_gplvm.gp.solvers.choice import choose_solver
from lpp_gplvm.gp.solvers.exact import Exact


def relative(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


if __name__ == "__main__":
    Y, _, held, _ = split("oil")
    # Stopped early, because at an optimum the exact gradient is zero.
    model = GPLVM(max_iter=20).fit(Y)
    places = model.transform(held)
    print("| Solver | Setting | Noise | Value, per entry | Gradient | Mean | Variance |")
    print("|---|---|---|---|---|---|---|")
    for name, precise in [
        ("exact", False),
        ("lattice", False),
        ("lattice", True),
        ("inducing", True),
    ]:
        for noise in (1e-2, 1e-4):
            process = replace(model.atlas_.posterior.process, noise=noise)
            solvers = choose_solver(name, process, precise), Exact()
            found, wanted = (solver.evidence(process) for solver in solvers)
            (mean, variance), exact = (s.posterior(process).predict(places) for s in solvers)
            errors = (
                abs(found.value - wanted.value) / Y.size,
                relative(found.dX, wanted.dX),
                relative(mean, exact[0]),
                relative(variance + noise, exact[1] + noise),
            )
            cells = (
                name,
                "precise" if precise else "rough",
                f"{noise:g}",
                *(f"{e:.0e}" for e in errors),
            )
            print(f"| {' | '.join(cells)} |")
