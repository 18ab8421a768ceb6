import numpy as np
import pytest
import sklearn
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold

from tests.helpers import needs_causalml
from upliftstudy import InputError, metrics

random = np.random.default_rng(0)
X, T = random.uniform(-1, 1, (800, 2)), random.random(800) < 0.5
Y = (random.random(800) < 0.5 + 0.45 * X[:, 0] * (2 * T - 1)) * 1


@pytest.fixture(autouse=True)
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def built(path, **settings):
    module, _, name = path.rpartition(".")
    return getattr(pytest.importorskip(module), name)(**settings)


def causalml(*case):
    return pytest.param(*case, marks=needs_causalml)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "settings", "grid"),
    [
        ("econml.metalearners.TLearner", {"models": Ridge()}, {"models__alpha": [1e9, 1]}),
        (
            "econml.dr.DRLearner",
            {"model_regression": Ridge(), "model_propensity": LogisticRegression()},
            {"model_final": [Ridge(1e9), Ridge()]},
        ),
        (
            "econml.dml.CausalForestDML",
            {"n_estimators": 8, "model_y": Ridge(), "model_t": Ridge()},
            {"min_samples_leaf": [900, 20]},
        ),
        ("econml.grf.CausalForest", {"n_estimators": 8, "n_jobs": 1}, {"min_samples_leaf": [900, 20]}),
        causalml("causalml.inference.meta.BaseTRegressor", {"learner": Ridge()}, {"learner__alpha": [1e9, 1]}),
        causalml("causalml.inference.meta.BaseXRegressor", {"learner": Ridge()}, {"learner__alpha": [1e9, 1]}),
        causalml(
            "causalml.inference.tree.UpliftTreeClassifier", {"control_name": "z"}, {"min_samples_leaf": [900, 50]}
        ),
        causalml(
            "causalml.inference.tree.UpliftRandomForestClassifier",
            {"control_name": "z", "n_jobs": 1},
            {"min_samples_leaf": [900, 50]},
        ),
    ],
)
def test_a_search_finds_the_setting_that_learns_the_effect(path, settings, grid):
    search = GridSearchCV(
        metrics.searchable(built(path, **settings)), grid, scoring=metrics.scorer("dr_loss"), cv=2, error_score="raise"
    )
    search.fit(X, Y, treatment=T, mu0=np.full(800, 0.5), mu1=np.full(800, 0.5))
    assert search.best_index_ == 1
    assert np.corrcoef(search.predict(X), X[:, 0])[0, 1] > 0.6


def test_a_misspelt_setting_is_refused():
    with pytest.raises(InputError, match='Did you mean "models"'):
        metrics.searchable(built("econml.metalearners.TLearner", models=Ridge())).set_params(model__alpha=1)


def test_a_search_weighs_its_scores_by_sample_weight():
    weight, model = np.where(X[:, 1] > 0, 9.0, 1.0), LinearRegression().set_fit_request(sample_weight=False)
    search = GridSearchCV(model, {}, scoring=metrics.scorer("auuc_gain"), cv=KFold(2))
    search.fit(X, Y, treatment=T, sample_weight=weight)
    score = LinearRegression().fit(X[400:], Y[400:]).predict(X[:400])
    weighted = metrics.auuc_gain(score, T[:400], Y[:400], weight=weight[:400])
    assert search.cv_results_["split0_test_score"][0] == approx(weighted)
    assert weighted != approx(metrics.auuc_gain(score, T[:400], Y[:400]))
