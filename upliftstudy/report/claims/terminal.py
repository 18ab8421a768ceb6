"""Claims as text. Nothing relies on colour."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from upliftstudy.claims.findings import Findings, SpecFindings
from upliftstudy.errors import counted
from upliftstudy.report.claims import annotations, claim_text
from upliftstudy.report.claims.claim_text import LEVELS, Worded
from upliftstudy.report.claims.headline import headline, tally
from upliftstudy.report.common.text import WIDTH, paragraph

BAR = 21
INDENT = 8
SCREEN = 24


def check_lines(findings: Findings) -> Iterator[Text]:
    overall = [paragraph(f"In all, {headline(findings.specs)}", style="bold")] if findings.specs[1:] else []
    yield from overall
    for spec in findings.specs:
        if overall:
            yield Text("\n" + "=" * WIDTH + "\n")
        title, *rest = _spec_lines(spec)
        yield title
        # The headline closes the text, and would then be off the first screen.
        if sum(line.plain.count("\n") + 1 for line in (title, *rest)) > SCREEN:
            yield paragraph(headline([spec]), style="bold")
        yield from rest
    if overall:
        yield from (Text(), *overall)


def _spec_lines(spec: SpecFindings) -> Iterator[Text]:
    yield paragraph(spec.title, style="bold")
    if spec.description:
        yield paragraph(spec.description)
    yield Text()
    yield from _fact_lines([*annotations.of_data(spec), *annotations.of_registration(spec)], 0)
    for level, claims in claim_text.by_level(spec).items():
        count = tally([claim.finding for claim in claims], bool(spec.withdrawn))
        yield Text(f"\n{LEVELS[level].title}: {count}", "bold")
        yield paragraph(LEVELS[level].meaning, style="dim")
        for claim in claims:
            yield Text()
            yield from _claim_lines(claim, spec)
    if spec.withdrawn:
        yield Text(f"\nWithdrawn: {counted(len(spec.withdrawn), 'claim')}", "bold")
    for withdrawn in spec.withdrawn:
        yield Text()
        yield paragraph(f"{withdrawn.id}: withdrawn", INDENT, "bold yellow")
        yield paragraph(withdrawn.statement, INDENT)
        yield from _fact_lines(annotations.of_withdrawal(withdrawn, spec), INDENT)
    yield Text()
    yield paragraph(headline([spec]), style="bold")
    yield from (paragraph(str(fact), 2) for fact in annotations.of_outcome(spec))


def _fact_lines(found: Iterable[annotations.Annotation], indent: int) -> Iterator[Text]:
    return (paragraph(str(fact), indent, "yellow" if fact.alert else "dim") for fact in annotations.foreground(found))


def _claim_lines(claim: Worded, spec: SpecFindings) -> Iterator[Text]:
    finding, marks = claim.finding, ", ".join(claim_text.standing(claim.finding, spec))
    style = {"supported": "bold green", "contradicted": "bold red"}.get(finding.evidence or "", "bold yellow")
    heading = paragraph(f"{finding.claim.id}: {claim.outcome}" + (f" [{marks}]" if marks else ""), INDENT)
    heading.stylize("bold", 0, INDENT + len(finding.claim.id))
    yield Text.assemble("  ", (claim.label.upper().ljust(4), style), heading[INDENT - 2 :])
    yield paragraph(finding.claim.statement, INDENT)
    if claim.exact:
        yield paragraph(claim.result, INDENT, "cyan")
    else:
        figures = f"{claim.result}  expected {claim.expected}"
        gap = " " * (room) if (room := WIDTH - INDENT - BAR - len(figures)) > 0 else "\n" + " " * INDENT
        yield Text.assemble(" " * INDENT, (figures, "cyan"), *([gap, bar(claim)] if finding.estimate.bounds else []))
    yield from _fact_lines(annotations.of_claim(claim, spec), INDENT)


def bar(claim: Worded) -> str:
    """The interval, its estimate and the expected bounds, on a line of their own scale."""
    estimate, expect, axis = (
        claim.finding.estimate,
        claim.finding.claim.expect,
        claim_text.axis_of([claim], reported=False),
    )
    assert estimate.bounds is not None and estimate.value is not None

    def place(value: float) -> int:
        return round(axis.share(value) * (BAR - 1))

    low, high = map(place, estimate.bounds)
    marks = ["━" if low <= column <= high else "·" for column in range(BAR)]
    for limit in expect.region if expect else ():
        if axis.low <= limit <= axis.high:
            column = place(limit)
            # Rounding to columns must not make a bound touch a limit that it clears.
            column = low - 1 if limit < estimate.bounds[0] and column >= low else column
            column = high + 1 if limit > estimate.bounds[1] and column <= high else column
            marks[min(max(column, 0), BAR - 1)] = "╋" if low <= column <= high else "|"
    marks[place(estimate.value)] = "●"
    return "".join(marks)


def statistic_lines(claim: Worded, data: str) -> Iterator[Text]:
    """One statistic, laid out as R prints a test."""
    finding = claim.finding
    statistic = finding.claim.statistic
    yield Text(f"\n\t{statistic.kind.replace('_', ' ').capitalize()}\n", "bold")
    summary = "" if finding.claim.summary == "mean" else f" ({finding.claim.summary.replace('_', ' ')})"
    lines = [
        f"tested: {statistic.describe()}{summary}",
        f"data: {data}",
        f"estimate: {claim.printer(finding.estimate.value)}",
    ]
    lines += [] if claim.of_table else [f"{claim.method}: {claim.printer.bounds(finding.estimate.bounds)}"]
    lines += [claim.size]
    lines += [f"filter: {fact.text}" for fact in annotations.filters(finding)]
    lines += [f"off plan: {deviation}" for deviation in finding.deviations]
    if finding.verdict:
        lines += [f"expected: {claim.expected}", f"verdict: {claim.label} ({claim.outcome})"]
    lines += [f"{fact.label.lower()}: {fact.text}" for fact in annotations.assumptions(finding)]
    lines += [text[0].lower() + text[1:] for text in map(str, annotations.combinations(finding))]
    lines += [f"reported: {claim.reported}"] if claim.reported else []
    yield from map(paragraph, [*lines, *(f"note: {note}" for note in claim.notes)])
