"""The ten-point GP regression example of a tutorial on §6.4.2 of Bishop's book (2006)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lpp_gplvm.gp.kernels import RBF, Constant, Linear
from lpp_gplvm.models.regression import GPRegression

# The book's model has a zero mean, and predicts with the likeliest hyperparameters alone.
_TEXTBOOK: dict[str, Any] = {
    "normalize_y": False,
    "n_draws": 0,
    "n_restarts": 10,
    "random_state": 0,
}
INPUTS = np.linspace(0, 1, 10)[:, None]
TARGETS = np.array(
    [
        *(0.349486, 0.830839, 1.007332, 0.971507, 0.133066),
        *(0.166823, -0.848307, -0.445686, -0.563567, 0.261502),
    ]
)


def gaussian_fit(beta: float, sigma: float, *, optimize: bool = False) -> Any:
    """The kernel exp(−(x − x′)²/2σ²) with noise precision β."""
    kernel = RBF(sigma, 1.0, fixed=("variance",))
    model = GPRegression(kernel, noise=1 / beta, optimize=optimize, **_TEXTBOOK)
    return model.fit(INPUTS, TARGETS)


def four_parameter_fit() -> Any:
    """The kernel θ₀·exp(−θ₁(x − x′)²/2) + θ₂ + θ₃·x·x′, learned with the noise."""
    kernel = RBF(0.1, 1.0) + Constant(1.0) + Linear(1.0)
    return GPRegression(kernel, noise=0.04, **_TEXTBOOK).fit(INPUTS, TARGETS)


def regression_tables(
    single: Sequence[float], panel: Sequence[Sequence[float]]
) -> dict[str, pd.DataFrame]:
    """The points, every fit's parameters and curve, and the likelihood over (σ, β)."""
    fits = [
        ("single", gaussian_fit(*single)),
        *(("panel", gaussian_fit(*pair)) for pair in panel),
        ("learned", gaussian_fit(*single, optimize=True)),
        ("learned", four_parameter_fit()),
    ]
    grid = np.linspace(-0.05, 1.05, 221)
    curves = []
    for number, (_, model) in enumerate(fits):
        mean, std = model.predict(grid[:, None], return_std=True)
        _, function_std = model.predict(grid[:, None], return_std=True, include_noise=False)
        columns = {"x": grid, "mean": mean, "std": std, "function_std": function_std}
        curves.append(pd.DataFrame({"fit": number, **columns}))
    surface = [
        (sigma, beta, gaussian_fit(beta, sigma).log_marginal_likelihood_)
        for sigma in np.geomspace(0.02, 1, 36)
        for beta in np.geomspace(1, 300, 36)
    ]
    return {
        "points": pd.DataFrame({"x": INPUTS[:, 0], "t": TARGETS}),
        "fits": pd.DataFrame(
            {"fit": number, "use": use, **_parameters(model)}
            for number, (use, model) in enumerate(fits)
        ),
        "curves": pd.concat(curves),
        "surface": pd.DataFrame(surface, columns=["sigma", "beta", "log_likelihood"]),
    }


def _parameters(model: Any) -> dict[str, Any]:
    """A fit's hyperparameters, under the names that the book gives them."""
    rbf, *others = getattr(model.kernel_, "parts", [model.kernel_])
    sigma = float(np.squeeze(rbf.lengthscale))
    thetas = [rbf.variance, sigma**-2, *(part.variance for part in others)]
    return {
        "kernel": "four-parameter" if others else "Gaussian",
        "beta": 1 / model.noise_,
        "sigma": sigma,
        **{f"theta{index}": float(theta) for index, theta in enumerate(thetas)},
        "log_likelihood": model.log_marginal_likelihood_,
    }
