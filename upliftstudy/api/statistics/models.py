"""Statistics of named models."""

from typing import Unpack

from upliftstudy.api.results import StatisticResult
from upliftstudy.api.statistics.estimating import Tables, estimate
from upliftstudy.api.statistics.options import Options, PublishedOptions, with_options


@with_options
def mean(data: Tables, *, metric: str, model: str, unit: str, **options: Unpack[PublishedOptions]) -> StatisticResult:
    """One model's mean of a metric in each instance, on the metric's own scale.

    >>> upliftstudy.mean(ihdp, metric="sqrt_pehe", model="s_learner", unit="instance").n_units
    100
    """
    statistic = {"kind": "mean", "metric": metric, "model": model}
    return estimate(data, statistic, unit, options)


@with_options
def model_difference(
    data: Tables, *, metric: str, model: str, baseline: str, unit: str, **options: Unpack[PublishedOptions]
) -> StatisticResult:
    """How much better `model` is than `baseline`: positive when it is better, whichever way the metric runs.

    >>> upliftstudy.model_difference(ihdp, metric="sqrt_pehe", model="t_learner", baseline="r_learner",
    ...                              unit="instance", expect={"above": 0}).verdict
    'pass'
    """
    statistic = {"kind": "model_difference", "metric": metric, "model": model, "baseline": baseline}
    return estimate(data, statistic, unit, options)


@with_options
def rank(data: Tables, *, metric: str, model: str, unit: str, **options: Unpack[Options]) -> StatisticResult:
    """A model's rank among the candidates in each instance: 1 is best, and ties are averaged.

    >>> upliftstudy.rank(ihdp, metric="sqrt_pehe", model="r_learner", unit="instance", expect={"above": 3}).verdict
    'pass'
    """
    statistic = {"kind": "rank", "metric": metric, "model": model}
    return estimate(data, statistic, unit, options)


@with_options
def best(data: Tables, *, metric: str, model: str, unit: str, **options: Unpack[PublishedOptions]) -> StatisticResult:
    """The smallest of a model's mean leads over its rivals. Above 0, it beats every one of them.

    >>> upliftstudy.best(ihdp, metric="sqrt_pehe", model="r_learner", unit="instance", expect={"above": 0}).evidence
    'contradicted'
    """
    statistic = {"kind": "best", "metric": metric, "model": model}
    return estimate(data, statistic, unit, options)
