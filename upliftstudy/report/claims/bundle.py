"""Every format of one result, and the reviewer's bundle of them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl

from upliftstudy.claims.cohorts import cohort_of
from upliftstudy.claims.findings import Findings
from upliftstudy.report.claims import annotations
from upliftstudy.report.claims.claim_text import Worded
from upliftstudy.report.claims.html import html_report
from upliftstudy.report.claims.latex import latex_table
from upliftstudy.report.claims.macros import latex_macros, quarto_variables
from upliftstudy.report.claims.markdown import markdown_report
from upliftstudy.report.claims.plot_files import each_plots, forest_plots
from upliftstudy.report.claims.record import TIDY_SCHEMA, finding_record, findings_record
from upliftstudy.report.claims.terminal import check_lines
from upliftstudy.report.common.escaping import json_text, one_line, printable
from upliftstudy.report.common.text import plain_text
from upliftstudy.saving import writable_in, write_files
from upliftstudy.tables.writing import csv_text

_CSV_SCHEMA = (
    TIDY_SCHEMA
    | {"notes": pl.String, "expect": pl.String, "reported": pl.Float64}
    | dict.fromkeys(("vouched", "doubted", "stress", "cohort", "facts", "spec_facts"), pl.String)
)


def json_report(findings: Findings) -> str:
    def listed(found: list[annotations.Annotation]) -> list[str]:
        return list(map(str, found))

    record = findings_record(findings)
    claims = iter(record["claims"])
    for spec, about in zip(findings.specs, record["specs"], strict=True):
        about["facts"] = listed(annotations.of_spec(spec))
        for finding in spec.findings:
            next(claims)["facts"] = listed(annotations.of_claim(Worded(finding), spec))
        for withdrawn, result in zip(spec.withdrawn, about["withdrawn_results"], strict=True):
            result["facts"] = listed(annotations.of_withdrawal(withdrawn, spec))
    return json_text(record)


def csv_report(findings: Findings) -> str:
    """Each row repeats its spec's facts, so that it is still whole when rows are sorted or left out."""
    rows = []
    for spec in findings.specs:
        about = {"spec": spec.path, "spec_facts": _cell(annotations.of_spec(spec))}
        for finding in spec.findings:
            claim, reported = Worded(finding), finding.claim.reported
            rows.append(
                about
                | finding_record(finding)
                | {
                    "notes": " ".join(replace(finding, notes=claim.notes).all_notes) or None,
                    "expect": claim.expected or None,
                }
                | {"reported": reported and reported.estimate, "stress": " ".join(claim.stress) or None}
                | {"vouched": " ".join(finding.assumptions.vouched) or None}
                | {"doubted": " ".join(finding.assumptions.doubts) or None}
                | {"cohort": cohort_of(spec, finding), "facts": _cell(annotations.of_claim(claim, spec))}
            )
        for one in spec.withdrawn:
            note = f"Reason: {one.reason}" if one.reason else "No reason is on record."
            row = {"id": one.id, "statement": one.statement, "registration": "withdrawn", "cohort": "withdrawn"}
            rows.append(about | row | {"notes": note, "facts": _cell(annotations.of_withdrawal(one, spec))})
    columns = {name: [row.get(name) for row in rows] for name in _CSV_SCHEMA}
    return printable(csv_text(pl.DataFrame(columns, schema=_CSV_SCHEMA)))


def _cell(found: list[annotations.Annotation]) -> str:
    return " | ".join(one_line(str(fact)) for fact in found)


FORMATS: dict[str, Callable[[Findings], str]] = {
    "text": lambda findings: plain_text(check_lines(findings)),
    "json": json_report,
    "markdown": markdown_report,
    "html": html_report,
    "latex": lambda findings: latex_macros(findings) + latex_table(findings),
    "csv": csv_report,
}


BUNDLE: dict[str, Callable[[Findings], str]] = {
    "report.html": html_report,
    "report.md": markdown_report,
    "report.json": json_report,
    "report.csv": csv_report,
    "table.tex": latex_table,
    "macros.tex": latex_macros,
    "_variables.yml": quarto_variables,
}


def write_bundle(findings: Findings, folder: Path) -> list[Path]:
    files = bundle_files(findings)
    write_files({writable_in(folder, name, findings.inputs): content for name, content in files.items()})
    return [folder / name for name in files]


def bundle_files(findings: Findings) -> dict[str, bytes | str]:
    plots = [*forest_plots(findings), *each_plots(findings)]
    views = BUNDLE | {"report.md": lambda findings: markdown_report(findings, plots)}
    return {name: view(findings) for name, view in views.items()} | dict(
        file for plot in plots for file in plot.files()
    )
