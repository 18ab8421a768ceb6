"""From an interval to evidence, and the cautions that go with it."""

import math
from typing import Literal, TypeAlias

from upliftstudy.claims.auditing import FEW_TAIL_DRAWS, estimated
from upliftstudy.claims.units import Units
from upliftstudy.inference.interval import NO_VARIATION, Estimate, Settings
from upliftstudy.inference.location import RANGE_METHODS, skewness
from upliftstudy.inference.typical import lopsided_depth
from upliftstudy.spec.claim import Expect
from upliftstudy.spec.loading import Declared

Evidence: TypeAlias = Literal["supported", "contradicted", "inconclusive", "not_evaluable"]

MANY_UNITS = 30
ROUNDING = 1e-10


def weigh(estimate: Estimate, expect: Expect) -> Evidence:
    if estimate.bounds is None:
        return "not_evaluable"
    (low, high), (start, end) = estimate.bounds, expect.region
    if high < start or low > end:
        return "contradicted"
    if expect.max_width is not None:
        return "supported" if high - low <= expect.max_width else "inconclusive"
    inside = start <= low and high <= end if expect.within else start < low and high < end
    return "supported" if inside else "inconclusive"


def weigh_figure(value: float | None, expect: Expect) -> Evidence:
    """Of a figure that has no error. One that is at a limit but for rounding is at it: neither above nor below."""
    if value is None:
        return "not_evaluable"
    start, end = expect.region
    at_a_limit = any(
        math.isclose(value, limit, rel_tol=ROUNDING, abs_tol=0 if limit else NO_VARIATION) for limit in (start, end)
    )
    holds = expect.above is None and expect.below is None if at_a_limit else start < value < end
    return "supported" if holds else "contradicted"


def expectation_notes(estimate: Estimate, expect: Expect | None) -> list[str]:
    notes = [f"Not evaluable: {estimate.reason}."] if estimate.bounds is None else []
    if expect and expect.covers is not None:
        note = f"Covering {expect.covers:g} is absence of evidence, not evidence of absence."
        if estimate.bounds:
            # Nudged up, so that the printed margin does pass.
            margin = 1.005 * max(abs(bound - expect.covers) for bound in estimate.bounds)
            note += f' The smallest margin about it that "within" would pass is ±{margin:.3g}.'
        notes.append(note)
    return notes


def interval_notes(row: Declared, units: Units, settings: Settings) -> list[str]:
    notes, count, statistic = [], len(units), estimated(row.claim.statistic)
    if settings.method in ("percentile", "bca") and count < MANY_UNITS:
        notes.append(f"The {settings.method} interval is too narrow below {MANY_UNITS} units.")
    by_draws = settings.method in ("guarded", "studentized", "percentile", "bca", *RANGE_METHODS)
    if by_draws and settings.replicates * settings.tail < FEW_TAIL_DRAWS * statistic.comparisons(units):
        notes.append("Fewer than 10 replicates lie beyond each bound, so the bounds are unsteady. Raise replicates.")
    if row.claim.summary == "typical" and not lopsided_depth(count, settings.tail):
        notes.append(f"With only {count} units, the interval reaches beyond them by their whole span.")
    of_a_mean = statistic.one_sample() and row.claim.summary == "mean"
    if not of_a_mean or settings.method in ("guarded", "refit_t", "exact", *RANGE_METHODS):
        return notes
    # Cochran's rule: the mean of skewed values is near normal only from about 25·skewness² units.
    if abs(skew := skewness(units.first)) > 1 and count < 25 * skew**2:
        note = f"{count} units are few for values this skewed ({skew:+.1f}), so the interval may cover too seldom."
        default = row.design.default_method(row.claim)
        notes.append(f'{note} The default, "method: {default}", is wider.')
    return notes
