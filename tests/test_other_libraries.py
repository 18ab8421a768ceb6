"""The mappings that the manual's table states."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate

from tests.helpers import needs_causalml, trial
from upliftstudy import InputError, metrics

N = 2000


@pytest.fixture(scope="module")
def arrays():
    score, t, y = (trial(N)[name].to_numpy().copy() for name in ("good", "t", "y"))
    # The libraries differ only in what they do while an arm is absent, so the top row adds nothing to any of them.
    top = np.argsort(-score)[:2]
    t[top], y[top] = (0, 1), 0
    return score, t, y


@needs_causalml
def test_causalml(arrays):
    from causalml.metrics import auuc_score, qini_score

    score, t, y = arrays
    table, effect = pd.DataFrame({"y": y, "w": t, "model": score}), y[t == 1].mean() - y[t == 0].mean()
    ours = metrics.qini(*arrays) * N / (N + 1)
    assert qini_score(table, normalize=False)["model"] == approx(ours)
    assert qini_score(table)["model"] == approx(ours / abs(t.sum() * effect))
    gain = metrics.auuc_gain(*arrays) * N / (N + 1) + N * effect / 2
    assert auuc_score(table, normalize=False)["model"] == approx(gain)


def test_scikit_uplift(arrays, monkeypatch):
    # scikit-uplift imports a helper that newer scikit-learn has removed.
    monkeypatch.setattr("sklearn.utils.extmath.stable_cumsum", lambda values: np.cumsum(values * 1.0), raising=False)
    from sklift.metrics import qini_curve, uplift_at_k, uplift_curve

    score, t, y = arrays
    for curve, ours in ((qini_curve, metrics.qini), (uplift_curve, metrics.auuc_gain)):
        depth, height = curve(y, score, t)
        assert np.trapezoid(height, depth) / N - height[-1] / 2 == approx(ours(*arrays))
    assert uplift_at_k(y, score, t, "overall", 0.3) == approx(metrics.uplift_at(*arrays, 30))


def test_the_scorer_receives_each_folds_treatment(arrays):
    score, t, y = arrays
    x, model = score[:, None], LinearRegression()
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(model, x, y, cv=KFold(3), scoring=metrics.scorer("auuc"), params={"treatment": t})
        search = GridSearchCV(model, {"fit_intercept": [True]}, cv=KFold(3), scoring=metrics.scorer("policy_risk"))
        assert search.fit(x, y, treatment=t).best_score_ < 0
    expected = [metrics.auuc(score[rows], t[rows], y[rows]) for _, rows in KFold(3).split(x)]
    assert found["test_score"] == approx(expected)
    with pytest.raises(InputError, match="enable_metadata_routing"):
        metrics.scorer()(model.fit(x, y), x, y)
