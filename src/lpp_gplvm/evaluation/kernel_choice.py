"""How to choose a kernel: candidates ranked by marginal likelihood and by leave-one-out error."""

import numpy as np
import pandas as pd

from lpp_gplvm.evaluation.regression import INPUTS, TARGETS
from lpp_gplvm.gp.kernels import RBF, Linear, Matern, Periodic, RationalQuadratic
from lpp_gplvm.models.regression import GPRegression

_KERNELS = {
    "RBF": RBF(),
    "Matérn 3/2": Matern(),
    "Rational quadratic": RationalQuadratic(),
    "RBF + linear": RBF() + Linear(),
    "Periodic": Periodic(),
    "Periodic + RBF": Periodic() + RBF(),
}


def kernel_choice_tables(seed: int) -> dict[str, pd.DataFrame]:
    """Fit each kernel to the ten-point example and to a seasonal series, and score the fits.

    The series has twelve simulated years of monthly values. The last two years are forecast.
    """
    years = np.arange(144)[:, None] / 12
    angle = 2 * np.pi * years[:, 0]
    series = 0.03 * years[:, 0] ** 2 + np.sin(angle) + 0.4 * np.cos(2 * angle)
    series += 0.2 * np.random.default_rng(seed).normal(size=len(series))
    data = {"Ten points": (INPUTS, TARGETS, 10), "Seasons and a trend": (years, series, 120)}
    fits = []
    for name, (x, y, n) in data.items():
        for title, kernel in _KERNELS.items():
            model = GPRegression(kernel, n_draws=0, random_state=seed).fit(x[:n], y[:n])
            ahead = np.sqrt(np.mean((model.predict(x[n:]) - y[n:]) ** 2)) if n < len(x) else np.nan
            fits.append((name, title, model.log_marginal_likelihood_, model.loo_error_, ahead))
    columns = ["dataset", "method", "log_likelihood", "loo_error", "forecast_error"]
    return {"fits": pd.DataFrame(fits, columns=columns)}
