"""Every metric: its name, direction, formula and code. A new metric is one entry in `METRICS`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.metrics import from_scores
from upliftstudy.metrics.adjustment import NAMED, PLAIN, Adjustment
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.definitions import Column, CurveMetric, Direction, FromMeans, ScoreMetric
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Floats, Sample

DEFAULT_PERCENTS = (10.0, 20.0, 30.0, 50.0)


def _qini(curve: Curve, _: float) -> Floats:
    return curve.qini_area - curve.treated[..., -1] * curve.average_effect / 2


def _treated_first(curve: Curve, _: float) -> Floats:
    """H = area(T·[both arms are present]) − T(n)/2. Adding c to every treated outcome adds c·H to Qini."""
    return curve.both_arms_area - curve.treated[..., -1] / 2


def _concordant(treated: Floats, control: Floats, treated_sum: Floats, control_sum: Floats) -> Floats:
    return 2 * (treated_sum - control_sum) - (treated - control)


def _rate_autoc(curve: Curve, _: float) -> Floats:
    """TOC(k) is the sum of G in the top k, over k, minus the mean of G."""
    with np.errstate(divide="ignore"):
        per_row = 1 / curve.depth
    per_row[curve.depth == 0] = 0
    top_means = (curve.mean(sums, per_row) for sums in (curve.treated_sum, curve.control_sum))
    return curve.effect_of(*top_means) - curve.mean_effect


def _rate_qini(curve: Curve, _: float) -> Floats:
    """TOC(k)·k is the sum of G in the top k, minus k times the mean of G."""
    effect_sum = curve.effect_of(curve.mean(curve.treated_sum), curve.mean(curve.control_sum))
    return (effect_sum - curve.mean_effect * curve.mean(curve.depth)) / curve.size


def _policy_value_area(curve: Curve, _: float) -> Floats:
    return curve.treating_no_one + curve.effect_of(curve.areas.treated_sum, curve.areas.control_sum) / curve.size


def _principled_uplift(curve: Curve, _: float) -> Floats:
    """S is the running sum of (2t − 1)(2y − 1), which is 1 for the A rows with t = y and −1 for the other D.

    The best order puts those A first, and its area above the chord is A·D/n.
    """
    ends = (sums[..., -1] for sums in (curve.treated, curve.control, curve.treated_sum, curve.control_sum))
    total, area, size = _concordant(*ends), _concordant(*curve.areas), curve.size
    with np.errstate(divide="ignore", invalid="ignore"):
        best = (size + total) * (size - total) / (4 * size)
        return np.where(best > 0, (area - total / 2) / best, np.nan)


def _uplift_at(curve: Curve, percent: float) -> Floats:
    top = curve.top(percent)
    return np.where(top.has_both_arms, top.average_effect, np.nan)


def _random_policy_value(curve: Curve, percent: float) -> Floats:
    share = curve.top(percent).size / curve.size
    return curve.treating_no_one * (1 - share) + curve.treating_everyone * share


def _of_means(name: str, formula: str, means: FromMeans, role: str, better: Direction | None = "lower") -> ScoreMetric:
    return ScoreMetric(name, formula, means, (role,), better=better, resampled=means)


def _calibration(name: str, bins: int, studies_only: bool) -> ScoreMetric:
    by = "decile" if bins == 10 else f"{bins} quantiles"
    formula = f"size-weighted gap between mean score and observed uplift, by {by}"
    return ScoreMetric(name, formula, partial(from_scores.calibration_error, bins), studies_only=studies_only)


METRICS: list[CurveMetric | ScoreMetric] = [
    CurveMetric(
        "qini",
        "area under the Qini curve T·u, minus the area under its chord",
        _qini,
        "ranking",
        grows=True,
    ),
    CurveMetric(
        "auuc",
        "area under the prefix-mean uplift u, minus half the average effect",
        lambda curve, _: curve.area(curve.uplift) - curve.average_effect / 2,
        "ranking",
        chance=lambda curve, _: curve.average_effect / 2,
    ),
    CurveMetric(
        "auuc_gain",
        "area under the cumulative gain k·u, minus the area under its chord",
        lambda curve, _: curve.gain_area - curve.size * curve.average_effect / 2,
        "ranking",
        grows=True,
    ),
    CurveMetric(
        "uplift_at_P",
        "treated mean minus control mean among the top P% by score",
        _uplift_at,
        "ranking",
        chance=lambda curve, _: curve.average_effect,
        robust=True,
    ),
    CurveMetric(
        "qini_centered",
        "Qini after the average effect is taken off every treated outcome",
        lambda curve, percent: _qini(curve, percent) - curve.average_effect * _treated_first(curve, percent),
        "ranking",
        grows=True,
    ),
    CurveMetric(
        "treated_first",
        "how early the score puts the treated: what Qini gains from each unit of average effect",
        _treated_first,
        better=None,
        grows=True,
    ),
    CurveMetric(
        "one_arm_first",
        "area under k over the top rows that hold one arm: what auuc_gain loses to each unit of average effect",
        lambda curve, _: curve.area(curve.depth * ~curve.compares_arms),
        better=None,
        studies_only=True,
    ),
    CurveMetric(
        "puc",
        "area under the running sum of (2t − 1)(2y − 1) above its chord, as a share of the best order's",
        _principled_uplift,
        binary_only=True,
    ),
    CurveMetric(
        "qini_interleaving",
        "area under (T − k·p)·u: the part of Qini owed to how the arms interleave",
        lambda curve, _: curve.qini_area - curve.treated_share * curve.gain_area,
        grows=True,
    ),
    CurveMetric(
        "policy_value_at_P",
        "inverse-propensity mean outcome of treating the top P% by score",
        lambda curve, percent: curve.policy_value(curve.top(percent))[..., 0],
        "policy",
        chance=_random_policy_value,
        robust=True,
    ),
    CurveMetric(
        "rate_autoc",
        "mean over depths of the targeting operator characteristic (TOC)",
        _rate_autoc,
        "policy",
        robust=True,
    ),
    CurveMetric(
        "rate_qini",
        "mean over depths of TOC·k/n",
        _rate_qini,
        "policy",
        robust=True,
    ),
    CurveMetric(
        "policy_value_area",
        "area under the curve of policy value against the share treated",
        _policy_value_area,
        "policy",
        chance=lambda curve, _: (curve.treating_no_one + curve.treating_everyone) / 2,
    ),
    CurveMetric(
        "true_uplift_at_P",
        "true mean effect among the top P% by score",
        _uplift_at,
        "truth",
        chance=lambda curve, _: curve.average_effect,
    ),
    ScoreMetric(
        "policy_risk",
        'one minus the inverse-propensity mean outcome of "treat if score ≥ 0"',
        lambda model: float(model.risks(np.zeros(1))[0]),
        binary_only=True,
        resampled=from_scores.POLICY_RISK,
    ),
    _of_means(
        "sqrt_pehe", "root mean squared error of the score against the true effect", from_scores.SQRT_PEHE, "effect"
    ),
    _of_means("ate_error", "absolute mean error of the score against the true effect", from_scores.ATE_ERROR, "effect"),
    _calibration("ece", 10, studies_only=False),
    _calibration("ece_5", 5, studies_only=True),
    _calibration("ece_20", 20, studies_only=True),
    _of_means("dr_loss", "mean squared gap between the score and the doubly robust effect", from_scores.DR_LOSS, "mu1"),
    _of_means("r_loss", "mean squared outcome residual that the score leaves unexplained", from_scores.R_LOSS, "mu1"),
    _of_means("calibration_slope", "slope of the doubly robust effect on the score", from_scores.SLOPE, "mu1", None),
]


def column_of(name: str, adjustment: Adjustment = PLAIN, percent: float = 100.0) -> Column:
    """By the name of an entry of `METRICS`."""
    return Column(next(metric for metric in METRICS if metric.name == name), percent, adjustment)


def find_column(name: str) -> Column | None:
    """The built-in metric behind a name that a user typed, if there is one."""
    stem, percent, adjustment = _parts_of(name)
    calibrated = name.endswith("_calibrated")
    return next((Column(metric, percent, adjustment, calibrated) for metric in METRICS if metric.name == stem), None)


@lru_cache(256)
def _parts_of(name: str) -> tuple[str | None, float, Adjustment]:
    """A metric's name as `METRICS` would list it, its budget and its adjustment."""
    stem = name.removesuffix("_calibrated")
    adjustment = max(
        (adjustment for adjustment in NAMED if stem.endswith(adjustment.suffix)), key=lambda one: len(one.suffix)
    )
    stem = stem.removesuffix(adjustment.suffix)
    if budget := re.fullmatch(r"(.+_at_)([0-9]+(?:\.[0-9]+)?)", stem):
        return budget[1] + "P", float(budget[2]), adjustment
    return None if stem.endswith("_P") else stem, 100.0, adjustment


def checked_percents(percents: Iterable[float]) -> tuple[float, ...]:
    unique = tuple(dict.fromkeys(float(percent) for percent in percents))
    for percent in unique:
        if not 0.001 <= percent <= 100:
            raise InputError(f"a budget (--at) is a percentage from 0.001 to 100; got {percent:g}.")
    return unique


def columns_for(sample: Sample, percents: Sequence[float], in_study: bool = False, binary: bool = True) -> list[Column]:
    """Every column that the sample allows. `binary` is false if it is part of one whose outcome is continuous."""
    of_curves = [
        Column(metric, percent, adjustment)
        for adjustment in NAMED
        for metric in METRICS
        if isinstance(metric, CurveMetric) and adjustment in metric.adjustments
        for percent in metric.columns(percents).values()
    ]
    columns = [column for column in of_curves if sample.allows(column.source(sample))]
    columns += [Column(metric) for metric in METRICS if isinstance(metric, ScoreMetric) and metric.applies(sample)]
    columns = [column for column in columns if in_study or not column.metric.studies_only]
    return [column for column in columns if not column.metric.binary_only or (binary and sample.binary)]


def values_of(model: Evaluation, columns: Sequence[Column]) -> dict[str, float]:
    """By column name. An undefined one is NaN."""
    values = dict.fromkeys((column.name for column in columns), np.nan)
    # Columns of one curve are taken together, since only the latest curve is kept. The plain one is wanted last.
    for column in sorted(
        columns, key=lambda column: (column.source(model.sample) == PLAIN, str(column.source(model.sample)))
    ):
        values[column.name] = column.value(model)
    return values


def all_metrics(model: Evaluation, percents: Sequence[float] = DEFAULT_PERCENTS) -> dict[str, float]:
    return values_of(model, columns_for(model.sample, percents))
