"""What checking found. Every report is a view of these records."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from upliftstudy.claims.units import Units
from upliftstudy.claims.verdict import Evidence
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.spec.claim import Claim
from upliftstudy.spec.registration import Standing, Withdrawal

RESULT_VERSION = 1

_TEXT = ("spec", "id", "level", "statement", "kind")
TIDY_SCHEMA: dict[str, Any] = (
    dict.fromkeys(_TEXT, pl.String)
    | dict.fromkeys(("estimate", "conf_low", "conf_high", "confidence"), pl.Float64)
    | {"method": pl.String, "unit": pl.String, "n_units": pl.Int64}
    | dict.fromkeys(("verdict", "evidence", "registration"), pl.String)
    | {"notes": pl.List(pl.String)}
)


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

    @property
    def verdict(self) -> str | None:
        return self.evidence and ("pass" if self.evidence == "supported" else "fail")

    @property
    def holds_reported(self) -> bool | None:
        bounds, reported = self.estimate.bounds, self.claim.reported
        return bounds[0] <= reported.estimate <= bounds[1] if bounds and reported and self.settings else None

    def record(self) -> dict[str, Any]:
        claim, (low, high) = self.claim, self.estimate.bounds or (None, None)
        details = dict(self.details)
        if claim.expect:
            details |= {"summary": claim.summary, "expect": claim.expect.model_dump(mode="json", exclude_none=True)}
        if claim.reported:
            details["reported"] = claim.reported.model_dump(mode="json") | {"in_our_interval": self.holds_reported}
        if self.standing.changes:
            details["amendments"] = self.standing.changes
        return {
            "spec": self.spec,
            "id": claim.id,
            "level": claim.level,
            "statement": claim.statement,
            "kind": claim.statistic.kind,
            "estimate": self.estimate.value,
            "conf_low": low,
            "conf_high": high,
            "confidence": self.settings and self.settings.confidence,
            "method": self.settings and self.settings.method,
            "unit": claim.unit,
            "n_units": self.n_units,
            "verdict": self.verdict,
            "evidence": self.evidence,
            "registration": self.standing.status,
            "notes": self.all_notes,
            "details": details,
        }

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *self.standing.notes]


@dataclass(frozen=True)
class SpecFindings:
    path: str | None
    title: str
    description: str | None
    provenance: dict[str, Any]
    findings: list[Finding]
    withdrawn: list[Withdrawal]
    has_lock: bool

    def record(self) -> dict[str, Any]:
        withdrawn = [vars(withdrawal) for withdrawal in self.withdrawn]
        return {"path": self.path, "title": self.title, "provenance": self.provenance, "withdrawn": withdrawn}


@dataclass(frozen=True)
class Findings:
    specs: list[SpecFindings]
    stressed: bool = False
    data_replaced: bool = False
    """Whether data were passed in from Python, in which case no command regenerates the result."""

    @property
    def all(self) -> list[Finding]:
        return [finding for spec in self.specs for finding in spec.findings]

    @property
    def passed(self) -> bool:
        return all(finding.verdict != "fail" for finding in self.all)

    @property
    def registration_faults(self) -> list[str]:
        """The claims that stand otherwise than their spec's latest registration says."""
        standing = [(finding.claim.id, finding.standing.status) for finding in self.all]
        faults = [f'"{name}" is {status}' for name, status in standing if status in ("amended", "unregistered")]
        return faults + [f'"{one.id}" is withdrawn' for spec in self.specs for one in spec.withdrawn if not one.reason]

    def record(self) -> dict[str, Any]:
        return {
            "version": RESULT_VERSION,
            "passed": self.passed,
            "specs": [spec.record() for spec in self.specs],
            "claims": [finding.record() for finding in self.all],
        }

    def tidy(self) -> pl.DataFrame:
        records = [finding.record() for finding in self.all]
        return pl.DataFrame({name: [record[name] for record in records] for name in TIDY_SCHEMA}, schema=TIDY_SCHEMA)
