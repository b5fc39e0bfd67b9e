"""These tests need anndata and scanpy: `PYTHONPATH=.venv/single-cell pytest tests/single_cell`."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse


@pytest.fixture
def cells():
    """Counts of three cell types from two donors, who differ in 30 abundant genes."""
    generator = np.random.default_rng(0)
    kind, donor = np.arange(240) % 3, np.arange(240) // 120
    by_kind, by_donor = generator.normal(size=(3, 120)) - 0.5, generator.normal(3, 0.4, (2, 30))
    log_rates = np.c_[by_kind[kind], by_donor[donor]]
    counts = generator.poisson(np.exp(log_rates) * generator.uniform(0.5, 2, (240, 1)))
    obs = pd.DataFrame(
        {"kind": pd.Categorical.from_codes(kind, ["T", "B", "NK"]), "donor": donor + 1},
        index=[f"cell{at}" for at in range(240)],
    )
    genes = pd.DataFrame(index=[f"G{at}" for at in range(150)])
    return anndata.AnnData(sparse.csr_matrix(counts, dtype=np.float32), obs, genes)
