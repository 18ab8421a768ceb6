"""Claims as Markdown."""

from collections.abc import Iterator, Sequence

from upliftstudy.claims.findings import Findings, SpecFindings
from upliftstudy.report import words
from upliftstudy.report.escaping import fenced, markdown, markdown_table
from upliftstudy.report.numbers import percent
from upliftstudy.report.words import LEVELS, Worded


def markdown_report(findings: Findings, figures: Sequence[str | None] = ()) -> str:
    """`figures` names each spec's forest plot, where one is written beside the text."""
    blocks: list[str] = []
    for index, spec in enumerate(findings.specs):
        blocks += _spec(spec, figures[index] if figures else None)
    if command := words.command(findings):
        blocks += ["To regenerate this report:", fenced(command, "sh")]
    return "\n\n".join(blocks) + "\n"


def _verdict(claim: Worded) -> str:
    return f"**{claim.finding.verdict}**: {claim.outcome}"


def _spec(spec: SpecFindings, figure: str | None) -> Iterator[str]:
    levels = words.by_level(spec)
    yield f"# {markdown(spec.title)}"
    if spec.description:
        yield markdown(spec.description)
    yield "\n".join(
        f"- {LEVELS[level].title}: {words.tally([one.finding for one in claims])}" for level, claims in levels.items()
    )
    yield markdown_table(
        ["claim", "level", "estimate and interval", "expected", "reported", "verdict"],
        [
            [markdown(one.finding.claim.id), level, one.result, one.expected, one.reported_figure, _verdict(one)]
            for level, claims in levels.items()
            for one in claims
        ],
    )
    yield from (markdown(words.withdrawal(withdrawn)) for withdrawn in spec.withdrawn)
    if figure:
        yield f"![Each claim's interval, expected region and reported value]({figure})"
    for level, claims in levels.items():
        yield f"## {LEVELS[level].title}\n\n{LEVELS[level].meaning}"
        for claim in claims:
            yield from _claim(claim)
    yield "## Provenance"
    yield "\n".join(f"- {markdown(name)}: {value}" for name, value in words.provenance(spec))


def _claim(claim: Worded) -> Iterator[str]:
    finding = claim.finding
    yield f"### {markdown(finding.claim.id)}\n\n{markdown(finding.claim.statement)}"
    facts = [claim.sample, claim.reported and f"Reported: {claim.reported}", f"Registration: {finding.standing.status}"]
    facts += [f"Note: {note}" for note in claim.notes] + [f"Stress: {line}" for line in claim.stress]
    for picks in finding.details.get("picks", []):
        shares = sorted(picks["shares"].items(), key=lambda pair: -pair[1])
        facts.append(
            f"Picked by {picks['selector']}: "
            + ", ".join(f"{name} {percent(round(share, 2))}" for name, share in shares if share)
        )
    facts.append(f"Methods: {claim.methods}")
    yield "\n".join([f"- {_verdict(claim)}; {claim.result}", *(f"- {markdown(fact)}" for fact in facts if fact)])
