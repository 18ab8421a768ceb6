"""Claims on one holdout, with the intervals that `compare` gives."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from upliftstudy.claims.auditing import blaming
from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.claims.sources.people import Measurement, OnPeople
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.bootstrap import resample
from upliftstudy.holdout.diagnostics import holdout_warnings
from upliftstudy.holdout.ranking.resampled_metrics import resampled_columns, resampled_metrics
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import Column, checked_percents, find_column
from upliftstudy.metrics.sample import Flags, Sample
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.predictions.reading import read_predictions
from upliftstudy.spec.data import Data
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.roles import is_pattern, sample_roles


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


def _audit_models(document: Document, row: Declared, models: Collection[str]) -> None:
    statistic = row.claim.statistic
    for field in statistic.model_name_fields:
        if (model := getattr(statistic, field)) not in models:
            message = f'"{model}" is not among data.scores. {suggestion(model, models)}'
            document.add_fault(row, message, "statistic", field)


def _audit_names(document: Document, row: Declared) -> None:
    """What can be checked before the file exists."""
    data = document.spec.data
    if data.scores and not data.model and not any(map(is_pattern, data.scores)):
        _audit_models(document, row, data.scores)
    # Which metrics there are depends only on which roles are filled, so two stand-in people answer that.
    fitted = ("mu0", "mu1", "propensity") if data.features else ()
    filled = [role for role in sample_roles() if getattr(data, role) or role in fitted or not data.scores]
    roles: dict[str, Any] = dict.fromkeys(filled, np.zeros(2))
    with blaming(document, row, "statistic", row.claim.statistic.metric_fields[0]):
        _metric(row, Sample(np.array([True, False]), np.zeros(2), **roles))


class OnHoldout(OnPeople[Predictions]):
    @staticmethod
    def takes(section: Data) -> bool:
        return section.on_holdout

    @staticmethod
    def audit(document: Document, rows: Sequence[Declared]) -> None:
        for row in rows:
            _audit_names(document, row)

    def score_columns(self) -> Iterable[str]:
        return self.data.scores

    def read(self, within: Flags | None, cluster: str | None) -> Predictions:
        return with_nuisances(read_predictions(self.tables[0], self.data, cluster, within=within)).in_canonical_order()

    def audit_against(self, row: Declared, holdout: Predictions) -> None:
        _metric(row, holdout.sample)
        _audit_models(self.document, row, holdout.scores)

    def measure(self, row: Declared, holdout: Predictions, settings: Settings) -> Measurement:
        statistic, column = row.claim.statistic, _metric(row, holdout.sample)
        assert isinstance(statistic, PerInstance)
        models, weights = zip(*statistic.model_weights(), strict=True)
        probe = resampled_metrics(holdout, models, [column])
        tally = resample(holdout, [probe], settings.replicates, settings.seed)[column.name]
        if statistic.directed and column.metric.better is None:
            raise InputError(f"neither more nor less of {column.name} is better, so claim each model's mean instead.")
        sign = -1 if statistic.directed and column.metric.better == "lower" else 1
        estimate = tally.estimate(sign * np.array(weights), settings)
        return Measurement(
            estimate, holdout.units, len(holdout.sample), holdout_warnings(holdout, [column.name]), holdout.fitted
        )
