"""All that a report says beside a claim's figures and verdict. Each format lays out these lists whole."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from upliftstudy.assumptions import MEANINGS
from upliftstudy.claims.cohorts import own_deviations
from upliftstudy.claims.findings import Finding, SpecFindings, Unavailable
from upliftstudy.errors import counted
from upliftstudy.report.claims import each_text, headline
from upliftstudy.report.claims.claim_text import Worded
from upliftstudy.report.claims.parts import grouped
from upliftstudy.report.common.numbers import percent
from upliftstudy.spec.registration import Origin, Withdrawal
from upliftstudy.spec.study import STUDY
from upliftstudy.tables.steps import Step


@dataclass(frozen=True)
class Annotation:
    label: str
    text: str
    alert: bool = False
    """A doubt, the author's word or a departure from a registration, which no format may fold away."""
    background: bool = False
    """It serves to cite or reproduce a result, not to weigh it, so the terminal does without."""

    def __str__(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


def foreground(facts: Iterable[Annotation]) -> list[Annotation]:
    return [fact for fact in facts if not fact.background]


def of_claim(claim: Worded, spec: SpecFindings) -> list[Annotation]:
    finding, standing = claim.finding, claim.finding.standing
    # The spec's own lines say when it was first registered.
    as_the_first = not standing.changed and standing.origin is not None and standing.origin.entry == 1
    facts = [
        Annotation("", claim.sample),
        *assumptions(finding),
        *_own_filters(finding, spec),
        *combinations(finding),
        Annotation("Reported", claim.reported),
        *(Annotation("Note", note) for note in claim.notes),
        *(Annotation("Off plan", f"{deviation}.", alert=True) for deviation in own_deviations(spec, finding)),
        *(Annotation("Note", note, alert=standing.changed) for note in standing.notes if not as_the_first),
        *todays_default(claim),
        *_first_result(finding.claim.id, spec, finding),
        *_origin(standing.origin, spec),
        *(Annotation("Stress", line) for line in claim.stress),
        *map(_picks, finding.details.get("picks", [])),
        Annotation("Methods", claim.methods, background=True),
    ]
    return [fact for fact in facts if fact.text]


def assumptions(finding: Finding) -> Iterator[Annotation]:
    for name, found in finding.assumptions:
        if found.vouched:
            premise = f"The author says that {MEANINGS[name]}. " if found.status == "assumed" else ""
            yield Annotation(f"Vouched for, {name}", f"{premise}{found.seen}".strip(), alert=True)
        elif found.message:
            label = found.status.replace("_", " ").capitalize()
            yield Annotation(f"{label}, {name}", found.message, alert=found.status == "doubted")


def _own_filters(finding: Finding, spec: SpecFindings) -> Iterator[Annotation]:
    for step in finding.filters:
        if step not in spec.shared_filters:
            yield Annotation("Filter", _step(step))
        elif number := spec.shared_filters[step]:
            yield Annotation("Filter", f"number {number} ({counted(step.rows_after, 'row')})")


def filters(finding: Finding) -> list[Annotation]:
    return [Annotation("Filter", _step(step)) for step in finding.filters]


def combinations(finding: Finding) -> list[Annotation]:
    return [Annotation(label, text) for label, text in each_text.facts(finding)]


def todays_default(claim: Worded) -> Iterator[Annotation]:
    if found := claim.finding.details.get("todays_default"):
        bounds = None if found["conf_low"] is None else (found["conf_low"], found["conf_high"])
        text = (
            f"{found['method']} gives {claim.printer.bounds(bounds)}, which is {found['evidence'].replace('_', ' ')}."
        )
        yield Annotation("By today's default", f"{text} The verdict is that of the registered method.", alert=True)


def of_withdrawal(withdrawn: Withdrawal, spec: SpecFindings) -> list[Annotation]:
    reason = Annotation("Reason", withdrawn.reason or "none is on record.", alert=True)
    return [reason, *_first_result(withdrawn.id, spec), *_origin(withdrawn.origin, spec)]


def of_data(spec: SpecFindings) -> list[Annotation]:
    rows = {one["path"]: one["rows"] for one in spec.provenance["tables"]}
    facts = []
    for parts in grouped(list(rows)):
        files = f" in {len(parts.members):,} files" if len(parts.members) > 1 else ""
        facts.append(Annotation("Data", f"{parts}, {counted(sum(map(rows.__getitem__, parts.members)), 'row')}{files}"))
    facts += [Annotation("Then", _step(step)) for step in spec.steps]
    for step, number in spec.shared_filters.items():
        facts.append(Annotation(f"Filter {number}" if number else "Filter of every claim on the data", _step(step)))
    return facts


def of_registration(spec: SpecFindings) -> list[Annotation]:
    if not spec.entries:
        return [Annotation("Registration", "none.")]
    facts = []
    for number, entry in enumerate(spec.entries, start=1):
        table = "the table existed" if entry.table_found else "the table was not found (self-declared)"
        reason = f" Reason: {entry.reason}" if entry.reason else ""
        text = f"{entry.time[:10]}, {counted(len(entry.claims), 'claim')}; {table}. SHA-256 {entry.sha256}{reason}"
        facts.append(Annotation(f"Registration {number}", text))
    estimated = [
        finding for finding in spec.findings if finding.standing.status == "preregistered" and finding.claim.unit
    ]
    if count := sum(not one.claim.planned for one in estimated):
        text = f"no size is planned for {count:,} of {counted(len(estimated), 'pre-registered claim')}"
        facts.append(Annotation("Note", f"{text}, so units that were left out or added would not show."))
    return [*facts, *_of_experiment(spec)]


def _of_experiment(spec: SpecFindings) -> Iterator[Annotation]:
    found = spec.experiment
    if not spec.provenance["tables"]:
        return
    if not found.studies:
        why = "the manifest is of an earlier release" if found.since and found.uncovered else "no study is registered"
        yield Annotation("Experiment", f"not covered: {why}, so a change in how the data were made would not show.")
    else:
        studies = ", ".join(map(str, grouped([posixpath.normpath(f"{place}/{STUDY}") for place in found.studies])))
        since = f" from registration {found.since} on" if found.since != 1 else ""
        outcome = "was not run as registered" if found.deviations else "was run as registered (self-declared)"
        rest = ", ".join(map(str, grouped(found.uncovered)))
        text = f"{'partly ' if rest else ''}covered{since}: {studies} {outcome}."
        text += f" Not covered: {rest}." if rest else ""
        text += f" {counted(found.other_runs, 'earlier run')} had other settings." if found.other_runs else ""
        yield Annotation("Experiment", text)
    yield from (Annotation("Off plan", f"{deviation}.", alert=True) for deviation in found.deviations)


def of_outcome(spec: SpecFindings) -> list[Annotation]:
    """The headline's parts."""
    return [Annotation(label, text) for label, text in headline.by_cohort([spec])]


def of_provenance(spec: SpecFindings) -> list[Annotation]:
    record = spec.provenance
    pairs = [(f"Spec {spec.path or ''}".strip(), f"SHA-256 {record['spec_sha256']}")]
    hashes = {one["path"]: one["sha256"] for one in record["tables"]}
    for parts in grouped(list(hashes)):
        named = [f"{hashes[name]} ({piece})" for name, piece in parts.members.items()]
        pairs.append((f"Table {parts}", f"SHA-256 {', '.join(named) if named[1:] else hashes[str(parts)]}"))
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    return [
        Annotation(*pair, background=True) for pair in (*pairs, ("Seed", str(record["seed"])), ("Versions", versions))
    ]


def of_spec(spec: SpecFindings) -> list[Annotation]:
    """For the formats that have no sections."""
    result = Annotation("Result", headline.headline([spec]))
    return [result, *of_outcome(spec), *of_data(spec), *of_registration(spec), *of_provenance(spec)]


def of_figure(spec: SpecFindings) -> list[Annotation]:
    """For the plot and the macros, which hold only figures and go with a report: the counts, and which rows."""
    claims: dict[str, list[str]] = {}
    for finding in spec.findings:
        for fact in _own_filters(finding, spec):
            claims.setdefault(fact.text, []).append(finding.claim.id)
    own = [Annotation(f"Filter of {', '.join(names)}", text) for text, names in claims.items()]
    return [Annotation("Result", headline.headline([spec])), *of_outcome(spec), *of_data(spec), *own]


def _step(step: Step) -> str:
    if step.rows_before == step.rows_after:
        return f"{step.what} ({counted(step.rows_after, 'row')} before and after)"
    return f"{step.what} ({counted(step.rows_before, 'row')} before, {step.rows_after:,} after)"


def _origin(origin: Origin | None, spec: SpecFindings) -> list[Annotation]:
    return [Annotation("First held by", f"registration {origin.entry}")] if origin and len(spec.entries) > 1 else []


def _first_result(name: str, spec: SpecFindings, now: Finding | None = None) -> Iterator[Annotation]:
    first = spec.first_results.get(name)
    if isinstance(first, Unavailable):
        yield Annotation("As first registered", f"it can no longer be evaluated: {first.reason}", alert=True)
    elif first:
        claim = Worded(first)
        figures = claim.result + ("" if claim.exact else f", expected {claim.expected}; {claim.sample}")
        parts = [f"{claim.verdict}; {figures}", *(f"Off plan: {deviation}" for deviation in first.deviations)]
        if first.estimate.reason:
            parts.append(f"It has no interval: {first.estimate.reason}")
        said = (
            now.claim.statement
            if now
            else next(withdrawal.statement for withdrawal in spec.withdrawn if withdrawal.id == name)
        )
        reworded = f' It read: "{first.claim.statement}"' if first.claim.statement != " ".join(said.split()) else ""
        yield Annotation("As first registered", f"{'. '.join(parts)}.{reworded}", alert=True)


def _picks(picks: dict[str, Any]) -> Annotation:
    shares = sorted(picks["shares"].items(), key=lambda pair: -pair[1])
    text = ", ".join(f"{name} {percent(round(share, 2))}" for name, share in shares if share)
    operand = f' in "{picks["operand"]}"' if picks["operand"] else ""
    return Annotation(f"Picked by {picks['selector']}{operand}", text, background=True)
