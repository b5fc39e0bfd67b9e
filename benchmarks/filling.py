"""Filling a fifth of each table's cells: error, coverage and time, beside scikit-learn's."""

import sys
import warnings

import numpy as np
from common import dataset, timed
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

from lpp_gplvm.data.builtin import READERS
from lpp_gplvm.data.sources import SOURCES, UCI_TABLES, mirror_folders
from lpp_gplvm.predict.filling import Filler

ROWS = 600
PUBLIC = "oil", "vehicle", "letters", "vowel", "satellite", "sonar", "spam", "digits"
BUNDLED = {"wine": load_wine, "cancer": load_breast_cancer, "diabetes": load_diabetes}
# From three hidden factors, and noise.
DRAWN = {
    "ratings": lambda z, random: np.clip(np.round(random.normal(3.6 + z)), 1, 5),
    "counts": lambda z, random: random.poisson(np.exp(z)),
    "amounts": lambda z, random: random.lognormal(z, 0.5),
}


def table(name, random):
    """Up to `ROWS` rows, with standardised columns."""
    if name in DRAWN:
        Y = DRAWN[name](random.normal(size=(ROWS, 3)) @ random.normal(0, 0.5, (3, 20)), random)
    elif name in UCI_TABLES:
        if (path := SOURCES[name].find_table(mirror_folders())) is None:
            sys.exit(f"{SOURCES[name].table} is in no folder of LPP_GPLVM_MIRROR.")
        Y = READERS[name]({path.name: path}).values
    else:
        Y = BUNDLED[name]().data if name in BUNDLED else dataset(name).values
    Y = random.permutation(Y)[:ROWS].astype(float)
    Y = Y[:, Y.std(axis=0) > 0]
    return (Y - Y.mean(axis=0)) / Y.std(axis=0)


def ours(H):
    _, first, own, counts = np.unique(np.nan_to_num(H, nan=np.inf), True, True, True, axis=0)
    return Filler(H[first], counts).fill(H, own, with_std=True)


def compare(name):
    """Print the table's line, and return our error over the best peer's."""
    random = np.random.default_rng(1)
    Y = table(name, random)
    H = np.where(gaps := random.random(Y.shape) < 0.2, np.nan, Y)
    trees = ExtraTreesRegressor(40, max_features=0.33, random_state=0)
    fills = [peer.fit_transform(H) for peer in (SimpleImputer(), KNNImputer(), IterativeImputer())]
    slow, forest = timed(lambda: IterativeImputer(trees, max_iter=3).fit_transform(H))
    fast, (filled, std) = timed(lambda: ours(H))
    errors = [np.sqrt(np.mean((fill - Y)[gaps] ** 2)) for fill in (*fills, forest, filled)]
    ratio = errors[-1] / min(errors[1:-1])
    covered = [np.mean(np.abs(filled - Y)[gaps] < z * std[gaps]) for z in (0.674, 1.645, 2.576)]
    cells = *errors, ratio, *covered, fast, slow
    print(f"| {name} | {' | '.join(f'{cell:.3f}' for cell in cells)} |", flush=True)
    return ratio


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    ours(np.where(np.eye(178, 13), np.nan, load_wine().data))  # Compiles.
    print(
        "| Table | Means | `KNNImputer` | `IterativeImputer` | Forest | Ours | Ours ÷ best "
        "| In 50% | In 90% | In 99% | Ours, s | Forest, s |\n" + "|---" * 12 + "|"
    )
    ratios = [compare(name) for name in sys.argv[1:] or (*PUBLIC, *BUNDLED, *DRAWN)]
    print(f"\nOurs ÷ best: {np.mean(ratios):.3f} on average, and {max(ratios):.3f} at worst.")
