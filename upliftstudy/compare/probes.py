"""The metrics and plotted curves of a holdout's models, exact and resampled by the same definitions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from upliftstudy.compare.blocks import ResampledCurve
from upliftstudy.compare.holdout import Holdout
from upliftstudy.compare.resampling import Probe
from upliftstudy.metrics.catalog import METRICS, ScoreMetric, curve_columns
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Floats, Form, Sample

Reading: TypeAlias = Callable[[Curve], dict[str, Floats]]
"""Further vectors to read from a model's curve, for its plots."""

LEAD = "lead over chance in "


def _score_metrics(sample: Sample) -> list[ScoreMetric]:
    return [
        metric for metric in METRICS if isinstance(metric, ScoreMetric) and metric.resampled and metric.applies(sample)
    ]


def resampled_metrics(sample: Sample, percents: Sequence[float]) -> list[str]:
    return [name for name, *_ in curve_columns(sample, percents)] + [metric.name for metric in _score_metrics(sample)]


@dataclass(frozen=True)
class _Model:
    """What one model needs for a replicate, once its ranking is let go."""

    curves: dict[Form, ResampledCurve]
    terms: dict[str, Floats]
    reading: Reading | None


def metric_probe(
    holdout: Holdout,
    models: Sequence[str],
    percents: Sequence[float],
    only: str | None = None,
    plots: Callable[[str, Evaluation], Reading] | None = None,
) -> Probe:
    """Each metric across the models, and each curve metric's lead over chance."""
    columns = [column for column in curve_columns(holdout.sample, percents) if only in (None, column[0])]
    others = [metric for metric in _score_metrics(holdout.sample) if only in (None, metric.name)]
    unit_rows = np.bincount(holdout.unit_of_row).astype(np.float64)

    def read(curve: Curve, form: Form) -> dict[str, Floats]:
        values = {}
        both_arms = np.where((curve.treated[..., -1] > 0) & (curve.control[..., -1] > 0), 0, np.nan)
        for name, metric, source, percent in columns:
            if source == form:
                values[name] = metric.compute(curve, percent) + both_arms
                values[LEAD + name] = values[name] - metric.chance(curve, percent)
        return values

    prepared, exact = [], []
    drawn: dict[str, Floats] = {}
    for name in models:
        model = holdout.evaluation(name)
        values: dict[str, Floats] = {metric.name: np.asarray(metric.compute(model)) for metric in others}
        curves, reading = {}, plots(name, model) if plots else None
        for form in dict.fromkeys(form for _, _, form, _ in columns):
            values |= read(model.curve(form), form)
            drawn |= reading(model.curve(form)) if reading and form == holdout.form else {}
            curves[form] = ResampledCurve(holdout, model.ranking_for(form), form)
        terms = {
            metric.name: np.array(
                [np.bincount(holdout.unit_of_row, term) for term in metric.resampled[0](model)], np.float64
            )
            for metric in others
            if metric.resampled
        }
        prepared.append(_Model(curves, terms, reading))
        exact.append(values)

    def resampled(counts: Floats) -> dict[str, Floats]:
        found, rows = [], unit_rows @ counts if others else 0
        plotted: dict[str, Floats] = {}
        for model in prepared:
            values = {
                one.name: one.resampled[1](model.terms[one.name] @ counts / rows) for one in others if one.resampled
            }
            for form, build in model.curves.items():
                values |= read(curve := build(counts), form)
                plotted |= model.reading(curve) if model.reading and form == holdout.form else {}
            found.append(values)
        return _across_models(found) | plotted

    return Probe(_across_models(exact) | drawn, resampled)


def _across_models(values: list[dict[str, Floats]]) -> dict[str, Floats]:
    return {name: np.stack([model[name] for model in values], axis=-1) for name in values[0]}
