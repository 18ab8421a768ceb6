"""How far two metrics agree on the order of the models."""

from typing import Unpack

from upliftstudy.api.results import StatisticResult
from upliftstudy.api.statistics.options import Options, Tables, estimate, with_options


@with_options
def alignment(
    data: Tables,
    *,
    metric: str,
    reference: str,
    unit: str | None = None,
    min_models: int = 4,
    **options: Unpack[Options],
) -> StatisticResult:
    """The Spearman correlation across models between a metric and a reference, both turned so that higher is better.

    >>> upliftstudy.alignment(ihdp, metric="auuc", reference="sqrt_pehe", unit="instance").estimate > 0
    True
    """
    statistic = {"kind": "alignment", "metric": metric, "reference": reference, "min_models": min_models}
    return estimate(data, statistic, unit, options)


@with_options
def paired_gap(
    data: Tables,
    *,
    metric: str,
    reference: str,
    baseline: str,
    unit: str | None = None,
    min_models: int = 4,
    **options: Unpack[Options],
) -> StatisticResult:
    """How much better `metric` aligns with `reference` than `baseline` does, on the same models.

    >>> upliftstudy.paired_gap(ihdp, metric="auuc", baseline="qini", reference="sqrt_pehe", unit="instance",
    ...                        expect={"above": 0}).evidence
    'supported'
    """
    statistic = {
        "kind": "paired_gap",
        "metric": metric,
        "reference": reference,
        "min_models": min_models,
        "baseline": baseline,
    }
    return estimate(data, statistic, unit, options)


@with_options
def concordance(
    data: Tables, *, metric: str, reference: str, unit: str | None = None, **options: Unpack[Options]
) -> StatisticResult:
    """The share of model pairs that a metric and a reference order alike. A tie counts a half.

    >>> upliftstudy.concordance(ihdp, metric="auuc", reference="sqrt_pehe", unit="instance").estimate > 0.5
    True
    """
    statistic = {"kind": "concordance", "metric": metric, "reference": reference}
    return estimate(data, statistic, unit, options)


@with_options
def winner_agreement(
    data: Tables, *, metric: str, reference: str, unit: str | None = None, **options: Unpack[Options]
) -> StatisticResult:
    """1 in an instance if every model that is best on `metric` is best on `reference`, and otherwise 0.

    >>> upliftstudy.winner_agreement(ihdp, metric="qini", reference="sqrt_pehe", unit="instance").method
    'exact'
    """
    statistic = {"kind": "winner_agreement", "metric": metric, "reference": reference}
    return estimate(data, statistic, unit, options)
