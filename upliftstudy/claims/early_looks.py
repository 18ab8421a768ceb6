"""A claim on a trial that is still growing may be checked at any time, since an early interval is wider.

With a share f of the planned units in, the sum behind an estimate is a Brownian motion at time f. A critical value of
z(1 − α/36)/√f is a constant bound on that sum, which by reflection it ever crosses with chance α/18 a side. That is
small enough to leave the final look its usual interval.
"""

import math
from dataclasses import replace
from statistics import NormalDist

from upliftstudy.claims.findings import Finding
from upliftstudy.inference.interval import Estimate, Settings

MOST_OVER = 1.05
"""A trial seldom stops at exactly its planned size, so this much of it is still on plan."""


def early_multiplier(share: float, settings: Settings) -> float:
    return -NormalDist().inv_cdf(settings.tail / 18) / math.sqrt(share)


def widened(estimate: Estimate, share: float, settings: Settings) -> Estimate:
    """Each side is stretched alike, so whatever allowed for few clusters or a skewed outcome still does."""
    if share >= 1 or (value := estimate.value) is None:
        return estimate
    stretch = early_multiplier(share, settings) / -NormalDist().inv_cdf(settings.tail)
    return estimate.mapped(lambda bound: value + stretch * (bound - value))


def share_in(finding: Finding) -> float:
    planned = finding.claim.planned and finding.claim.planned.units
    return (finding.n_units or 0) / planned if planned else 1.0


def against_plan(finding: Finding) -> Finding:
    """With its interval widened and marked if the look is early, and its deviation if the trial ran well over."""
    if not (finding.claim.planned and finding.settings):
        return finding
    planned, share, settings = finding.claim.planned.units, share_in(finding), finding.settings
    over = [f"planned {planned:,} units, found {finding.n_units:,}"] * (share > MOST_OVER)
    details = finding.details | {"deviations": over, "early": share < 1, "planned_share": share}
    if share >= 1:
        return replace(finding, details=details)
    note = (
        f"Early look: {finding.n_units:,} of the {planned:,} planned units are in. The interval spans at least "
        f"{early_multiplier(share, settings):.1f} standard errors a side, so one may look at any time."
    )
    estimate = widened(finding.estimate, share, settings)
    return replace(finding, estimate=estimate, details=details, notes=[note, *finding.notes])
