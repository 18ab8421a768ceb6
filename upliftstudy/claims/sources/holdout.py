"""Claims on one holdout, with the intervals that `compare` gives."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.claims.auditing import blaming
from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.claims.sources.people import NO_DIFFERENCE, RANDOM, Measurement, OnPeople
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.bootstrap import resample
from upliftstudy.holdout.diagnostics import holdout_warnings
from upliftstudy.holdout.ranking.resampled_metrics import lead_of, resampled_columns, resampled_metrics
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.adjustment import ROBUST, TRUE, Adjustment
from upliftstudy.metrics.catalog import checked_percents, column_of, find_column
from upliftstudy.metrics.definitions import Column, CurveMetric
from upliftstudy.metrics.evaluation import policy_adjustment
from upliftstudy.metrics.qini_term import qini_term_warnings
from upliftstudy.metrics.sample import Floats, Sample
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.roles import Roles, is_pattern, sample_roles


def _metric(row: Declared, sample: Sample) -> Column:
    statistic = row.claim.statistic
    name = getattr(statistic, statistic.metric_fields[0])
    column = find_column(name)
    known = [one.name for one in resampled_columns(sample, checked_percents([column.percent] if column else [30]))]
    if column is None or name not in known:
        advice = suggestion(name, known)
        if sample.mu1 is None and re.search("_dr$|^(dr_loss|r_loss|calibration_slope)$", name):
            advice = 'It needs outcome models: under data, give "mu0" and "mu1", or "features".'
        raise InputError(f'these columns give no metric "{name}" that has an interval. {advice}')
    return column


def _has_chance_level(column: Column) -> bool:
    metric = column.metric
    return bool(metric.better and (isinstance(metric, CurveMetric) or (metric.resampled and metric.resampled.chance)))


def _audit_models(document: Document, row: Declared, models: Collection[str]) -> None:
    statistic = row.claim.statistic
    for field in statistic.model_name_fields:
        model, baselines = getattr(statistic, field), [RANDOM] * (field == "baseline")
        if model in models:
            continue
        if model not in baselines:
            message = f'"{model}" is not among data.scores. {suggestion(model, [*models, *baselines])}'
            document.add_fault(row, message, "statistic", field)
        elif (column := find_column(getattr(statistic, statistic.metric_fields[0]))) and not _has_chance_level(column):
            message = f'{column.name} has no chance level, so "{RANDOM}" cannot be its baseline. Name a model.'
            document.add_fault(row, message, "statistic", field)


def _audit_names(document: Document, row: Declared) -> None:
    """What can be checked before the file exists."""
    data = document.spec.data
    if data.scores and not data.model and not any(map(is_pattern, data.scores)):
        _audit_models(document, row, data.scores)
    # Which metrics there are depends only on which roles are filled, so two stand-in people answer that.
    fitted = ("mu0", "mu1", "propensity") if data.covariates else ()
    filled = [role for role in sample_roles() if getattr(data, role) or role in fitted or not data.scores]
    roles: dict[str, Any] = dict.fromkeys(filled, np.zeros(2))
    with blaming(document, row, "statistic", row.claim.statistic.metric_fields[0]):
        _metric(row, Sample(np.array([True, False]), np.zeros(2), **roles))


class OnHoldout(OnPeople):
    @staticmethod
    def audit(document: Document, rows: Sequence[Declared]) -> None:
        for row in rows:
            _audit_names(document, row)

    def score_columns(self) -> Iterable[str]:
        return self.data.scores

    def roles(self) -> Roles:
        return self.data

    def adjustment(self, row: Declared, holdout: Predictions) -> Adjustment:
        column = _metric(row, holdout.sample)
        if isinstance(column.metric, CurveMetric):
            return column.source(holdout.sample)
        needs = column.metric.needs
        return TRUE if "effect" in needs else ROBUST if needs else policy_adjustment(holdout.sample)

    def audit_against(self, row: Declared, holdout: Predictions) -> None:
        _metric(row, holdout.sample)
        _audit_models(self.document, row, holdout.scores)

    def measure(self, row: Declared, holdout: Predictions, settings: Settings) -> Measurement:
        statistic, column = row.claim.statistic, _metric(row, holdout.sample)
        assert isinstance(statistic, PerInstance)
        if statistic.directed and column.metric.better is None:
            raise InputError(f"neither more nor less of {column.name} is better, so claim each model's mean instead.")
        weights = {model: weight for model, weight in statistic.model_weights() if model in holdout.scores}
        warnings, sign = holdout_warnings(holdout), -1 if column.metric.better == "lower" else 1
        if len(weights) == 2 and _agree(column, *(holdout.scores[model] for model in weights)):
            return Measurement(NO_DIFFERENCE, warnings)
        if column.metric.name == "qini":
            warnings += _qini_term(holdout, list(weights), column)
        resampled = resampled_metrics(holdout, list(weights), [column])
        moments = resample(holdout, [resampled], settings.replicates, settings.seed)
        contrast, lead = np.array(list(weights.values())), moments.get(lead_of(column.name))
        if len(weights) == 2:
            return Measurement(moments[column.name].estimate(sign * contrast, settings), warnings)
        if statistic.directed:
            assert lead is not None
            return Measurement(lead.estimate(contrast, settings), warnings)
        estimate = moments[column.name].estimate(contrast, settings)
        if lead is None or estimate.value is None or not _has_chance_level(column):
            return Measurement(estimate, warnings)
        return Measurement(estimate, warnings, estimate.value - sign * float(lead.exact[0]))


def _agree(column: Column, first: Floats, second: Floats) -> bool:
    """A metric of a curve sees only the order of the scores."""
    if isinstance(column.metric, CurveMetric):
        return bool(pl.Series(first).rank().equals(pl.Series(second).rank()))
    return np.array_equal(first, second)


def _qini_term(holdout: Predictions, models: list[str], qini: Column) -> list[str]:
    columns = qini, column_of("qini_centered", qini.adjustment)
    values = np.array(
        [[column.value(evaluation) for column in columns] for evaluation in map(holdout.evaluation, models)]
    )
    return qini_term_warnings(models, *values.T)
