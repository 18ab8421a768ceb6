"""What checking found. Every report is a view of these records."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from upliftstudy.assumptions import Assessments
from upliftstudy.claims.experiment import Experiment
from upliftstudy.claims.units import Units
from upliftstudy.claims.verdict import Evidence
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.random_effects import Pooled
from upliftstudy.spec.claim import Claim
from upliftstudy.spec.each import Choices
from upliftstudy.spec.meaning import Meaning
from upliftstudy.spec.registration import Registration, Standing, Withdrawal
from upliftstudy.tables.steps import Step

RESULT_VERSION = 1


@dataclass(frozen=True)
class Finding:
    spec: str
    claim: Claim
    estimate: Estimate
    evidence: Evidence | None
    """None if nothing was expected."""
    settings: Settings | None = None
    n_units: int | None = None
    units: Units | None = None
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    standing: Standing = field(default_factory=Standing)
    definitions: dict[str, str] = field(default_factory=dict)
    """Our formulas for its metrics, if the table is one that we scored."""
    filters: list[Step] = field(default_factory=list)
    """Its own, and its statistic's."""
    assumptions: Assessments = field(default_factory=Assessments)
    combinations: "Combinations | None" = None
    """With `each`. The claim and figures above are then those of the weakest."""

    def under(self, assumptions: Assessments) -> "Finding":
        """With its assumptions. If one is doubted, the estimate stands, but has no interval and gives no verdict."""
        if not assumptions.doubts:
            return replace(self, assumptions=assumptions)
        estimate = Estimate(self.estimate.value, reason=f"there is doubt of {' and '.join(assumptions.doubts)}")
        return replace(self, assumptions=assumptions, estimate=estimate, evidence=self.evidence and "not_evaluable")

    @property
    def deviations(self) -> list[str]:
        """From its planned size, and from the registered experiment."""
        return list(self.details.get("deviations", ()))

    @property
    def verdict(self) -> str | None:
        return self.evidence and ("pass" if self.evidence == "supported" else "fail")

    @property
    def holds_reported(self) -> bool | None:
        bounds, reported = self.estimate.bounds, self.claim.reported
        return bounds[0] <= reported.estimate <= bounds[1] if bounds and reported and self.settings else None

    @property
    def all_notes(self) -> list[str]:
        told = [found.message for _, found in self.assumptions if found.message]
        return [*told, *self.notes, *self.standing.notes]


@dataclass(frozen=True)
class Combinations:
    declared: Claim
    findings: dict[Choices, Finding]
    pooled: Pooled | None


@dataclass(frozen=True)
class Unavailable:
    """In place of the result of a claim that can no longer be evaluated."""

    reason: str


@dataclass(frozen=True)
class SpecFindings:
    path: str | None
    title: str
    description: str | None
    provenance: dict[str, Any]
    findings: list[Finding]
    withdrawn: list[Withdrawal]
    entries: list[Registration]
    """Of its registration."""
    steps: list[Step] = field(default_factory=list)
    """What was done to the data before any claim read them."""
    first_results: dict[str, Finding | Unavailable] = field(default_factory=dict)
    """For each claim that was changed or withdrawn, its result as first registered."""
    experiment: Experiment = field(default_factory=Experiment)
    meanings: dict[str, Meaning] = field(default_factory=dict)
    """What each claim means, as a registration would record it."""

    @cached_property
    def shared_filters(self) -> dict[Step, int | None]:
        """The filters of more than one claim. Each has a number to refer to, unless every claim on the data has it."""
        counts = Counter(step for finding in self.findings for step in dict.fromkeys(finding.filters))
        on_data, numbers = sum(not finding.claim.statistic.exact for finding in self.findings), count(1)
        return {step: None if uses == on_data else next(numbers) for step, uses in counts.items() if uses > 1}


@dataclass(frozen=True)
class Findings:
    specs: list[SpecFindings]
    stressed: bool = False
    data_replaced: bool = False
    """Whether data were passed in from Python, in which case no command regenerates the result."""
    inputs: list[Path] = field(default_factory=list)
    """What was read, and so may not be written over."""
    packed: bool = False
    """Whether the report goes into a pack, and so says how to verify that."""

    @property
    def all(self) -> list[Finding]:
        return [finding for spec in self.specs for finding in spec.findings]

    @property
    def passed(self) -> bool:
        return all(finding.verdict != "fail" for finding in self.all)
