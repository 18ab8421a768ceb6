"""Claims as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from upliftstudy.claims.findings import Findings, SpecFindings
from upliftstudy.report.claims import annotations, claim_text
from upliftstudy.report.claims.annotations import Annotation
from upliftstudy.report.claims.claim_text import LEVELS, Worded
from upliftstudy.report.claims.headline import headline, tally
from upliftstudy.report.claims.plot_files import ReportPlot, plot_of
from upliftstudy.report.common.escaping import fenced, markdown, markdown_table


def markdown_report(findings: Findings, plots: Sequence[ReportPlot] = ()) -> str:
    """`plots` are those whose files are written beside the text."""
    blocks = [f"This report is part of a pack. To check it against the pack's files, run `{claim_text.VERIFY}`."]
    blocks = blocks if findings.packed else []
    for spec in findings.specs:
        blocks += filter(None, _spec(spec, plots))
    if command := claim_text.command(findings):
        blocks += ["To regenerate this report:", fenced(command, "sh")]
    return "\n\n".join(blocks) + "\n"


def _verdict(claim: Worded, spec: SpecFindings) -> str:
    return f"**{claim.label}**: {claim.outcome}" + markdown(claim_text.standing_suffix(claim, spec))


def _listed(items: Iterable[Annotation]) -> str:
    return "\n".join(
        f"- **{markdown(item.label)}**: {markdown(item.text)}" if item.alert else f"- {markdown(str(item))}"
        for item in items
    )


def _named(statement: str, name: str) -> str:
    return f"{markdown(statement)} ({markdown(name)})"


def _spec(spec: SpecFindings, plots: Sequence[ReportPlot]) -> Iterator[str]:
    levels = claim_text.by_level(spec)
    yield f"# {markdown(spec.title)}"
    yield markdown(spec.description or "")
    yield f"**{headline([spec])}**"
    counts = [
        Annotation(LEVELS[level].title, tally([claim.finding for claim in claims], bool(spec.withdrawn)))
        for level, claims in levels.items()
    ]
    yield _listed([*annotations.of_outcome(spec), *counts])
    rows = [
        [
            _named(claim.finding.claim.statement, claim.finding.claim.id),
            level,
            claim.result,
            claim.expected,
            claim.reported_figure,
            _verdict(claim, spec),
        ]
        for level, claims in levels.items()
        for claim in claims
    ]
    rows += [
        [
            _named(withdrawal.statement, withdrawal.id),
            "",
            "",
            "",
            "",
            f"**withdrawn**{claim_text.first_verdict(spec, withdrawal.id)}",
        ]
        for withdrawal in spec.withdrawn
    ]
    yield markdown_table(["claim", "level", "estimate and interval", "expected", "reported", "verdict"], rows)
    if plot := plot_of(plots, spec):
        yield f"![Each claim's interval, expected region and reported value]({plot.stem}.svg)"
    yield "## Data and registration"
    yield _listed([*annotations.of_data(spec), *annotations.of_registration(spec)])
    for level, claims in levels.items():
        yield f"## {LEVELS[level].title}\n\n{LEVELS[level].meaning}"
        for claim in claims:
            yield f"### {markdown(claim.finding.claim.id)}\n\n{markdown(claim.finding.claim.statement)}"
            yield f"- {_verdict(claim, spec)}; {claim.result}\n{_listed(annotations.of_claim(claim, spec))}"
            if plot := plot_of(plots, spec, claim.finding):
                yield f"![The estimate and interval of each combination]({plot.stem}.svg)"
    if spec.withdrawn:
        yield "## Withdrawn"
    for withdrawn in spec.withdrawn:
        yield f"### {markdown(withdrawn.id)}\n\n{markdown(withdrawn.statement)}"
        yield _listed(annotations.of_withdrawal(withdrawn, spec))
    yield "## Provenance"
    yield _listed(annotations.of_provenance(spec))
