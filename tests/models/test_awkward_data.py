import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.manifold import trustworthiness

from lpp_gplvm import GPLVM, LPP, LPPGPLVM, PPCA, BackConstrainedGPLVM

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore:.*further out than the rest"),
]

RANDOM = np.random.default_rng(0)
BASE = np.tanh(RANDOM.normal(size=(50, 2)) @ RANDOM.normal(size=(2, 6)))
BASE += 0.02 * RANDOM.normal(size=BASE.shape)
READ_ONLY = BASE.copy()
READ_ONLY.flags.writeable = False
CASES = {
    "duplicate rows": np.vstack([BASE, BASE[:20], BASE[:20]]),
    "a handful of distinct rows": np.tile(BASE[:4], (10, 1)),
    "constant columns": np.column_stack([BASE, np.full((50, 3), 2.7)]),
    "far more columns than rows": np.sin(BASE[:15] @ RANDOM.normal(size=(6, 1500))),
    "fewer rows than neighbours": BASE[:5],
    "one column": BASE[:, :1],
    "far-apart clusters": BASE + 1e4 * (np.arange(50) % 2)[:, None],
    "one huge outlier": np.vstack([BASE, np.full(6, 1e12)]),
    "tiny values": BASE * 1e-12,
    "huge values": BASE * 1e12,
    "integers": (BASE * 100).astype(np.int16),
    "float32": BASE.astype(np.float32),
    "read-only": READ_ONLY,
    "column-major": np.asfortranarray(BASE),
    "sparse": sparse.csr_array(np.where(BASE > -0.5, BASE, 0.0)),
}
LATENT = [
    *(
        kind(solver=solver, max_iter=15, random_state=0, **settings)
        for kind, settings in [(GPLVM, {}), (LPPGPLVM, {})]
        for solver in ("exact", "lattice", "inducing")
    ),
    LPPGPLVM(prior="ratio", max_iter=15, random_state=0),
    BackConstrainedGPLVM(max_iter=15, random_state=0),
]


@pytest.mark.parametrize("model", LATENT, ids=str)
@pytest.mark.parametrize("case", CASES)
def test_awkward_data_gives_a_finite_open_map(case, model):
    given = CASES[case]
    Y = given.toarray() if sparse.issparse(given) else given.astype(float)
    model = clone(model).fit(given)
    np.testing.assert_array_equal(given.toarray() if sparse.issparse(given) else given, Y)
    X = model.embedding_
    assert len(np.unique(X, axis=0)) == len(np.unique(Y, axis=0))
    assert np.median(pdist(np.unique(X, axis=0))) > 1e-3 * X.std()
    row = Y[:1] * 0.99
    answers = [*model.transform(row, return_std=True), model.score_samples(row)]
    answers += [*model.inverse_transform(X[:1], return_std=True), model.log_likelihood_]
    if hasattr(model, "impute") and Y.shape[1] > 1:
        answers += model.impute(np.where(np.arange(Y.shape[1]) == 0, np.nan, row), return_std=True)
    assert all(np.isfinite(answer).all() for answer in answers)


@pytest.mark.parametrize("model", [LPP(), PPCA()], ids=str)
@pytest.mark.parametrize("case", CASES)
def test_awkward_data_in_the_linear_models(case, model):
    if case == "one column" or (case == "one huge outlier" and isinstance(model, PPCA)):
        with pytest.raises(ValueError, match="only 1 direction"):
            model.fit(CASES[case])
    else:
        X = model.fit_transform(CASES[case])
        assert np.isfinite(X).all()
        assert X[:50].std(axis=0).min() > 1e-6 * X[:50].std()


@pytest.mark.parametrize("case", ["one huge outlier", "far-apart clusters"])
def test_extreme_distances_do_not_flatten_the_rest(case):
    X = LPPGPLVM(random_state=0).fit_transform(CASES[case])
    assert trustworthiness(BASE[::2], X[:50:2]) > 0.85


@pytest.mark.parametrize("model", [LATENT[3], LATENT[-1]], ids=str)
def test_a_column_that_never_varied_moves_no_new_row_but_marks_it_novel(model):
    model = clone(model).fit(CASES["constant columns"][:40])
    usual = CASES["constant columns"][40:]
    unusual = np.where(usual == 2.7, 1e4, usual)
    np.testing.assert_array_equal(model.transform(unusual), model.transform(usual))
    assert model.score_samples(unusual).max() < model.score_samples(usual).min()


def test_a_huge_outlier_is_reported():
    with pytest.warns(UserWarning, match=r"1 row\(s\) lie over 10 times further out"):
        GPLVM(max_iter=1).fit(CASES["one huge outlier"])


@pytest.mark.parametrize("model", [*LATENT[::3], LATENT[-1], LPP(), PPCA()], ids=str)
def test_hopeless_data_names_the_cause(model):
    with pytest.raises(ValueError, match="infinity"):
        model.fit(np.where(np.eye(50, 6), np.inf, BASE))
    with pytest.raises(ValueError, match=r"distinct rows|rows are all equal"):
        model.fit(np.full((10, 3), 0.1))
    with pytest.raises(ValueError, match="too small or too large"):
        model.fit(BASE * 1e200)
