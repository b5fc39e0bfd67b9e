"""The tables of the demonstrations."""

import pandas as pd

from lpp_gplvm.evaluation.tables.typeset import Table, number, without_repeats


def kernel_ranking(fits: pd.DataFrame) -> Table:
    """The kernels on each data set, ranked by marginal likelihood and by leave-one-out error."""
    by_data = fits.groupby("dataset", sort=False)
    ranked = fits.assign(
        likelihood_rank=by_data["log_likelihood"].rank(ascending=False, method="min"),
        loo_rank=by_data["loo_error"].rank(method="min"),
    ).sort_values(["dataset", "likelihood_rank"], ascending=[False, True])
    shown = pd.DataFrame(
        {
            "Data": row.dataset,
            "Kernel": row.method,
            "Log likelihood": f"{number(row.log_likelihood, 1)} ({row.likelihood_rank:.0f})",
            "Leave-one-out error": f"{number(row.loo_error, 3)} ({row.loo_rank:.0f})",
            "Forecast error": number(row.forecast_error, 3),
        }
        for row in ranked.itertuples()
    )
    notes = ["Ranks are in brackets. Errors are root mean squares; the forecast is two years long."]
    return Table(ranked, without_repeats(shown, ["Data"]), notes)


def lost_frames(errors: pd.DataFrame) -> Table:
    """How evenly each fit moves, and how well it restores the frames that were left out."""
    means = errors.groupby(["frames", "method"], sort=False)[["step", "error"]].mean().reset_index()
    shown = means.assign(**{name: means[name].map("{:.2f}".format) for name in ("step", "error")})
    shown.columns = ["Frames", "Fit", "Longest step ÷ median", "Error ÷ linear interpolation's"]
    notes = [
        "Means over seeds. Without time, a lost frame is decoded between its neighbours' places."
    ]
    return Table(means, shown, notes)
