"""Statistics of named models."""

from typing import Unpack

from upliftstudy.api.results import StatisticResult
from upliftstudy.api.statistics.options import Options, PublishedOptions, Tables, estimate, with_options
from upliftstudy.spec.statistic import Scale


@with_options
def mean(
    data: Tables, *, metric: str, model: str, unit: str | None = None, **options: Unpack[PublishedOptions]
) -> StatisticResult:
    """One model's mean of a metric in each instance, on the metric's own scale.

    >>> upliftstudy.mean(ihdp, metric="sqrt_pehe", model="s_learner", unit="instance").n_units
    100
    """
    statistic = {"kind": "mean", "metric": metric, "model": model}
    return estimate(data, statistic, unit, options)


@with_options
def model_difference(
    data: Tables,
    *,
    metric: str,
    model: str,
    baseline: str,
    unit: str | None = None,
    scale: Scale = "difference",
    **options: Unpack[PublishedOptions],
) -> StatisticResult:
    """How much better `model` is than `baseline`: positive when it is better, whichever way the metric runs.

    With `scale="ratio"` it is how many times better, so that no difference is 1.

    >>> upliftstudy.model_difference(ihdp, metric="sqrt_pehe", model="t_learner", baseline="r_learner",
    ...                              unit="instance", expect={"above": 0}).verdict
    'pass'
    """
    statistic = {"kind": "model_difference", "metric": metric, "model": model, "baseline": baseline} | _scaled(scale)
    return estimate(data, statistic, unit, options)


@with_options
def rank(
    data: Tables, *, metric: str, model: str, unit: str | None = None, **options: Unpack[Options]
) -> StatisticResult:
    """A model's rank among the candidates in each instance: 1 is best, and ties are averaged.

    >>> upliftstudy.rank(ihdp, metric="sqrt_pehe", model="r_learner", unit="instance", expect={"above": 3}).verdict
    'pass'
    """
    statistic = {"kind": "rank", "metric": metric, "model": model}
    return estimate(data, statistic, unit, options)


@with_options
def wins(
    data: Tables, *, metric: str, model: str, unit: str | None = None, **options: Unpack[Options]
) -> StatisticResult:
    """1 in an instance where a model is strictly the best of the candidates, and otherwise 0.

    >>> upliftstudy.wins(ihdp, metric="sqrt_pehe", model="dr_learner", about="table", summary="sum").estimate
    0.0
    """
    statistic = {"kind": "wins", "metric": metric, "model": model}
    return estimate(data, statistic, unit, options)


@with_options
def best(
    data: Tables,
    *,
    metric: str,
    model: str,
    unit: str | None = None,
    scale: Scale = "difference",
    **options: Unpack[PublishedOptions],
) -> StatisticResult:
    """The smallest of a model's mean leads over its rivals. Above 0, it beats every one of them.

    >>> upliftstudy.best(ihdp, metric="sqrt_pehe", model="r_learner", unit="instance", expect={"above": 0}).evidence
    'contradicted'
    """
    statistic = {"kind": "best", "metric": metric, "model": model} | _scaled(scale)
    return estimate(data, statistic, unit, options)


def _scaled(scale: Scale) -> dict[str, str]:
    """The default stays out of a spec that is written from the result."""
    return {} if scale == "difference" else {"scale": scale}
