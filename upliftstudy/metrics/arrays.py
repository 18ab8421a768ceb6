"""From a user's arrays to one metric."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from upliftstudy.errors import InputError
from upliftstudy.metrics.adjustment import ROBUST, WEIGHTED
from upliftstudy.metrics.definitions import Column, ScoreMetric
from upliftstudy.metrics.diagnostics import misfit
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.ranking import Ties
from upliftstudy.metrics.sample import Floats, Sample, flags, numbers, propensities, sampling_weights

_READERS = {"propensity": propensities, "weight": sampling_weights}


def evaluate(
    column: Column,
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    ties: Ties = "average",
    **roles: ArrayLike | None,
) -> float:
    """A curve metric is doubly robust if it has outcome models, and else weighted if it has a propensity."""
    _refuse_reordered(score=score, treatment=treatment, outcome=outcome, **roles)
    scores, metric = numbers(score, "score"), column.metric
    arms, outcomes = flags(treatment, "treatment", len(scores)), numbers(outcome, "outcome", len(scores))
    scores, sample = _with_roles(scores, Sample(arms, outcomes), roles)
    sample.require_both_arms("treatment")
    for message in _likely_slips(column, sample):
        warnings.warn(message, stacklevel=3)
    model = Evaluation(scores, sample, ties)
    needs_models = column.adjustment == ROBUST or (isinstance(metric, ScoreMetric) and "mu1" in metric.needs)
    if (sample.mu0 is None) != (sample.mu1 is None) or (needs_models and sample.mu1 is None):
        raise InputError(f"{column.name} needs both mu0 and mu1, the predicted outcomes without and with treatment.")
    if metric.binary_only and not sample.binary:
        raise InputError(f"{column.name} needs an outcome of 0 or 1.")
    if isinstance(metric, ScoreMetric):
        return column.value(model)
    allowed = (one for one in (ROBUST, WEIGHTED) if one in metric.adjustments and sample.allows(one))
    return replace(column, adjustment=next(allowed, column.adjustment)).value(model)


def against_truth(column: Column, score: ArrayLike, effect: ArrayLike, weight: ArrayLike | None) -> float:
    _refuse_reordered(score=score, effect=effect, weight=weight)
    scores = numbers(score, "score")
    if not len(scores):
        raise InputError("score has no rows.")
    unused = np.zeros(len(scores))
    sample = Sample(unused > 0, unused, effect=numbers(effect, "effect", len(scores)))
    return column.value(Evaluation(*_with_roles(scores, sample, {"weight": weight})))


def _likely_slips(column: Column, sample: Sample) -> list[str]:
    diagnostics = [] if sample.propensity is None else misfit(sample, sample.propensity, None)
    if (percent := column.percent) < 1:
        diagnostics.append(
            f"A budget of {percent:g} is {percent:g}%. For a share of {percent:g}, write {100 * percent:g}."
        )
    return diagnostics


def _with_roles(scores: Floats, sample: Sample, roles: dict[str, Any]) -> tuple[Floats, Sample]:
    if roles.get("propensity") is not None and np.ndim(roles["propensity"]) == 0:
        roles = roles | {"propensity": np.full(len(scores), roles["propensity"])}
    given: dict[str, Any] = {
        name: _READERS.get(name, numbers)(one, name, len(scores)) for name, one in roles.items() if one is not None
    }
    sample = replace(sample, **given)
    if sample.weight is not None and not sample.weight.all():
        return scores[sample.weight > 0], sample.take(sample.weight > 0)
    return scores, sample


def _refuse_reordered(**arrays: Any) -> None:
    """Arrays pair by position. pandas would pair these by label, so that is surely what was meant."""
    indexes = {name: one.index for name, one in arrays.items() if hasattr(getattr(one, "index", None), "equals")}
    names = list(indexes)
    for place, name in enumerate(names):
        for earlier in names[:place]:
            first, second = indexes[earlier], indexes[name]
            if (
                len(first) == len(second)
                and not first.equals(second)
                and first.symmetric_difference(second, sort=False).empty
            ):
                raise InputError(
                    f"the index of {earlier} and that of {name} hold the same labels in another order, but rows are "
                    "paired by position. Put them in one order, as with sort_index(), or pass .to_numpy()."
                )
