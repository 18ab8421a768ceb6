"""The random-effects summary of a claim's groups. It describes them, and decides no verdict."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from upliftstudy.claims.auditing import estimated
from upliftstudy.claims.findings import Finding
from upliftstudy.inference.interval import NO_VARIATION, factor
from upliftstudy.inference.random_effects import FEWEST_GROUPS, Pooled, random_effects
from upliftstudy.spec.designs import INSTANCES
from upliftstudy.spec.each import BY, name_of
from upliftstudy.spec.loading import Declared


def pooled_summary(row: Declared, findings: Sequence[Finding]) -> tuple[Pooled | None, str]:
    """The summary, if `by` alone gives enough groups; or why these have none."""
    if list(row.claim.each) != [BY] or len(findings) < FEWEST_GROUPS or row.claim.about == "table":
        return None, ""
    if row.groups_overlap:
        return None, "The groups share units, so they are not independent, and have no random-effects summary."
    figures = [_mean_and_error(row, finding) for finding in findings]
    for one, (_, error) in zip(row.combinations, figures, strict=True):
        if not error > NO_VARIATION:
            return None, f'There is no random-effects summary, since "{name_of(one.choices)}" has no standard error.'
    means, errors = np.array(figures).T
    pooled = random_effects(means, errors, row.confidence)
    if findings[0].claim.in_factors:
        return replace(pooled, mean=pooled.mean.mapped(factor), prediction=pooled.prediction.mapped(factor)), ""
    # No group's true mean lies outside the statistic's range, as a correlation's does not beyond 1.
    ranges = {finding.settings.range if finding.settings else None for finding in findings}
    ends = ranges.pop() if len(ranges) == 1 else None
    return replace(pooled, mean=pooled.mean.clipped(ends), prediction=pooled.prediction.clipped(ends)), ""


def _mean_and_error(row: Declared, finding: Finding) -> tuple[float, float]:
    """From a group's units if they are plain independent values, and else from its interval. A ratio's are of logs."""
    statistic, estimate, settings = estimated(row.claim.statistic), finding.estimate, finding.settings
    if estimate.value is None or estimate.bounds is None or settings is None:
        return math.nan, math.nan
    widened = statistic.dependence() or finding.assumptions.having("allowed_for")
    if row.design is INSTANCES and statistic.one_sample() and finding.units is not None and not widened:
        values = finding.units.first
        values = (values > NO_VARIATION).astype(np.float64) if row.claim.summary == "share_positive" else values
        return float(values.mean()), float(values.std(ddof=1) / math.sqrt(len(values)))
    figures = np.array([estimate.value, *estimate.bounds])
    value, low, high = np.log(np.maximum(figures, 1e-300)) if finding.claim.in_factors else figures
    degrees = (finding.n_units or math.inf) - 1
    return float(value), float(max(value - low, high - value) / settings.quantile(degrees))


def pooled_record(pooled: Pooled) -> dict[str, Any]:
    (low, high), (least, most) = pooled.mean.bounds or (None, None), pooled.prediction.bounds or (None, None)
    return {
        "estimate": pooled.mean.value,
        "conf_low": low,
        "conf_high": high,
        "tau": pooled.tau,
        "i2": pooled.i2,
        "prediction_low": least,
        "prediction_high": most,
    }
