"""Claims as a LaTeX table, and as macros for an author's prose. They need only the booktabs package."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from upliftstudy.claims.findings import Findings, SpecFindings
from upliftstudy.report import words
from upliftstudy.report.escaping import latex
from upliftstudy.report.numbers import percent, typeset
from upliftstudy.report.words import LEVELS, Worded

# A tabular cannot break across pages, so a long spec becomes several.
ROWS_PER_TABLE = 6
_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_WIDTHS = (0.30, 0.31, 0.10, 0.17)


def latex_macros(findings: Findings) -> str:
    lines, taken = ["% For each claim: its estimate, bounds, interval, n and verdict."], set()
    for spec in findings.specs:
        for claim in map(Worded, spec.findings):
            finding, printer = claim.finding, claim.printer
            stem = _macro_name(
                f"{PurePath(spec.path or '').stem if len(findings.specs) > 1 else ''} {finding.claim.id}"
            )
            name, count = stem, 1
            while name in taken:
                name = stem + _macro_name(str(count := count + 1))
            taken.add(name)
            low, high = finding.estimate.bounds or (None, None)
            figures = {"Estimate": printer(finding.estimate.value), "Low": printer(low), "High": printer(high)}
            figures["Interval"] = printer.bounds(finding.estimate.bounds)
            values = {part: typeset(text) for part, text in figures.items()}
            values |= {"N": f"{finding.n_units:,}" if finding.n_units is not None else "n/a", "Verdict": claim.outcome}
            lines += [rf"\newcommand{{\claim{name}{part}}}{{{latex(text)}}}" for part, text in values.items()]
    return "\n".join(lines) + "\n"


def _macro_name(text: str) -> str:
    """A macro's name may hold only letters."""
    return "".join(
        _DIGITS[int(part)] if part.isdigit() else part.capitalize() for part in re.findall("[0-9]|[A-Za-z]+", text)
    )


def latex_table(findings: Findings) -> str:
    return (
        "\n".join(["% Needs \\usepackage{booktabs}.", *(line for spec in findings.specs for line in _spec(spec))])
        + "\n"
    )


def _spec(spec: SpecFindings) -> Iterator[str]:
    claims = [claim for group in words.by_level(spec).values() for claim in group]
    layout = "".join(rf"p{{{width}\linewidth}}" for width in _WIDTHS)
    yield rf"\par\noindent\textbf{{{latex(spec.title)}}}: {words.tally(spec.findings)}.\par\nopagebreak\smallskip"
    for start in range(0, len(claims), ROWS_PER_TABLE):
        yield rf"\noindent{{\small\begin{{tabular}}{{@{{}}{layout}@{{}}}}"
        yield "\\toprule\nClaim & Estimate and interval & Expected & Verdict \\\\"
        level = None
        for claim in claims[start : start + ROWS_PER_TABLE]:
            if level != claim.finding.claim.level:
                level = claim.finding.claim.level
                yield "\\midrule\n" + rf"\multicolumn{{4}}{{@{{}}l}}{{\textit{{{LEVELS[level].title}}}}} \\"
            yield from _row(claim, spec.has_lock)
        yield "\\bottomrule\n\\end{tabular}}\\par\\medskip"
    for claim in claims:
        if claim.stress:
            stress = latex(f"Stress tests of {claim.finding.claim.id}. {' '.join(claim.stress)}")
            yield rf"\noindent{{\footnotesize {stress}\par}}\smallskip"
    yield from (rf"\noindent {latex(words.withdrawal(withdrawn))}\par" for withdrawn in spec.withdrawn)


def _row(claim: Worded, has_lock: bool) -> Iterator[str]:
    finding = claim.finding
    figures = latex(typeset(claim.result))
    if finding.settings:
        sample = f"{percent(finding.settings.confidence)}, n = {finding.n_units:,} ({finding.claim.unit})"
        figures += rf"\\ {{\footnotesize {latex(sample)}}}"
    if claim.reported_figure:
        figures += rf"\\ {{\footnotesize reported {latex(typeset(claim.reported_figure))}}}"
    verdict = rf"\textbf{{{finding.verdict}}}: {claim.outcome}" + (f"; {finding.standing.status}" if has_lock else "")
    cells = (latex(finding.claim.statement), figures, latex(typeset(claim.expected)), verdict)
    yield r"\addlinespace " + " & ".join(rf"\raggedright {cell}" for cell in cells) + r" \tabularnewline"
