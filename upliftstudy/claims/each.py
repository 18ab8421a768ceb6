"""Claims with `each`. Every combination is evaluated as a plain claim, and their findings are made one."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from upliftstudy.assumptions import Assessment, Assessments, AssumptionName
from upliftstudy.claims.auditing import blaming, estimated, steady_replicates
from upliftstudy.claims.findings import Combinations, Finding
from upliftstudy.claims.pooling import pooled_record, pooled_summary
from upliftstudy.claims.sources.protocol import UnitSource
from upliftstudy.claims.verdict import Evidence
from upliftstudy.errors import listing
from upliftstudy.spec.each import BY, name_of
from upliftstudy.spec.loading import Declared, Document, as_combination
from upliftstudy.spec.source import refuse_many_claims
from upliftstudy.spec.where import Filters, conditions, describe

MOST_OTHER_NOTES = 5
_GRAVITY = ("checked", "assumed", "allowed_for", "doubted")


def with_groups(document: Document, data: UnitSource) -> Document:
    """With a combination for each value of `by`, which only the data can tell."""
    groups, rows, count = cache(data.groups), [], sum(len(row.plain_rows) for row in document.rows)
    for row in document.rows:
        columns, found = tuple(row.claim.each.get(BY, ())), []
        with blaming(document, row, "each", BY):
            for one in row.combinations if columns else ():
                filters = conditions(document.spec.data.where) | _filters(one)
                found.append((one, groups(filters, columns, one.claim.unit or "")))
        if len(found) < len(row.combinations) and columns:
            continue  # Its fault is on record.
        refuse_many_claims(count := count + sum(len(own.labels) - 1 for _, own in found), document.source.name)
        if columns:
            combinations = _in_order(
                [_in_group(row, one, columns, labels) for one, own in found for labels in own.labels]
            )
            row = replace(row, combinations=combinations, groups_overlap=any(own.overlap for _, own in found))
        rows.append(row)
    _require_own_names(document, rows)
    return replace(document, rows=rows)


def _in_order(rows: list[Declared]) -> tuple[Declared, ...]:
    """The first field under `each` changes most slowly, even if it is `by`."""
    places = {choice: place for place, choice in enumerate(dict.fromkeys(one for row in rows for one in row.choices))}
    return tuple(sorted(rows, key=lambda row: [places[choice] for choice in row.choices]))


def _filters(row: Declared) -> Filters:
    return conditions(row.claim.where) | conditions(estimated(row.claim.statistic).where)


def _in_group(row: Declared, one: Declared, columns: Sequence[str], labels: Sequence[str]) -> Declared:
    named = list(zip(columns, labels, strict=True))
    choices = tuple(choice for field, name in one.choices for choice in (named if field == BY else [(field, name)]))
    where = one.claim.where | {column: [label] for column, label in named}
    return as_combination(replace(one, claim=one.claim.model_copy(update={"where": where})), row.claim.id, choices)


def _require_own_names(document: Document, rows: Sequence[Declared]) -> None:
    counts = Counter(plain.claim.id for row in rows for plain in row.plain_rows)
    for row in rows:
        if twice := {
            combination.claim.id: None for combination in row.combinations if counts[combination.claim.id] > 1
        }:
            document.add_fault(row, f"{listing(twice, 3)} would name two things. Rename a choice.", "each")


def plain_rows(rows: Sequence[Declared]) -> list[Declared]:
    """What a source evaluates. Combinations that read the same rows stand together, since few selections are kept."""
    return [one for row in rows for one in sorted(row.plain_rows, key=lambda one: describe(_filters(one)))]


def combined(row: Declared, evaluate: Callable[[Declared], Finding], afresh: Callable[[Declared], Finding]) -> Finding:
    """`afresh` evaluates a row that was not prepared, and without stress tests."""
    by_id = {plain.claim.id: evaluate(plain) for plain in plain_rows([row])}
    findings = [by_id[combination.claim.id] for combination in row.combinations]
    names = [name_of(combination.choices) for combination in row.combinations]
    order = sorted(range(len(findings)), key=lambda place: _weakness(findings[place]), reverse=True)
    weakest = findings[order[0]]

    # Every combination must pass, so a pass needs no adjustment. Any one could contradict, so that needs Bonferroni's.
    suspects = (place for place in order if findings[place].evidence == "contradicted")
    widened = ((place, afresh(_widened(row.combinations[place], len(findings)))) for place in suspects)
    contrary = next((place for place, finding in widened if finding.evidence == "contradicted"), None)
    evidence: Evidence | None = "inconclusive" if weakest.evidence == "contradicted" else weakest.evidence

    pooled, why_not = pooled_summary(row, findings)
    details = weakest.details | {
        "weakest": names[order[0]],
        "held": sum(finding.verdict == "pass" for finding in findings) if weakest.evidence else None,
        "contradicted_by": None if contrary is None else names[contrary],
        "each": [_record(one, finding) for one, finding in zip(row.combinations, findings, strict=True)],
    }
    details |= {"pooled": pooled_record(pooled)} if pooled else {}
    details |= {"stress": _stress(names, findings)} if all("stress" in finding.details for finding in findings) else {}
    if deviations := [
        f"in {name}, {text}" for name, one in zip(names, findings, strict=True) for text in one.deviations
    ]:
        details["deviations"] = deviations
    choices = [combination.choices for combination in row.combinations]
    return replace(
        weakest,
        claim=weakest.claim.model_copy(update={"id": row.claim.id}),
        evidence=evidence if contrary is None else "contradicted",
        notes=[*weakest.notes, *_other_notes(names, findings, weakest), *filter(None, [why_not])],
        details=details,
        filters=[replace(step, what=f'in "{names[order[0]]}", {step.what}') for step in weakest.filters],
        assumptions=_gravest([(names[place], findings[place]) for place in order]),
        combinations=Combinations(row.claim, dict(zip(choices, findings, strict=True)), pooled),
    )


def _weakness(finding: Finding) -> tuple[bool, bool, float]:
    """First a missing interval, then a failure, then how far the interval reaches outside the expected region."""
    value, expect = finding.estimate.value, finding.claim.expect
    if value is None or (finding.estimate.bounds is None and finding.claim.about != "table"):
        return True, True, len(finding.assumptions.doubts)
    low, high = finding.estimate.bounds or (value, value)
    start, end = expect.region if expect else (0, math.inf)
    return False, finding.verdict == "fail", max(start - low, high - end)


def _widened(row: Declared, count: int) -> Declared:
    interval = row.claim.interval
    update = {
        "confidence": 1 - (1 - interval.confidence) / count,
        "replicates": steady_replicates(row, 1 - (1 - row.confidence) / count),
    }
    return replace(row, claim=row.claim.model_copy(update={"interval": interval.model_copy(update=update)}))


def _record(row: Declared, finding: Finding) -> dict[str, Any]:
    low, high = finding.estimate.bounds or (None, None)
    return {
        "name": name_of(row.choices),
        "choices": dict(row.choices),
        "estimate": finding.estimate.value,
        "conf_low": low,
        "conf_high": high,
        "method": finding.settings and finding.settings.method,
        "n_units": finding.n_units,
        "verdict": finding.verdict,
        "evidence": finding.evidence,
        "assumptions": finding.assumptions.statuses(),
        "notes": finding.notes,
        "filters": [asdict(step) for step in finding.filters],
    }


def _other_notes(names: list[str], findings: list[Finding], weakest: Finding) -> list[str]:
    """The notes that the weakest combination lacks, each said once."""
    found: dict[str, list[str]] = {}
    for name, finding in zip(names, findings, strict=True):
        for note in finding.notes:
            if note not in weakest.notes:
                found.setdefault(note, []).append(name)
    notes = [f"In {listing(where, 3)}: {note}" for note, where in found.items()]
    if more := len(notes[MOST_OTHER_NOTES:]):
        return [*notes[:MOST_OTHER_NOTES], f"The JSON report has {more:,} more notes on other combinations."]
    return notes


def _gravest(findings: list[tuple[str, Finding]]) -> Assessments:
    """Of each assumption, the worst that any combination found. What one of them took on trust stays in view."""
    held: dict[AssumptionName, list[tuple[str, Assessment]]] = {}
    for name, finding in findings:
        for assumption, found in finding.assumptions:
            held.setdefault(assumption, []).append((name, found))
    gravest = []
    for assumption, each in held.items():
        name, found = max(each, key=lambda pair: (_GRAVITY.index(pair[1].status), pair[1].vouched))
        only_some = found.seen and sum(other == found for _, other in each) < len(findings)
        gravest.append((assumption, replace(found, seen=f'In "{name}": {found.seen}') if only_some else found))
    return Assessments(tuple(gravest))


def _stress(names: list[str], findings: list[Finding]) -> dict[str, Any]:
    """A passing claim flips if any combination does. A failing one flips if all that fail do, and no other does."""
    tests, passes = (
        [finding.details["stress"] for finding in findings],
        [finding.verdict == "pass" for finding in findings],
    )
    trials: dict[str, Any] = {}
    for trial in (key for key, value in tests[0].items() if isinstance(value, dict)):
        each = [test[trial] for test in tests]
        if all(passes):
            flips = {
                f"{what} in {name}": found
                for name, one in zip(names, each, strict=True)
                for what, found in one["flips"].items()
            }
        else:
            flips = {
                what: found
                for what, found in each[passes.index(False)]["flips"].items()
                if all((what in one["flips"]) != passed for one, passed in zip(each, passes, strict=True))
            }
        trials[trial] = {count: sum(one[count] for one in each) for count in ("tried", "of")} | {"flips": flips}
    rhos = [test["breakdown_rho"] for test in tests]
    fragile = any(result["flips"] for result in trials.values())
    return trials | {"breakdown_rho": None if None in rhos else min(rhos), "fragile": fragile}
