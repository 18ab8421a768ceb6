"""The six EconML estimators as anyone would fit them: the libraries' own classes, and nothing shared."""

import warnings

from econml.dml import CausalForestDML, NonParamDML
from econml.dr import DRLearner
from econml.metalearners import SLearner, TLearner, XLearner
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def plain_fold(fold):
    settings = {"n_estimators": 200, "learning_rate": 0.05, "colsample_bytree": 0.8, "random_state": fold.seed}
    settings |= {"n_jobs": 1, "verbosity": -1, "force_col_wise": True, "deterministic": True}
    mean, chance = LGBMRegressor(**settings), LGBMClassifier(**settings)
    crossed = {"cv": 3, "random_state": fold.seed}
    nuisances = {"model_y": mean, "model_t": chance, "discrete_treatment": True, **crossed}
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    models = {
        "s_learner": SLearner(overall_model=mean),
        "t_learner": TLearner(models=mean),
        "x_learner": XLearner(models=mean, propensity_model=logistic),
        "r_learner": NonParamDML(model_final=mean, **nuisances),
        "dr_learner": DRLearner(model_propensity=chance, model_regression=mean, model_final=mean, **crossed),
        "causal_forest": CausalForestDML(n_estimators=100, drate=False, n_jobs=1, **nuisances),
    }
    people = fold.sample
    with warnings.catch_warnings(action="ignore"):
        return {
            name: model.fit(people.outcome, people.treated * 1.0, X=fold.features, inference=None).effect(
                fold.to_predict
            )
            for name, model in models.items()
        }
