"""How a spec's claims stand against its registration: the cohort of each, the counts, and what the gates refuse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from upliftstudy.claims.findings import Finding, SpecFindings, Unavailable

Cohort: TypeAlias = Literal[
    "preregistered", "off_plan", "registered_after_data", "changed", "added_before_data", "added_after_data",
    "unregistered", "withdrawn",
]  # fmt: skip
"""The part of a headline that a claim is counted in. Only a spec with no registration has `unregistered` claims."""


def cohort_of(spec: SpecFindings, finding: Finding) -> Cohort:
    origin = finding.standing.origin
    if not spec.entries:
        return "unregistered"
    if origin is None:
        return "added_after_data"
    if finding.standing.changed:
        return "changed"
    if not origin.before_table:
        return "registered_after_data" if origin.entry == 1 else "added_after_data"
    if finding.deviations:
        return "off_plan"
    return "preregistered" if origin.entry == 1 else "added_before_data"


def registration_faults(spec: SpecFindings) -> list[str]:
    """How the claims stand otherwise than the latest registration says."""
    faults = list(spec.experiment.deviations)
    for finding in spec.findings:
        if finding.standing.status in ("amended", "unregistered"):
            faults.append(f'"{finding.claim.id}" is {finding.standing.status}')
        faults += _off_plan(spec, finding)
    return faults + [f'"{withdrawal.id}" is withdrawn' for withdrawal in spec.withdrawn if not withdrawal.reason]


def preregistration_faults(spec: SpecFindings) -> list[str]:
    """How the claims of the first registration fall short of a plan that was made first, and then kept."""
    if not spec.entries:
        return [f"{spec.path} is not registered"]
    faults = [f"{spec.path} was first registered when its table existed"] if spec.entries[0].table_found else []
    faults += spec.experiment.deviations
    for finding in spec.findings:
        if finding.claim.id in spec.entries[0].claims:
            faults += [f'"{finding.claim.id}" was changed'] if finding.standing.changed else _off_plan(spec, finding)
    return faults + [f'"{withdrawal.id}" is withdrawn' for withdrawal in spec.withdrawn if withdrawal.origin.entry == 1]


def own_deviations(spec: SpecFindings, finding: Finding) -> list[str]:
    """Without the experiment's, which every claim shares."""
    return [deviation for deviation in finding.deviations if deviation not in spec.experiment.deviations]


def _off_plan(spec: SpecFindings, finding: Finding) -> list[str]:
    return [f'"{finding.claim.id}" {deviation}' for deviation in own_deviations(spec, finding)]


@dataclass(frozen=True)
class CohortCount:
    claims: int
    hold: int | None
    """None for withdrawn claims."""
    hold_as_first_registered: int | None
    """None unless they were changed or withdrawn."""
    unavailable: int
    """Those that can no longer be evaluated as first registered."""


def cohort_counts(specs: Sequence[SpecFindings]) -> dict[Cohort, CohortCount]:
    """For each cohort that has a claim."""
    found: dict[Cohort, CohortCount] = {}
    for cohort in get_args(Cohort):
        members = [(spec, finding) for spec in specs for finding in spec.findings if cohort_of(spec, finding) == cohort]
        names = [(spec, one.claim.id) for spec, one in members]
        names += [(spec, withdrawal.id) for spec in specs for withdrawal in spec.withdrawn if cohort == "withdrawn"]
        firsts = [spec.first_results[name] for spec, name in names if name in spec.first_results]
        if names:
            found[cohort] = CohortCount(
                len(names),
                sum(one.verdict == "pass" for _, one in members) if members else None,
                sum(isinstance(one, Finding) and one.verdict == "pass" for one in firsts) if firsts else None,
                sum(isinstance(one, Unavailable) for one in firsts),
            )
    return found
