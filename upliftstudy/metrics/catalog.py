"""Every metric: its name, direction, formula and code. A new metric is one entry in `METRICS`."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Floats, Form, Sample

Direction: TypeAlias = Literal["higher", "lower"]

DEFAULT_PERCENTS = (10.0, 20.0, 30.0, 50.0)
SUFFIXES = {
    "_weighted": "rows weighted by inverse propensity",
    "_residual": "on the outcome minus a prediction of it",
    "_randomized": "on the randomized rows only",
    "_calibrated": "with the threshold chosen on selection rows instead of 0",
}


@dataclass(frozen=True)
class CurveMetric:
    """Read from running sums. A name that ends in `_P` is given at each budget P, which `compute` receives."""

    name: str
    formula: str
    compute: Callable[[Curve, float], Floats]
    family: Literal["ranking", "policy", "plain"] = "plain"
    """Ranking metrics come in every form. Policy metrics use the propensity when there is one."""
    chance: Callable[[Curve, float], Floats] = lambda curve, _: np.zeros_like(curve.size)
    """What a score that is unrelated to the effect earns."""
    better: Direction = "higher"
    grows: bool = False
    """Whether it is a count of outcomes, and so grows in step with the rows."""

    def columns(self, percents: Sequence[float]) -> dict[str, float]:
        if not self.name.endswith("_P"):
            return {self.name: 100.0}
        return {f"{self.name[:-1]}{percent:g}": percent for percent in percents}


@dataclass(frozen=True)
class ScoreMetric:
    """Needs the scores' values, not only their order."""

    name: str
    formula: str
    compute: Callable[[Evaluation], float]
    applies: Callable[[Sample], bool] = lambda _: True
    better: Direction = "lower"
    resampled: tuple[Callable[[Evaluation], Floats], Callable[[Floats], Floats]] | None = None
    """To have an interval: terms for each row, and the metric as a function of their means."""


def _uplift_at(curve: Curve, percent: float) -> Floats:
    top = curve.top(percent)
    return np.where((top.treated > 0) & (top.control > 0), top.uplift, np.nan)[..., 0]


def _random_policy_value(curve: Curve, percent: float) -> Floats:
    share = curve.treated_share
    no_one, everyone = curve.control_sum[..., -1] / (1 - share), curve.treated_sum[..., -1] / share
    return (no_one + (everyone - no_one) * curve.top(percent).size / curve.size) / curve.size


def _calibration_error(model: Evaluation) -> float:
    sizes, predicted, observed = model.deciles()
    usable = ~np.isnan(observed)
    return float(np.average(np.abs(predicted - observed)[usable], weights=sizes[usable])) if usable.any() else np.nan


def _errors(model: Evaluation) -> Floats:
    return np.asarray(model.score - np.asarray(model.sample.effect))


def _risk_terms(model: Evaluation) -> Floats:
    """Whether a row counts, whether it is treated, and what it adds to each arm's side of the policy's value."""
    sample, treats = model.sample, model.score >= 0
    counts = np.ones(len(sample)) if sample.randomized is None else sample.randomized * 1.0
    weights = sample.weights(model.risk_form)
    value = counts * sample.outcome * (1 if weights is None else weights)
    share = counts * (sample.treated if weights is None else sample.treated_share)
    return np.array([counts, share, value * (sample.treated & treats), value * (~sample.treated & ~treats)])


METRICS: list[CurveMetric | ScoreMetric] = [
    CurveMetric(
        "qini",
        "area under the Qini curve T·u, minus the area under its chord",
        lambda curve, _: curve.area(curve.qini) - curve.treated[..., -1] * curve.average_effect / 2,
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
        lambda curve, _: curve.area(curve.gain) - curve.size * curve.average_effect / 2,
        "ranking",
        grows=True,
    ),
    CurveMetric(
        "uplift_at_P",
        "treated mean minus control mean among the top P% by score",
        _uplift_at,
        "ranking",
        chance=lambda curve, _: curve.average_effect,
    ),
    CurveMetric(
        "qini_interleaving",
        "area under (T − k·p)·u: the part of Qini owed to how the arms interleave",
        lambda curve, _: curve.area(curve.qini) - curve.treated_share * curve.area(curve.gain),
        grows=True,
    ),
    CurveMetric(
        "policy_value_at_P",
        "inverse-propensity mean outcome of treating the top P% by score",
        lambda curve, percent: curve.policy_value(curve.top(percent))[..., 0],
        "policy",
        chance=_random_policy_value,
    ),
    CurveMetric(
        "rate_autoc",
        "mean over depths of the targeting operator characteristic (TOC)",
        lambda curve, _: curve.mean(curve.toc),
        "policy",
    ),
    CurveMetric(
        "rate_qini",
        "mean over depths of TOC·k/n",
        lambda curve, _: curve.mean(curve.toc * curve.depth) / curve.size,
        "policy",
    ),
    ScoreMetric(
        "policy_risk",
        'one minus the inverse-propensity mean outcome of "treat if score ≥ 0"',
        lambda model: float(model.risks(np.zeros(1))[0]),
        applies=lambda sample: sample.binary,
        resampled=(_risk_terms, lambda means: 1 - means[2] / means[1] - means[3] / (means[0] - means[1])),
    ),
    ScoreMetric(
        "sqrt_pehe",
        "root mean squared error of the score against the true effect",
        lambda model: float(np.sqrt(np.mean(_errors(model) ** 2))),
        applies=lambda sample: sample.effect is not None,
        resampled=(lambda model: _errors(model)[None] ** 2, lambda means: np.sqrt(means[0])),
    ),
    ScoreMetric(
        "ate_error",
        "absolute mean error of the score against the true effect",
        lambda model: float(abs(np.mean(_errors(model)))),
        applies=lambda sample: sample.effect is not None,
        resampled=(lambda model: _errors(model)[None], lambda means: np.abs(means[0])),
    ),
    ScoreMetric("ece", "size-weighted gap between mean score and observed uplift, by decile", _calibration_error),
]


@dataclass(frozen=True)
class Column:
    """A metric as a table names it: `uplift_at_30_weighted` is `uplift_at_P` at 30, with a suffix."""

    name: str
    metric: CurveMetric | ScoreMetric
    percent: float
    suffix: str

    @property
    def definition(self) -> str:
        formula = self.metric.formula.replace("P%", f"{self.percent:g}%")
        return f"{formula}, {SUFFIXES[self.suffix]}" if self.suffix else formula


def find_column(name: str) -> Column | None:
    """The built-in metric behind a column name, if there is one."""
    suffix = next((suffix for suffix in SUFFIXES if name.endswith(suffix)), "")
    stem, percent = name.removesuffix(suffix), 100.0
    if budget := re.fullmatch(r"(.+_at_)([0-9]+(?:\.[0-9]+)?)", stem):
        stem, percent = budget[1] + "P", float(budget[2])
    elif stem.endswith("_P"):
        return None
    return next((Column(name, metric, percent, suffix) for metric in METRICS if metric.name == stem), None)


def checked_percents(percents: Iterable[float]) -> tuple[float, ...]:
    unique = tuple(dict.fromkeys(float(percent) for percent in percents))
    for percent in unique:
        if not 0.001 <= percent <= 100:
            raise InputError(f"a budget (--at) is a percentage from 0.001 to 100; got {percent:g}.")
    return unique


def curve_columns(sample: Sample, percents: Sequence[float]) -> list[tuple[str, CurveMetric, Form, float]]:
    """Name, metric, curve and budget of each column that is read from a curve."""
    columns: list[tuple[str, CurveMetric, Form, float]] = []
    for form in sample.forms:
        for metric in METRICS:
            if isinstance(metric, CurveMetric) and (not form or metric.family == "ranking"):
                weighted = metric.family == "policy" and sample.propensity is not None
                source: Form = "_weighted" if weighted else form
                columns += [(name + form, metric, source, at) for name, at in metric.columns(percents).items()]
    return columns


def all_metrics(model: Evaluation, percents: Sequence[float] = DEFAULT_PERCENTS) -> dict[str, float]:
    """Every metric that the sample allows, by column name. An undefined one is NaN."""
    columns = curve_columns(model.sample, percents)
    values = dict.fromkeys((name for name, *_ in columns), np.nan)
    # A fold of a study can lack an arm among its randomized rows; what needs that arm is then NaN.
    with np.errstate(divide="ignore", invalid="ignore"):
        for form in reversed(model.sample.forms):
            for name, metric, source, percent in columns:
                if source == form and (curve := model.curve(form)).treated[-1] > 0 and curve.control[-1] > 0:
                    values[name] = float(metric.compute(curve, percent))
        for definition in METRICS:
            if isinstance(definition, ScoreMetric) and definition.applies(model.sample):
                values[definition.name] = definition.compute(model)
    return values
