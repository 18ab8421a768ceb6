"""A claim's units as they were seen, and as they would be with its lost runs at each extreme."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from upliftstudy.claims.auditing import estimated
from upliftstudy.claims.lost_runs import Loss, fills, losses_of
from upliftstudy.claims.scope import Log, Scope
from upliftstudy.claims.units import Units
from upliftstudy.errors import InputError
from upliftstudy.inference.interval import Estimate, Settings, factor
from upliftstudy.spec.claim import Claim


@dataclass(frozen=True)
class MeasuredUnits:
    claim: Claim
    seen: Units
    losses: list[Loss] = field(default_factory=list)
    filled: list[Units] = field(default_factory=list)
    """One for each way of counting the lost runs."""
    obstacle: str = ""
    """Why the lost runs could not be counted."""

    def infer(self, settings: Settings) -> Estimate:
        estimate = self.on_scale_of_units(settings)
        return estimate.mapped(factor) if self.claim.in_factors else estimate

    def on_scale_of_units(self, settings: Settings) -> Estimate:
        """The estimate of what was seen, within the outer bounds of all the ways to count."""
        statistic, summary = estimated(self.claim.statistic), self.claim.summary
        seen = statistic.infer(self.seen, summary, settings)
        if self.obstacle:
            return Estimate(seen.value, reason=self.obstacle)
        if seen.bounds is None:
            return seen
        low, high = seen.bounds
        for units in self.filled:
            found = statistic.infer(self._possible(units, settings), summary, settings)
            if found.bounds is None:
                return Estimate(seen.value, reason=f"with the lost runs counted, {found.reason}")
            low, high = min(low, found.bounds[0]), max(high, found.bounds[1])
        return Estimate(seen.value, (low, high))

    def details(self, settings: Settings) -> dict[str, Any]:
        """The statistic's own. Those that come from an interval allow for the lost runs too."""
        statistic, claim = estimated(self.claim.statistic), self.claim
        ways = [self.seen, *(self._possible(units, settings) for units in self.filled if statistic.dependence())]
        found, *others = (statistic.details(units, claim.summary, settings, claim.expect_of_units) for units in ways)
        if others and all(intervals := [one["independent_interval"] for one in (found, *others)]):
            found["independent_interval"] = [min(low for low, _ in intervals), max(high for _, high in intervals)]
            found["breakdown_rho"] = found["breakdown_rho"] and min(one["breakdown_rho"] for one in (found, *others))
        if claim.in_factors and found.get("independent_interval"):
            found["independent_interval"] = [factor(bound) for bound in found["independent_interval"]]
        return found

    def _possible(self, units: Units, settings: Settings) -> Units:
        """No stand-in may carry a unit out of its range, or off 0 and 1 where the method counts successes."""
        if settings.method == "exact" and self.claim.summary == "mean":
            rounded = np.where(np.isin(units.first, (0, 1)), units.first, units.first > self.seen.first.mean())
            return replace(units, columns=dict.fromkeys(units.columns, rounded))
        if ends := self.claim.interval.range:
            return replace(units, columns={name: values.clip(*ends) for name, values in units.columns.items()})
        return units

    def without(self, unit: str) -> Self:
        def rest(units: Units) -> Units:
            return units.take(np.flatnonzero(units.names != unit))

        return replace(self, seen=rest(self.seen), filled=list(map(rest, self.filled)))


def measure(claim: Claim, scope: Scope, unit: str) -> MeasuredUnits:
    statistic = estimated(claim.statistic)
    seen = replace(statistic.measure(scope, unit), in_logs=statistic.in_logs)
    found = MeasuredUnits(claim, statistic.arranged(seen, claim.summary), losses_of(statistic, scope))
    if claim.about == "table" or "failures_at_random" in claim.assume or not any(loss.groups for loss in found.losses):
        return found
    if not statistic.monotone:
        return replace(found, obstacle=f"no extreme of them bounds a {statistic.kind}")
    try:
        scopes = [replace(scope, fills=fill, log=Log()) for fill in fills(found.losses)]
        return replace(found, filled=[statistic.measure(filled, unit) for filled in scopes])
    except InputError as error:
        return replace(found, obstacle=str(error).rstrip("."))
