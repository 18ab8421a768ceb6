"""How many claims hold. What was changed, withdrawn or added is counted apart from what was pre-registered."""

from collections import Counter
from collections.abc import Iterator, Sequence

from upliftstudy.claims.cohorts import Cohort, CohortCount, cohort_counts
from upliftstudy.claims.findings import Finding, SpecFindings
from upliftstudy.errors import counted

_COHORTS: dict[Cohort, str] = {
    "preregistered": "pre-registered",
    "off_plan": "pre-registered but off plan",
    "registered_after_data": "registered after the data",
    "changed": "changed",
    "added_before_data": "added before the data",
    "added_after_data": "added after the data",
    "unregistered": "not registered",
    "withdrawn": "withdrawn",
}


def tally(findings: Sequence[Finding], remaining: bool = False) -> str:
    holding, noun = sum(finding.verdict == "pass" for finding in findings), "remaining claim" if remaining else "claim"
    return f"{holding:,} of {counted(len(findings), noun)} {_hold(holding, len(findings))}"


def _hold(holding: int, of: int) -> str:
    return "holds" if 1 in (holding, of) else "hold"


def failures(findings: Sequence[Finding]) -> str:
    counts = Counter(str(finding.evidence) for finding in findings)
    kinds = ("contradicted", "inconclusive", "not_evaluable")
    return ", ".join(f"{counts[kind]:,} {kind.replace('_', ' ')}" for kind in kinds if counts[kind])


def qualified(findings: Sequence[Finding]) -> str:
    """The passes that say less than a reader of the count would take them to."""
    passes = [finding for finding in findings if finding.verdict == "pass"]
    counts = {
        "with an assumption vouched for": sum(bool(finding.assumptions.vouched) for finding in passes),
        "in the sample only": sum(finding.claim.about == "sample" for finding in passes),
        "of the table only": sum(finding.claim.about == "table" for finding in passes),
    }
    return "".join(f", {count:,} {how}" for how, count in counts.items() if count)


def headline(specs: Sequence[SpecFindings]) -> str:
    """One sentence that can be quoted by itself."""
    findings, counts = [finding for spec in specs for finding in spec.findings], cohort_counts(specs)
    withdrawn = counts.pop("withdrawn", None)
    text = tally(findings, bool(withdrawn))
    if any(spec.entries for spec in specs):
        text += f" ({', '.join(f'{count.claims:,} {_COHORTS[cohort]}' for cohort, count in counts.items())})"
    gone = f"{withdrawn.claims:,} withdrawn" if withdrawn else ""
    return "; ".join(filter(None, (text + qualified(findings), failures(findings), gone))) + "."


def by_cohort(specs: Sequence[SpecFindings]) -> Iterator[tuple[str, str]]:
    if any(spec.entries for spec in specs):
        for cohort, count in cohort_counts(specs).items():
            declared = " (self-declared)" if cohort in ("preregistered", "added_before_data") else ""
            yield _COHORTS[cohort].capitalize() + declared, _counted(count)


def _counted(count: CohortCount) -> str:
    def share(holding: int) -> str:
        return f"{holding:,} of {count.claims:,} {_hold(holding, count.claims)}"

    parts = [] if count.hold is None else [share(count.hold)]
    if count.hold_as_first_registered is not None:
        parts.append(f"as first registered, {share(count.hold_as_first_registered)}")
    if count.unavailable:
        parts.append(f"{count.unavailable:,} can no longer be evaluated")
    return "; ".join(parts) + "."
