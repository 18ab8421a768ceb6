"""Claims as a LaTeX table. It needs only the booktabs package."""

from collections.abc import Iterator

from upliftstudy.claims.findings import Findings, SpecFindings
from upliftstudy.report.claims import annotations, claim_text
from upliftstudy.report.claims.annotations import Annotation
from upliftstudy.report.claims.claim_text import LEVELS, Worded
from upliftstudy.report.claims.headline import headline
from upliftstudy.report.common.escaping import latex
from upliftstudy.report.common.numbers import percent, typeset
from upliftstudy.spec.registration import Withdrawal

_WIDTHS = (0.30, 0.26, 0.11, 0.22)


def latex_table(findings: Findings) -> str:
    return (
        "\n".join(["% Needs \\usepackage{booktabs}.", *(line for spec in findings.specs for line in _spec(spec))])
        + "\n"
    )


def _spec(spec: SpecFindings) -> Iterator[str]:
    groups = {
        LEVELS[level].title: [_row(one, spec) for one in group] for level, group in claim_text.by_level(spec).items()
    }
    groups["Withdrawn"] = [_withdrawn_row(withdrawal, spec) for withdrawal in spec.withdrawn]
    yield rf"\par\noindent\textbf{{{latex(spec.title)}}}: {latex(headline([spec]))}\par\nopagebreak\smallskip"
    yield from _notes("", [Annotation("", spec.description or ""), *annotations.of_outcome(spec)])
    rows = [
        row if place else rf"\midrule \multicolumn{{4}}{{@{{}}l}}{{\textit{{{title}}}}} \\ {row}"
        for title, group in groups.items()
        for place, row in enumerate(group)
    ]
    rows[0] = rf"\toprule Claim & Estimate and interval & Expected & Verdict \\ {rows[0]}"
    rows[-1] += r" \bottomrule"
    layout = "".join(rf"p{{{width}\linewidth}}" for width in _WIDTHS)
    # A tabular cannot break across pages, so each row is one.
    yield from (rf"\noindent{{\small\begin{{tabular}}{{@{{}}{layout}@{{}}}}{row}\end{{tabular}}}}\par" for row in rows)
    yield r"\medskip"
    yield from _notes("", annotations.of_data(spec))
    yield from _notes("", annotations.of_registration(spec))
    for claim in (one for group in claim_text.by_level(spec).values() for one in group):
        yield from _notes(claim.finding.claim.id, annotations.of_claim(claim, spec))
    for withdrawn in spec.withdrawn:
        yield from _notes(withdrawn.id, annotations.of_withdrawal(withdrawn, spec))
    yield from _notes("", annotations.of_provenance(spec))


def _notes(name: str, found: list[Annotation]) -> Iterator[str]:
    """Outside the tabular, so that they can run over a page."""
    sentences = [latex(text if text.endswith((".", '."')) else f"{text}.") for text in map(str, found) if text]
    if sentences:
        heading = rf"\textbf{{{latex(name)}.}} " if name else ""
        yield rf"{{\footnotesize\raggedright\noindent {heading}" + "\n".join(sentences) + r"\par}\smallskip"


def _row(claim: Worded, spec: SpecFindings) -> str:
    finding = claim.finding
    figures = latex(typeset(claim.result))
    if finding.settings:
        figures += _below(f"{percent(finding.settings.confidence)}; {claim.size}")
    if claim.reported_figure:
        figures += _below(f"reported {typeset(claim.reported_figure)}")
    verdict = rf"\textbf{{{claim.label}}}: {claim.outcome}{latex(claim_text.standing_suffix(claim, spec))}"
    statement = latex(finding.claim.statement) + _below(finding.claim.id)
    return _cells(statement, figures, latex(typeset(claim.expected)), verdict)


def _withdrawn_row(withdrawn: Withdrawal, spec: SpecFindings) -> str:
    verdict = rf"\textbf{{withdrawn}}{claim_text.first_verdict(spec, withdrawn.id)}"
    return _cells(latex(withdrawn.statement) + _below(withdrawn.id), "", "", verdict)


def _below(text: str) -> str:
    return rf"\par{{\footnotesize {latex(text)}}}"


def _cells(*cells: str) -> str:
    return r"\addlinespace " + " & ".join(rf"\raggedright {cell}" for cell in cells) + r" \tabularnewline"
