"""Predictions with the nuisances that their features give."""

from dataclasses import replace

from upliftstudy.predictions.nuisances import UNUSED_FEATURES, cross_fit
from upliftstudy.predictions.predictions import Predictions


def with_nuisances(predictions: Predictions) -> Predictions:
    """What the user gave is kept, and the rest is cross-fitted. Each guardrail gets outcome models of its own."""
    if (features := predictions.features) is None:
        return predictions
    arm = predictions.arm
    outcomes, chances = predictions.outcome.expected is None, predictions.chances is None
    if not (outcomes or chances or predictions.other.guardrails):
        return replace(predictions, features=None, notes=[*predictions.notes, UNUSED_FEATURES])
    others = [*predictions.score_columns, *predictions.people_columns]
    others += [] if predictions.keys is None else predictions.keys.get_columns()
    design = predictions.clusters, predictions.sample.row_weight
    if outcomes or chances:
        found = cross_fit(features, arm, predictions.sample.outcome, *design, outcomes, chances, others)
        predictions = replace(predictions.with_models(found.chances, found.outcomes), fitted=found.fitted)
    guardrails = {
        name: replace(
            outcome, expected=cross_fit(features, arm, outcome.observed, *design, True, False, others).outcomes
        )
        for name, outcome in predictions.other.guardrails.items()
    }
    return replace(predictions, features=None, other=replace(predictions.other, guardrails=guardrails))
