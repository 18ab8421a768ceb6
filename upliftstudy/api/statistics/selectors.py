"""What it costs to pick a model by one metric when another is the objective."""

from typing import Literal, Unpack

from upliftstudy.api.results import StatisticResult
from upliftstudy.api.statistics.options import Options, Tables, estimate, with_options


@with_options
def selector_value(
    data: Tables,
    *,
    selector: str,
    objective: str,
    unit: str | None = None,
    pick: Literal["rotate", "same"] = "rotate",
    **options: Unpack[Options],
) -> StatisticResult:
    """The objective, on its own scale, of the model that the selector picks.

    >>> upliftstudy.selector_value(jobs, selector="qini", objective="policy_risk", unit="instance").estimate < 1
    True
    """
    statistic = {"kind": "selector_value", "selector": selector, "objective": objective, "pick": pick}
    return estimate(data, statistic, unit, options)


@with_options
def selector_gain(
    data: Tables,
    *,
    selector: str,
    objective: str,
    unit: str | None = None,
    pick: Literal["rotate", "same"] = "rotate",
    **options: Unpack[Options],
) -> StatisticResult:
    """How much better the selector's pick is on the objective than a model picked at random.

    >>> upliftstudy.selector_gain(jobs, selector="policy_risk", objective="policy_risk", pick="same",
    ...                           unit="instance", about="sample").conf_low > 0
    True
    """
    statistic = {"kind": "selector_gain", "selector": selector, "objective": objective, "pick": pick}
    return estimate(data, statistic, unit, options)


@with_options
def selector_regret(
    data: Tables,
    *,
    selector: str,
    objective: str,
    unit: str | None = None,
    pick: Literal["rotate", "same"] = "rotate",
    **options: Unpack[Options],
) -> StatisticResult:
    """How much better the objective's own pick is on the objective than the selector's pick.

    >>> upliftstudy.selector_regret(jobs, selector="qini", objective="policy_risk", unit="instance").n_units
    10
    """
    statistic = {"kind": "selector_regret", "selector": selector, "objective": objective, "pick": pick}
    return estimate(data, statistic, unit, options)
