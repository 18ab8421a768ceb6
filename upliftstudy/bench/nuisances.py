"""What a fold's models are judged with. Each is fitted and cached as a model is, under a name that none can have."""

from functools import partial

import numpy as np

from upliftstudy.bench.boosters import fingerprint
from upliftstudy.bench.estimators import Estimator, Training
from upliftstudy.bench.preprocessing import fitted_propensity
from upliftstudy.metrics.sample import Floats
from upliftstudy.predictions.learners import FeatureRows
from upliftstudy.predictions.nuisances import outcome_models

PROPENSITY, MU0, MU1 = NUISANCES = ("", "\nmu0", "\nmu1")
# Raise this when a change to `predictions.learners` changes predictions.
OUTCOME_REVISION = 1

_latest: dict[str, Floats] = {}
"""One fit gives both arms' outcomes, and their cells run one after the other."""


def _propensity(train: Training, rows: Floats) -> Floats:
    return fitted_propensity(train.features, train.treated, rows)


def _outcome(family: str, arm: int, train: Training, rows: Floats) -> Floats:
    key = fingerprint(train.features, train.treated, train.outcome, train.clusters, rows, family)
    if (both := _latest.pop(key, None)) is None:
        blend = outcome_models(train.features, train.treated.astype(np.intp), train.outcome, family, train.clusters)
        _latest.clear()
        both = _latest[key] = blend.predict(FeatureRows(rows, (0,) * rows.shape[1]))
    return both[:, arm].copy()


def nuisance_estimators(family: str, known_propensity: bool) -> dict[str, Estimator]:
    modules, revision = ("lightgbm", "sklearn.ensemble", "scipy.optimize"), f"{family} {OUTCOME_REVISION}"
    outcomes = {
        name: Estimator(partial(_outcome, family, arm), modules, boosted=False, revision=revision)
        for arm, name in enumerate((MU0, MU1))
        if family != "off"
    }
    return outcomes if known_propensity else {PROPENSITY: Estimator(_propensity, boosted=False), **outcomes}
