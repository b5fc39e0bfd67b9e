import logging
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from lpp_gplvm import GPLVM, LPP, LPPGPLVM, PPCA, BackConstrainedGPLVM, Denoiser, GPRegression


@parametrize_with_checks(
    [
        GPRegression(),
        LPP(),
        PPCA(),
        Denoiser(),
        GPLVM(max_iter=5),
        LPPGPLVM(max_iter=5),
        LPPGPLVM(prior="ratio", max_iter=5),
        BackConstrainedGPLVM(max_iter=5, width=2.0),
    ]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline(digits):
    pipeline = make_pipeline(LPPGPLVM(max_iter=30, random_state=0), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"lppgplvm__n_components": [2, 3]}, cv=2).fit(*digits[:2])
    assert search.score(*digits[2:]) > 0.9


@pytest.mark.parametrize("kind", [GPLVM, LPPGPLVM, BackConstrainedGPLVM])
def test_the_seed_fixes_the_result_and_copies_agree(kind, sheet):
    model = kind(init="random", max_iter=10, random_state=3).fit(sheet[0][:60])
    np.testing.assert_array_equal(clone(model).fit(sheet[0][:60]).embedding_, model.embedding_)
    other = clone(model).set_params(random_state=4).fit(sheet[0][:60])
    assert not np.allclose(other.embedding_, model.embedding_)
    places = model.transform(sheet[1])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).transform(sheet[1]), places)


def test_data_frames_keep_their_names_and_index(sheet):
    frame = pd.DataFrame(sheet[0][:60].copy(), columns=list("abcdefghij"), index=np.arange(60) * 7)
    frame.iloc[3, 2] = np.nan
    model = LPPGPLVM(max_iter=10).set_output(transform="pandas").fit(frame)
    places, deviations = model.transform(frame, return_std=True)
    assert list(places.columns) == ["lppgplvm0", "lppgplvm1"]
    assert deviations.shape == (60, 2)
    for answer in (model.inverse_transform(places), *model.impute(frame, return_std=True)):
        assert answer.index.equals(frame.index)
        assert answer.columns.equals(frame.columns)


def test_progress_is_logged_off_a_terminal(sheet, caplog):
    with caplog.at_level(logging.INFO, "lpp_gplvm"):
        GPLVM(max_iter=3, verbose=False).fit(sheet[0][:30])
        assert not caplog.text
        GPLVM(max_iter=3, verbose=True).fit(sheet[0][:30])
    assert "GPLVM: step 1 of 3" in caplog.text


def test_progress_is_a_bar_on_a_terminal(sheet, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    GPLVM(max_iter=3, verbose=True).fit(sheet[0][:30])
    assert "0/3" in capsys.readouterr().err
