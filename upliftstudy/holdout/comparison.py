"""Comparing models on one holdout."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from upliftstudy.assumptions import Assessments
from upliftstudy.errors import InputError, listing
from upliftstudy.holdout.bootstrap import left_out, resample
from upliftstudy.holdout.decision import decide
from upliftstudy.holdout.diagnostics import holdout_warnings, model_warnings, qini_warnings
from upliftstudy.holdout.goals import Goal, PolicyGoal
from upliftstudy.holdout.judgement import DOUBTED, Judgement, about, judge
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.policy.policies import Appraiser, Trace
from upliftstudy.holdout.policy.trial import Trial
from upliftstudy.holdout.ranking.agreement import Agreement, agreement
from upliftstudy.holdout.ranking.drawings import Drawings, Line
from upliftstudy.holdout.ranking.evidence import TOP_PERCENTS, ranking_evidence
from upliftstudy.holdout.ranking.resampled_metrics import (
    AVERAGE_EFFECT,
    lead_of,
    resampled_average_effect,
    resampled_columns,
    resampled_metrics,
)
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.adjustment import Adjustment
from upliftstudy.metrics.catalog import DEFAULT_PERCENTS, column_of
from upliftstudy.metrics.definitions import Column, Direction
from upliftstudy.predictions.diagnostics import uneven_folds
from upliftstudy.predictions.overlap import Overlap, budget_warnings, curve_warnings, overlap_of
from upliftstudy.predictions.predictions import Predictions


@dataclass(frozen=True)
class MetricComparison:
    """One metric across the models. Pairs are formed only when asked for, since 100 models have 4,950."""

    better: Direction | None
    chance: float | None
    models: list[str]
    settings: Settings
    moments: BootstrapMoments
    lead_moments: BootstrapMoments | None

    def _each(self, moments: BootstrapMoments) -> dict[str, Estimate]:
        return dict(zip(self.models, moments.estimates(np.eye(len(self.models)), self.settings), strict=True))

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return self._each(self.moments)

    @cached_property
    def leads(self) -> dict[str, Estimate]:
        """Over chance, where the metric has a chance level. More is better."""
        return self._each(self.lead_moments) if self.lead_moments else {}

    @cached_property
    def differences(self) -> dict[tuple[str, str], Estimate]:
        """Model minus baseline, on the metric's own scale."""
        each, (first, second) = np.eye(len(self.models)), np.triu_indices(len(self.models), 1)
        found = self.moments.estimates(each[first] - each[second], self.settings)
        return dict(zip(combinations(self.models, 2), found, strict=True))

    @property
    def wins(self) -> dict[str, float]:
        return dict(zip(self.models, self.moments.wins(self.better).tolist(), strict=True)) if self.better else {}


@dataclass(frozen=True, kw_only=True)
class ModelComparison(Judgement):
    """All that `compare` found."""

    metrics: dict[str, MetricComparison]
    goal: type[Goal]
    metric: str
    """The one that decides."""
    agreement: Agreement
    lines: dict[str, dict[str, Line]]
    adjustment: Adjustment
    average_effect: Estimate
    overlap: Overlap | None
    metric_warnings: list[str]
    """About metrics that the verdict does not read."""

    @property
    def ranked_models(self) -> list[str]:
        """The leader, and then the rest from best to worst on the deciding metric."""
        metric, first = self.metrics[self.metric], self.decision.model or self.decision.leader.model
        sign, values = (
            1 if metric.better == "lower" else -1,
            {name: own.value for name, own in metric.estimates.items()},
        )
        return sorted(self.models, key=lambda name: (name != first, values[name] is None, sign * (values[name] or 0)))


def compare_models(predictions: Predictions, goal: type[Goal], terms: Terms, settings: Settings) -> ModelComparison:
    def judge_one(holdout: Predictions, assumptions: Assessments, of_verdict: Settings) -> ModelComparison:
        return _compare(goal(holdout, terms), assumptions, settings, of_verdict)

    return judge(predictions, terms, settings, judge_one)


def _compare(goal: Goal, assumptions: Assessments, settings: Settings, of_verdict: Settings) -> ModelComparison:
    holdout, terms, doubt = goal.predictions, goal.terms, DOUBTED * bool(assumptions.doubts)
    models, drawings, percents = list(holdout.scores), Drawings(holdout), terms.percents or DEFAULT_PERCENTS
    columns = {column.name: column for column in resampled_columns(holdout.sample, percents)}
    tops = [column_of("uplift_at_P", holdout.adjustment, percent) for percent in TOP_PERCENTS]
    read = columns | {column.name: column for column in tops if not isinstance(goal, PolicyGoal)}
    kernels = [
        resampled_metrics(holdout, models, [*read.values()], drawings.reading),
        resampled_average_effect(holdout),
    ]
    if not isinstance(goal, PolicyGoal) and lead_of(goal.metric) not in kernels[0].exact:
        raise InputError(f"the goal {goal.name} decides by the lead in {goal.metric}, which these columns do not give.")
    moments = resample(holdout, kernels, settings.replicates, settings.seed)
    for vector in moments.values() if doubt else ():
        vector.withhold(doubt)
    lines, options = drawings.lines(moments, settings.quantile(holdout.degrees)), []
    if isinstance(goal, PolicyGoal):
        appraiser = Appraiser(Trial(holdout, terms, settings, doubt))
        contrasts = goal.contrasts(appraiser, of_verdict)
        evidence, options = contrasts.evidence([goal.budget]), contrasts.options
        moments.setdefault(goal.metric, contrasts.worths)
    else:
        sign = -1 if columns[goal.metric].metric.better == "lower" else 1
        evidence = ranking_evidence(goal, sign, moments, left_out(holdout, kernels), of_verdict)
    decision = decide(evidence, terms.champion, assumptions, len(holdout.sample))
    drawn = str(decision.model or decision.leader.model)
    trace = appraiser.trace(drawn, appraiser.paths(drawn), [terms.percent / 100]) if options else None
    metrics = {name: _metric(name, columns.get(name), moments, models, settings) for name in [*columns, goal.metric]}
    usual = [column_of(name, holdout.between_arms, terms.percent).name for name in ("qini", "auuc", "uplift_at_P")]
    return ModelComparison(
        **about(holdout, terms, settings, options),
        decision=decision,
        traces={drawn: trace or _trace_of(lines["gain_per_person"][drawn])},
        warnings=[
            *holdout_warnings(holdout),
            *budget_warnings(percents, len(holdout.sample)),
            *model_warnings(goal, moments, settings),
            *(uneven_folds(holdout.scores, holdout.folds) if holdout.folds is not None and options else ()),
        ],
        metrics=metrics,
        goal=type(goal),
        metric=goal.metric,
        agreement=agreement({name: moments[name].exact for name in usual}, models),
        lines=lines,
        adjustment=holdout.adjustment,
        average_effect=moments[AVERAGE_EFFECT].estimate(np.ones(1), settings),
        overlap=overlap_of(holdout),
        metric_warnings=[
            *curve_warnings(holdout),
            *qini_warnings(holdout, moments),
            *(() if doubt else _lacking_intervals(metrics)),
        ],
    )


def _trace_of(gain: Line) -> Trace:
    """Without a policy there are no prices, so the worth is the gain."""
    amounts, half_widths, untargeted = (
        np.array([0 * values, values, values]) for values in (gain.y, gain.half_width, gain.y[-1] * gain.x)
    )
    return Trace(gain.x, amounts, half_widths, untargeted, gain.x[:, None], gain.scores)


def _metric(
    name: str, column: Column | None, moments: dict[Hashable, BootstrapMoments], models: list[str], settings: Settings
) -> MetricComparison:
    own, leads, better = moments[name], moments.get(lead_of(name)), column.metric.better if column else "higher"
    # The chance level is the same for every model, except for thresholds, which treat different shares.
    levels = own.exact + (1 if better == "lower" else -1) * leads.exact if column and leads else np.empty(0)
    chance = next((float(level) for level in levels if np.isfinite(level)), None)
    return MetricComparison(better, chance, models, settings, own, leads)


def _lacking_intervals(metrics: dict[str, MetricComparison]) -> Iterator[str]:
    if lacking := [
        name for name, metric in metrics.items() if any(not found.bounds for found in metric.estimates.values())
    ]:
        yield (
            f"Some models have no interval for {listing(lacking, 6)}: an arm is too often absent from the top rows, "
            "or every resample gives the same value, as for a constant score."
        )
