"""The mappings that the manual's table states."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from pytest import approx
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate

import upliftstudy
from tests.helpers import needs_causalml, observational, trial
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


@pytest.fixture(scope="module")
def observed():
    """A confounded holdout with a linear score, and nuisances fitted on other people."""
    fitting, held = observational(N, seed=1), observational(N)
    x, t, y = (fitting["x", "z"].to_numpy(), fitting["t"].to_numpy(), fitting["y"].to_numpy())
    features = held["x", "z"].to_numpy()
    mu0, mu1 = (LinearRegression().fit(x[t == arm], y[t == arm]).predict(features) for arm in (0, 1))
    nuisances = {"mu0": mu0, "mu1": mu1, "propensity": LogisticRegression().fit(x, t).predict_proba(features)[:, 1]}
    return (x, t, y), features, (Cate().effect(features), held["t"].to_numpy(), held["y"].to_numpy()), nuisances


class Cate:
    def effect(self, X, **_):
        return 1 + 0.7 * X[:, 0] + 0.2 * X[:, 1]

    const_marginal_effect = effect


@needs_causalml
def test_causalml_dr_score(observed):
    from causalml.metrics import dr_score
    from econml.validate.utils import calculate_dr_outcomes

    _, features, (score, t, y), given = observed
    e, table = given["propensity"], pd.DataFrame({"model": score})
    scores = calculate_dr_outcomes(t, y, np.column_stack([given["mu0"], given["mu1"]]), np.column_stack([1 - e, e]))
    assert dr_score(table.assign(d=scores), pseudo_outcome_col="d")["model"] == approx(
        metrics.dr_loss(score, t, y, **given)
    )
    # With nothing but the arms' means to learn, its own cross-fitting gives nearly the same scores.
    means = {"mu0": np.full(N, y[t == 0].mean()), "mu1": np.full(N, y[t == 1].mean()), "propensity": e}
    theirs = dr_score(table.assign(w=t, y=y), features, p=e, learner=DummyRegressor(), random_state=0)
    assert theirs["model"] == approx(metrics.dr_loss(score, t, y, **means), rel=0.01)


def test_econml_dr_tester(observed):
    from econml.validate import DRTester

    fitting, features, (score, t, y), given = observed
    tester = DRTester(model_regression=LinearRegression(), model_propensity=LogisticRegression(), cate=Cate())
    tester.fit_nuisance(features, t, y, *fitting).get_cate_preds(features, features)
    assert tester.evaluate_blp().params[0] == approx(metrics.calibration_slope(score, t, y, **given))
    theirs = tester.evaluate_uplift(percentiles=np.linspace(0, 100, 501), n_bootstrap=2)
    assert theirs.params[0] == approx(metrics.rate_qini(score, t, y, **given), rel=0.005)
    frame = pd.DataFrame({"s": score, "t": t, "y": y} | given)
    found = upliftstudy.compare(frame, treatment="t", outcome="y", scores="s", **{name: name for name in given})
    rate = found.tidy().filter(metric="rate_qini_dr")
    assert (rate["conf_high"] - rate["estimate"]).item() / 1.96 == approx(theirs.errs[0], rel=0.1)


def test_econml_r_scorer(observed):
    from econml.score import RScorer

    _, features, (score, t, y), _ = observed
    theirs = RScorer(model_y=LinearRegression(), model_t=LogisticRegression(), discrete_treatment=True, random_state=0)
    outcome_left, treatment_left = (np.ravel(one) for one in theirs.fit(y, t, X=features).lineardml_.residuals_[:2])
    frame = pd.DataFrame({"s": score, "t": t, "y": y, "m": y - outcome_left, "e": t - treatment_left})
    columns = {"treatment": "t", "outcome": "y", "scores": "s", "mu0": "m", "mu1": "m", "propensity": "e"}
    loss = upliftstudy.compare(frame, **columns, replicates=100).tidy().filter(metric="r_loss")
    assert 1 - loss["estimate"].item() / loss["chance"].item() == approx(theirs.score(Cate()))


def test_a_scorer_receives_each_folds_outcome_models(observed):
    _, features, (_, t, y), given = observed
    model, scoring = LinearRegression(), {name: metrics.scorer(name) for name in ("dr_loss", "rate_qini")}
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(model, features, y, cv=KFold(2), scoring=scoring, params={"treatment": t} | given)
        with pytest.raises(InputError, match="needs both mu0 and mu1"):
            scoring["dr_loss"](model.fit(features, y), features, y, treatment=t)
    first, half = slice(N // 2), slice(N // 2, None)
    arrays = model.fit(features[half], y[half]).predict(features[first]), t[first], y[first]
    roles = {name: one[first] for name, one in given.items()}
    assert found["test_dr_loss"][0] == approx(-metrics.dr_loss(*arrays, **roles))
    assert found["test_rate_qini"][0] == approx(metrics.rate_qini(*arrays, propensity=roles["propensity"]))
