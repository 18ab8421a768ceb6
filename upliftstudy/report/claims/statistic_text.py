"""One statistic as text, for the Python functions."""

from collections.abc import Iterator

from rich.text import Text

from upliftstudy.report.claims import annotations
from upliftstudy.report.claims.claim_text import Worded
from upliftstudy.report.common.text import paragraph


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
