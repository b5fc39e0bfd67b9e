import numpy as np
import pytest
from sklearn.datasets import load_digits


@pytest.fixture(scope="session")
def digits():
    """Training rows and labels, then held-out rows and labels."""
    Y, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(Y))
    return Y[order[:400]], labels[order[:400]], Y[order[400:700]], labels[order[400:700]]


@pytest.fixture(scope="session")
def sheet():
    """Training and held-out rows from a noisy curved sheet, in units far from 1."""
    random = np.random.default_rng(0)
    latent = random.uniform(-1.5, 1.5, (450, 2))
    Y = np.sin(latent @ random.normal(size=(2, 10)) + random.random(10))
    Y = 500 + 40 * (Y + 0.05 * random.normal(size=Y.shape))
    return Y[:250], Y[250:]
