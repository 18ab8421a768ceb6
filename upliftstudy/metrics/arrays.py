"""Each metric as a function of plain arrays."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from upliftstudy.errors import InputError
from upliftstudy.metrics.catalog import METRICS, ScoreMetric, checked_percents, curve_columns, find_column
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.ranking import Ties
from upliftstudy.metrics.sample import Sample, flags, numbers, propensities


def evaluate(
    name: str,
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    propensity: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """One metric by its column name. With a propensity, a ranking metric takes its weighted form."""
    scores = numbers(score, "score")
    known = None if propensity is None else propensities(propensity, "propensity", len(scores))
    sample = Sample(flags(treatment, "treatment", len(scores)), numbers(outcome, "outcome", len(scores)), known)
    sample.require_both_arms("treatment")
    column, model = find_column(name), Evaluation(scores, sample, ties)
    assert column is not None
    if isinstance(column.metric, ScoreMetric):
        if not column.metric.applies(sample):
            raise InputError(f"{name} needs an outcome of 0 or 1.")
        return column.metric.compute(model)
    forms = [form for _, metric, form, _ in curve_columns(sample, [column.percent]) if metric is column.metric]
    return float(column.metric.compute(model.curve(forms[-1]), column.percent))


class ArrayMetric(Protocol):
    def __call__(
        self,
        score: ArrayLike,
        treatment: ArrayLike,
        outcome: ArrayLike,
        *,
        propensity: ArrayLike | None = None,
        ties: Ties = "average",
    ) -> float: ...


class BudgetMetric(Protocol):
    def __call__(
        self,
        score: ArrayLike,
        treatment: ArrayLike,
        outcome: ArrayLike,
        percent: float = 30,
        *,
        propensity: ArrayLike | None = None,
        ties: Ties = "average",
    ) -> float: ...


def array_metric(name: str, on_example: float) -> ArrayMetric:
    def metric(
        score: ArrayLike,
        treatment: ArrayLike,
        outcome: ArrayLike,
        *,
        propensity: ArrayLike | None = None,
        ties: Ties = "average",
    ) -> float:
        return evaluate(name, score, treatment, outcome, propensity, ties)

    metric.__name__, metric.__qualname__, metric.__doc__ = name, name, _docstring(name, name, "", on_example)
    return metric


def budget_metric(name: str, on_example: float) -> BudgetMetric:
    def metric(
        score: ArrayLike,
        treatment: ArrayLike,
        outcome: ArrayLike,
        percent: float = 30,
        *,
        propensity: ArrayLike | None = None,
        ties: Ties = "average",
    ) -> float:
        budget = np.format_float_positional(checked_percents([percent])[0], trim="-")
        return evaluate(f"{name}_{budget}", score, treatment, outcome, propensity, ties)

    metric.__name__, metric.__qualname__, metric.__doc__ = name, name, _docstring(name, f"{name}_P", ", 50", on_example)
    return metric


def _docstring(function: str, name: str, budget: str, on_example: float) -> str:
    formula = next(metric.formula for metric in METRICS if metric.name == name)
    return f"""{function}: {formula.replace("P%", "`percent`")}.

    `treatment` is 0/1 or true/false. With a `propensity`, ranking and policy metrics weight the rows by it.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.{function}(score, treatment, outcome{budget}), 3)
    {on_example}
    """


def _against_truth(name: str, score: ArrayLike, effect: ArrayLike) -> float:
    scores = numbers(score, "score")
    if not len(scores):
        raise InputError("score has no rows.")
    unused = np.zeros(len(scores))
    sample = Sample(unused > 0, unused, effect=numbers(effect, "effect", len(scores)))
    metric = next(metric for metric in METRICS if isinstance(metric, ScoreMetric) and metric.name == name)
    return metric.compute(Evaluation(scores, sample))


def sqrt_pehe(score: ArrayLike, effect: ArrayLike) -> float:
    """The root mean squared error of the score against the true effect.

    >>> upliftstudy.metrics.sqrt_pehe([1, 5], [4, 2])
    3.0
    """
    return _against_truth("sqrt_pehe", score, effect)


def ate_error(score: ArrayLike, effect: ArrayLike) -> float:
    """The absolute mean error of the score against the true effect.

    >>> upliftstudy.metrics.ate_error([1, 5], [4, 4])
    1.0
    """
    return _against_truth("ate_error", score, effect)
