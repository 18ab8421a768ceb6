"""Comparing models on one holdout."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from upliftstudy.errors import InputError, listing
from upliftstudy.holdout.bootstrap import left_out, refuse_few_units, resample
from upliftstudy.holdout.decision import Decision, decide
from upliftstudy.holdout.diagnostics import holdout_warnings, model_warnings
from upliftstudy.holdout.goals import Goal, Terms
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.ranking.agreement import Agreement, agreement
from upliftstudy.holdout.ranking.drawings import Drawings, Line
from upliftstudy.holdout.ranking.resampled_metrics import (
    AVERAGE_EFFECT,
    lead_of,
    resampled_average_effect,
    resampled_columns,
    resampled_metrics,
)
from upliftstudy.holdout.selection import shared
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.adjustment import Adjustment
from upliftstudy.metrics.catalog import DEFAULT_PERCENTS, Column, Direction, column_of
from upliftstudy.predictions.diagnostics import uneven_folds
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.overlap import Overlap, budget_warnings, overlap_of
from upliftstudy.predictions.predictions import Predictions, Wording, describe
from upliftstudy.predictions.reading import refuse_many_models

MAX_SEGMENTS = 100


@dataclass(frozen=True)
class MetricComparison:
    """One metric across the models. Pairs are formed only when asked for, since 100 models have 4,950."""

    better: Direction | None
    chance: float | None
    models: list[str]
    settings: Settings
    tally: BootstrapMoments
    lead_tally: BootstrapMoments | None

    def _each(self, tally: BootstrapMoments) -> dict[str, Estimate]:
        return dict(zip(self.models, tally.estimates(np.eye(len(self.models)), self.settings), strict=True))

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return self._each(self.tally)

    @cached_property
    def leads(self) -> dict[str, Estimate]:
        """Over chance, where the metric has a chance level. More is better."""
        return self._each(self.lead_tally) if self.lead_tally else {}

    @cached_property
    def differences(self) -> dict[tuple[str, str], Estimate]:
        """Model minus baseline, on the metric's own scale."""
        each, (first, second) = np.eye(len(self.models)), np.triu_indices(len(self.models), 1)
        found = self.tally.estimates(each[first] - each[second], self.settings)
        return dict(zip(combinations(self.models, 2), found, strict=True))

    @property
    def wins(self) -> dict[str, float]:
        return dict(zip(self.models, self.tally.wins(self.better).tolist(), strict=True)) if self.better else {}


@dataclass(frozen=True)
class Contest:
    """All that `compare` found."""

    models: list[str]
    metrics: dict[str, MetricComparison]
    goal: type[Goal]
    terms: Terms
    metric: str
    """The one that decides."""
    decision: Decision
    agreement: Agreement
    lines: dict[str, dict[str, Line]]
    warnings: list[str]
    settings: Settings
    adjustment: Adjustment
    average_effect: Estimate
    labels: Wording
    overlap: Overlap | None
    rows: int
    units: int
    folds: int
    segments: list[tuple[dict[str, Any], "Contest"]] = field(default_factory=list)


def compare_models(predictions: Predictions, goal: type[Goal], terms: Terms, settings: Settings) -> Contest:
    """On the whole holdout, and on each of its segments as if it stood alone."""
    refuse_many_models(len(predictions.scores))
    keys, predictions = predictions.keys, predictions.loaded()
    if keys is not None and (count := keys.n_unique()) > MAX_SEGMENTS:
        raise InputError(f"--by {listing(keys.columns)} gives {count:,} segments; the limit is {MAX_SEGMENTS}.")
    whole = _contest(replace(predictions, keys=None), goal, terms, settings, 1)
    if keys is None:
        return whole
    segments, warnings = [], list(whole.warnings)
    for labels, segment in predictions.segments():
        try:
            segment.sample.require_both_arms(f'column "{predictions.labels.treatment}"')
            found = _contest(segment, goal, terms, settings, count)
        except InputError as error:
            warnings.append(f"Left out the segment where {describe(labels)}: {error}")
            continue
        segments.append((labels, found))
        warnings += [f"Where {describe(labels)}: {one}" for one in found.warnings if one not in whole.warnings]
    return replace(whole, segments=segments, warnings=warnings)


def _contest(given: Predictions, kind: type[Goal], terms: Terms, settings: Settings, verdicts: int) -> Contest:
    """Its verdict is one of so many `verdicts`, which must hold together."""
    refuse_few_units(given.units, given.clusters is not None)
    goal = kind(with_nuisances(given).in_canonical_order(), terms)
    predictions, percents = goal.predictions, terms.budgets or DEFAULT_PERCENTS
    models, drawings, folds = list(predictions.scores), Drawings(predictions), predictions.folds
    columns = {column.name: column for column in resampled_columns(predictions.sample, percents)}
    probes = [
        resampled_metrics(predictions, models, list(columns.values()), drawings.reading),
        resampled_average_effect(predictions),
        *goal.probes(),
    ]
    if not any(lead_of(goal.metric) in probe.exact for probe in probes):
        raise InputError(f"the goal {goal.name} decides by the lead in {goal.metric}, which these columns do not give.")
    tallies = resample(predictions, probes, settings.replicates, settings.seed)
    metrics = {name: _metric(name, columns.get(name), tallies, models, settings) for name in [*columns, goal.metric]}
    sign = -1 if metrics[goal.metric].better == "lower" else 1
    diagnostic = [
        column_of(name, predictions.between_arms, terms.percent).name for name in ("qini", "auuc", "uplift_at_P")
    ]
    warnings = [
        *holdout_warnings(predictions),
        *budget_warnings(percents, len(predictions.sample)),
        *model_warnings(predictions, tallies, settings),
        *_lacking_intervals(metrics),
        *(uneven_folds(predictions.scores, folds) if folds is not None and kind.untargeted_words else ()),
    ]
    return Contest(
        models,
        metrics,
        kind,
        terms,
        goal.metric,
        decide(goal, sign, tallies, left_out(predictions, probes), shared(settings, verdicts)),
        agreement({name: tallies[name].exact for name in diagnostic}, models),
        drawings.lines(tallies, settings.quantile(predictions.degrees)),
        warnings,
        settings,
        predictions.adjustment,
        tallies[AVERAGE_EFFECT].estimate(np.ones(1), settings),
        predictions.labels,
        overlap_of(predictions),
        len(predictions.sample),
        predictions.units,
        len(predictions.parts),
    )


def _metric(
    name: str, column: Column | None, tallies: dict[Hashable, BootstrapMoments], models: list[str], settings: Settings
) -> MetricComparison:
    tally, leads, better = tallies[name], tallies.get(lead_of(name)), column.metric.better if column else "higher"
    # The chance level is the same for every model, except for thresholds, which treat different shares.
    levels = tally.exact + (1 if better == "lower" else -1) * leads.exact if column and leads else np.empty(0)
    chance = next((float(level) for level in levels if np.isfinite(level)), None)
    return MetricComparison(better, chance, models, settings, tally, leads)


def _lacking_intervals(metrics: dict[str, MetricComparison]) -> Iterator[str]:
    if lacking := [name for name, one in metrics.items() if any(e.bounds is None for e in one.estimates.values())]:
        yield (
            f"Some models have no interval for {listing(lacking, 6)}: an arm is too often absent from the top rows, "
            "or every resample gives the same value, as for a constant score."
        )
