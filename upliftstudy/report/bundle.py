"""Every format of one result, and the reviewer's bundle of them."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from upliftstudy.claims.findings import Findings
from upliftstudy.files import write_files
from upliftstudy.report.escaping import json_text, printable
from upliftstudy.report.html import html_report
from upliftstudy.report.latex import latex_macros, latex_table
from upliftstudy.report.markdown import markdown_report
from upliftstudy.report.terminal import check_lines, plain_text
from upliftstudy.report.words import Worded, withdrawal
from upliftstudy.tables.writing import csv_text


def csv_report(findings: Findings) -> str:
    claims = [Worded(finding) for finding in findings.all]
    reported = [finding.claim.reported and finding.claim.reported.estimate for finding in findings.all]
    table = findings.tidy().with_columns(
        notes=pl.Series([" ".join(claim.notes) or None for claim in claims], dtype=pl.String),
        expect=pl.Series([claim.expected or None for claim in claims], dtype=pl.String),
        reported=pl.Series(reported, dtype=pl.Float64),
        stress=pl.Series([" ".join(claim.stress) or None for claim in claims], dtype=pl.String),
    )
    withdrawn = [
        {
            "spec": spec.path,
            "id": one.id,
            "statement": one.statement,
            "registration": "withdrawn",
            "notes": withdrawal(one),
        }
        for spec in findings.specs
        for one in spec.withdrawn
    ]
    return printable(csv_text(pl.concat([table, pl.DataFrame(withdrawn, schema=table.schema)])))


FORMATS: dict[str, Callable[[Findings], str]] = {
    "text": lambda findings: plain_text(check_lines(findings)),
    "json": lambda findings: json_text(findings.record()),
    "markdown": markdown_report,
    "html": html_report,
    "latex": lambda findings: latex_macros(findings) + latex_table(findings),
    "csv": csv_report,
}


def write_bundle(findings: Findings, folder: Path) -> list[Path]:
    from upliftstudy.report.claim_plots import MOST_ROWS, forest_plot
    from upliftstudy.report.figures import image

    figures: dict[str, bytes] = {}
    names: list[str | None] = []
    for number, spec in enumerate(findings.specs, start=1):
        name = None
        if 0 < sum(not finding.claim.statistic.exact for finding in spec.findings) <= MOST_ROWS:
            name = "forest.svg" if len(findings.specs) == 1 else f"forest-{number}.svg"
            figures[name] = image(forest_plot(spec.findings), "svg")
        names.append(name)
    files: dict[str, bytes | str] = {
        "report.html": html_report(findings),
        "report.md": markdown_report(findings, names),
        "report.json": FORMATS["json"](findings),
        "report.csv": csv_report(findings),
        "table.tex": latex_table(findings),
        "macros.tex": latex_macros(findings),
        **figures,
    }
    write_files({folder / name: content for name, content in files.items()})
    return [folder / name for name in files]
