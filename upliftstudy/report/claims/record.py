"""Findings as plain values: the JSON's records, and the tidy table."""

from dataclasses import asdict
from typing import Any

import polars as pl

from upliftstudy.claims.cohorts import cohort_counts, cohort_of
from upliftstudy.claims.findings import RESULT_VERSION, Finding, Findings, SpecFindings, Unavailable

_TEXT = ("spec", "id", "level", "statement", "kind")
TIDY_SCHEMA: dict[str, Any] = (
    dict.fromkeys(_TEXT, pl.String)
    | dict.fromkeys(("estimate", "conf_low", "conf_high", "confidence"), pl.Float64)
    | {"method": pl.String, "unit": pl.String, "n_units": pl.Int64}
    | dict.fromkeys(("verdict", "evidence", "registration"), pl.String)
    | {"notes": pl.List(pl.String), "about": pl.String}
    | dict.fromkeys(("vouched", "doubted"), pl.List(pl.String))
)


def finding_record(finding: Finding) -> dict[str, Any]:
    claim, (low, high) = finding.claim, finding.estimate.bounds or (None, None)
    details = dict(finding.details)
    if claim.expect:
        details |= {"summary": claim.summary, "expect": claim.expect.model_dump(mode="json", exclude_none=True)}
    if claim.reported:
        details["reported"] = claim.reported.model_dump(mode="json") | {"in_our_interval": finding.holds_reported}
    if finding.standing.changes:
        details["amendments"] = finding.standing.changes
    if finding.standing.origin:
        details["first_registration"] = asdict(finding.standing.origin)
    if finding.filters:
        details["filters"] = [asdict(step) for step in finding.filters]
    return {
        "spec": finding.spec,
        "id": claim.id,
        "level": claim.level,
        "statement": claim.statement,
        "kind": claim.statistic.kind,
        "estimate": finding.estimate.value,
        "conf_low": low,
        "conf_high": high,
        "confidence": finding.settings and finding.settings.confidence,
        "method": finding.settings and finding.settings.method,
        "unit": claim.unit,
        "about": claim.about,
        "n_units": finding.n_units,
        "verdict": finding.verdict,
        "evidence": finding.evidence,
        "registration": finding.standing.status,
        "assumptions": finding.assumptions.statuses(),
        "assumption_details": finding.assumptions.explanations(),
        "vouched": list(finding.assumptions.vouched),
        "doubted": list(finding.assumptions.doubts),
        "notes": finding.all_notes,
        "details": details,
    }


def tidy(findings: Findings) -> pl.DataFrame:
    records = [finding_record(finding) for finding in findings.all]
    return pl.DataFrame({name: [record[name] for record in records] for name in TIDY_SCHEMA}, schema=TIDY_SCHEMA)


def findings_record(findings: Findings) -> dict[str, Any]:
    return {
        "version": RESULT_VERSION,
        "passed": findings.passed,
        "specs": [_spec_record(spec) for spec in findings.specs],
        "claims": [_claim_record(spec, finding) for spec in findings.specs for finding in spec.findings],
    }


def _spec_record(spec: SpecFindings) -> dict[str, Any]:
    return {
        "path": spec.path,
        "title": spec.title,
        "provenance": spec.provenance,
        "data": next((meaning["data"] for meaning in spec.meanings.values() if "data" in meaning), None),
        "steps": [asdict(step) for step in spec.steps],
        "experiment": {"covered": spec.experiment.covered} | asdict(spec.experiment),
        "counts": {cohort: asdict(count) for cohort, count in cohort_counts([spec]).items()},
        "withdrawn": [
            {"id": withdrawal.id, "statement": withdrawal.statement, "reason": withdrawal.reason}
            for withdrawal in spec.withdrawn
        ],
        "withdrawn_results": [
            {"id": withdrawal.id, "first_registration": asdict(withdrawal.origin)} | _first_record(spec, withdrawal.id)
            for withdrawal in spec.withdrawn
        ],
    }


def _claim_record(spec: SpecFindings, finding: Finding) -> dict[str, Any]:
    # The data section is the same for every claim, so it stands once, with the spec.
    meaning = {key: value for key, value in spec.meanings[finding.claim.id].items() if key != "data"}
    record = finding_record(finding) | {"meaning": meaning}
    if spec.entries:
        record["details"] |= {"cohort": cohort_of(spec, finding)} | _first_record(spec, finding.claim.id)
    return record


def _first_record(spec: SpecFindings, name: str) -> dict[str, Any]:
    if (first := spec.first_results.get(name)) is None:
        return {}
    if isinstance(first, Unavailable):
        return {"as_first_registered": {"verdict": None, "reason": first.reason}}
    record = finding_record(first)
    return {"as_first_registered": {key: record[key] for key in record if key not in ("spec", "registration")}}
