"""Statistics of other statistics. An operand is a mapping with its `kind`, or a class of `upliftstudy.kinds`."""

from typing import Literal, Unpack

from upliftstudy.api.results import StatisticResult
from upliftstudy.api.statistics.options import OperandLike, Options, Tables, estimate, with_options


@with_options
def difference(
    data: Tables, *, of: OperandLike, minus: OperandLike, unit: str | None = None, **options: Unpack[Options]
) -> StatisticResult:
    """One statistic minus another, paired by instance.

    >>> gain, prefix = ({"kind": "alignment", "metric": m, "reference": "sqrt_pehe"} for m in ("auuc_gain", "auuc"))
    >>> upliftstudy.difference(ihdp, of=gain, minus=prefix, unit="instance").n_units
    100
    """
    statistic = {"kind": "difference", "of": of, "minus": minus}
    return estimate(data, statistic, unit, options)


@with_options
def design_effect(
    data: Tables,
    *,
    of: OperandLike,
    rho: float,
    unit: str | None = None,
    formula: Literal["corrected", "paper"] = "corrected",
    **options: Unpack[Options],
) -> StatisticResult:
    """A statistic whose interval is stretched to allow for a correlation `rho` between its units.

    >>> regret = {"kind": "selector_regret", "selector": "qini", "objective": "policy_risk"}
    >>> result = upliftstudy.design_effect(jobs, of=regret, rho=0.3, unit="instance", about="sample",
    ...                                    expect={"above": 0})
    >>> 0 <= result.details["breakdown_rho"] <= 1
    True
    """
    statistic = {"kind": "design_effect", "of": of, "rho": rho, "formula": formula}
    return estimate(data, statistic, unit, options)


@with_options
def ratio(
    data: Tables, *, of: OperandLike, over: OperandLike, unit: str | None = None, **options: Unpack[Options]
) -> StatisticResult:
    """The mean of one statistic over the mean of another, with the units resampled jointly.

    >>> regret = {"kind": "selector_regret", "selector": "qini", "objective": "policy_risk"}
    >>> best = {"kind": "selector_value", "selector": "policy_risk", "objective": "policy_risk"}
    >>> upliftstudy.ratio(jobs, of=regret, over=best, unit="instance").units().columns
    ['unit', 'of', 'over']
    """
    statistic = {"kind": "ratio", "of": of, "over": over}
    return estimate(data, statistic, unit, options)


@with_options
def contrast(
    data: Tables, *, of: OperandLike, minus: OperandLike, unit: str | None = None, **options: Unpack[Options]
) -> StatisticResult:
    """The difference between the means of two statistics over separate units.

    >>> gap = {"kind": "paired_gap", "metric": "auuc", "baseline": "qini", "reference": "sqrt_pehe"}
    >>> upliftstudy.contrast(ihdp, of=gap | {"where": {"outcome_mean": {"max": 10}}},
    ...                      minus=gap | {"where": {"outcome_mean": {"min": 10}}}, unit="instance").method
    'guarded'
    """
    statistic = {"kind": "contrast", "of": of, "minus": minus}
    return estimate(data, statistic, unit, options)


@with_options
def correlation(
    data: Tables,
    *,
    of: OperandLike,
    covariate: str,
    unit: str | None = None,
    across: Literal["units", "instances"] | None = None,
    **options: Unpack[Options],
) -> StatisticResult:
    """The Spearman correlation between a statistic and a column that is constant within an instance.

    Where a unit holds several instances, `across` says whether to correlate the units' means or all the instances.

    >>> qini = {"kind": "alignment", "metric": "qini", "reference": "sqrt_pehe"}
    >>> upliftstudy.correlation(ihdp, of=qini, covariate="outcome_kurtosis", unit="instance").units().columns
    ['unit', 'of', 'covariate']
    """
    statistic = {"kind": "correlation", "of": of, "covariate": covariate, "across": across}
    return estimate(data, statistic, unit, options)
