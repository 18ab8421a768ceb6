"""Each claim's figures by name, for an author's prose: as LaTeX macros, and as Quarto variables."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath

from upliftstudy.claims.findings import Finding, Findings, SpecFindings
from upliftstudy.report.claims import annotations, claim_text
from upliftstudy.report.claims.claim_text import Worded
from upliftstudy.report.common.escaping import latex, markdown, one_line
from upliftstudy.report.common.numbers import Printer, typeset

_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_CONTENTS = "For each claim: its estimate, bounds, interval, n and verdict; if registered, its standing."


def latex_macros(findings: Findings) -> str:
    lines, names = [f"% {_CONTENTS}"], unique_names(findings, _macro_name)
    for spec in findings.specs:
        lines += [f"% {latex(str(fact))}" for fact in annotations.of_figure(spec)]
        for finding in spec.findings:
            name, figures = next(names), _figures(finding, spec)
            lines += [
                rf"\newcommand{{\claim{name}{_macro_name(part)}}}{{{latex(text)}}}" for part, text in figures.items()
            ]
    return "\n".join(lines) + "\n"


def quarto_variables(findings: Findings) -> str:
    """A project's _variables.yml. Quarto reads each value as Markdown, and only a choice's name is users' text."""
    lines, names = [f"# {_CONTENTS}", "claims:"], unique_names(findings, slug)
    for spec in findings.specs:
        lines += [f"  # {json.dumps(one_line(str(fact)))[1:-1]}" for fact in annotations.of_figure(spec)]
        for finding in spec.findings:
            lines.append(f'  "{next(names)}":')
            for part, text in _figures(finding, spec).items():
                value = markdown(text) if part == "weakest" else text
                lines.append(f'    "{part}": {json.dumps(value, ensure_ascii=False)}')
    return "\n".join(lines) + "\n"


def _figures(finding: Finding, spec: SpecFindings) -> dict[str, str]:
    claim, (low, high) = Worded(finding), finding.estimate.bounds or (None, None)
    printer = claim.printer
    numbers = {"estimate": printer(finding.estimate.value), "low": printer(low), "high": printer(high)}
    numbers["interval"] = printer.bounds(finding.estimate.bounds)
    words = {"n": f"{finding.n_units:,}" if finding.n_units is not None else "n/a"}
    words["verdict"] = "; ".join([claim.outcome, *claim.assumption_marks])
    if spec.entries:
        words["standing"] = claim_text.standing_suffix(claim, spec).removeprefix("; ")
    if combinations := finding.combinations:
        words |= {"held": f"{finding.details['held'] or 0:,}", "combinations": f"{len(combinations.findings):,}"}
        words["weakest"] = finding.details["weakest"]
        if pooled := combinations.pooled:
            numbers["pooled"] = Printer.fitting(pooled.mean).estimate(pooled.mean)
    return {part: typeset(text) for part, text in numbers.items()} | words


def unique_names(findings: Findings, spelt: Callable[[str], str]) -> Iterator[str]:
    """One for each claim, in order. With several specs, the spec's name comes first."""
    taken = set()
    for spec in findings.specs:
        for finding in spec.findings:
            words = f"{PurePath(spec.path or '').stem if len(findings.specs) > 1 else ''} {finding.claim.id}"
            name, count = spelt(words), 1
            while name in taken:
                name = spelt(words) + spelt(f"n {(count := count + 1)}")[1:]  # The number as it would follow a word.
            taken.add(name)
            yield name


def slug(text: str) -> str:
    """Fit for a file's name and a variable's."""
    return "-".join(re.findall("[a-z0-9_]+", text.lower()))[:100] or "claim"


def _macro_name(text: str) -> str:
    """A macro's name may hold only letters."""
    return "".join(
        _DIGITS[int(part)] if part.isdigit() else part.capitalize() for part in re.findall("[0-9]|[A-Za-z]+", text)
    )
