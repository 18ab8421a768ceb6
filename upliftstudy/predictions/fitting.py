"""Predictions with the nuisances that their features give."""

from dataclasses import replace

import numpy as np

from upliftstudy.predictions.nuisances import UNUSED_FEATURES, cross_fit
from upliftstudy.predictions.predictions import Predictions


def with_nuisances(predictions: Predictions) -> Predictions:
    """What the user gave is kept, and the rest is cross-fitted."""
    sample, features = predictions.sample, predictions.features
    if features is None:
        return predictions
    outcomes, chances = sample.mu1 is None, sample.propensity is None
    if not (outcomes or chances):
        return replace(predictions, features=None, notes=[*predictions.notes, UNUSED_FEATURES])
    arm = sample.treated.astype(np.intp)
    others = [*(predictions.scores[name] for name in sorted(predictions.scores)), *predictions.people_columns]
    others += [] if predictions.keys is None else predictions.keys.get_columns()
    found = cross_fit(features, arm, sample.outcome, predictions.clusters, sample.row_weight, outcomes, chances, others)
    if found.outcomes is not None:
        sample = replace(sample, mu0=found.outcomes[:, 0].copy(), mu1=found.outcomes[:, 1].copy())
    if found.chances is not None:
        sample = replace(sample, propensity=found.chances[:, 1].copy())
    return replace(predictions, sample=sample, features=None, fitted=found.fitted)
