"""check, report, register and power."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from upliftstudy.api import registering
from upliftstudy.claims.cohorts import preregistration_faults, registration_faults
from upliftstudy.claims.engine import evaluate, load, plan_all, table_exists
from upliftstudy.claims.findings import RESULT_VERSION, Findings
from upliftstudy.cli.output import Output, emit, format_for, tell
from upliftstudy.errors import InputError, counted
from upliftstudy.report.claims.bundle import BUNDLE, FORMATS, write_bundle
from upliftstudy.report.claims.headline import headline
from upliftstudy.report.claims.terminal import check_lines
from upliftstudy.report.common.escaping import json_text, printable
from upliftstudy.saving import writable, writable_in
from upliftstudy.spec.locked import with_lock

Specs = Annotated[list[Path], typer.Argument(metavar="SPEC...", help="YAML files of claims.")]
OneSpec = Annotated[Path, typer.Argument(metavar="SPEC", help="A YAML file of claims.")]
Stress = Annotated[bool, typer.Option("--stress", help="Also ask how fragile each verdict is.")]
RequireRegistered = Annotated[
    bool, typer.Option("--require-registered", help="Exit 1 on any amended, unregistered, withdrawn or off-plan claim.")
]
RequirePreregistered = Annotated[
    bool,
    typer.Option("--require-preregistered", help="Exit 1 unless the first plan preceded the table and was kept."),
]
MOST_FAULTS_SHOWN = 20


def passes_gates(findings: Findings, registered: bool, preregistered: bool) -> bool:
    """Whether the specs kept their registrations as far as was required. If not, it says how."""
    gates = {
        "Not as registered": [fault for spec in findings.specs if registered for fault in registration_faults(spec)],
        "Not as pre-registered": [
            fault for spec in findings.specs if preregistered for fault in preregistration_faults(spec)
        ],
    }
    for opening, faults in gates.items():
        if faults:
            tell(f"{opening}: {'; '.join(faults[:MOST_FAULTS_SHOWN])}{'; ...' if faults[MOST_FAULTS_SHOWN:] else '.'}")
    return not any(gates.values())


def _finish(findings: Findings, registered: bool, preregistered: bool) -> None:
    raise typer.Exit(0 if passes_gates(findings, registered, preregistered) and findings.passed else 1)


def check(
    specs: Specs,
    format: Annotated[
        Literal["text", "json", "markdown", "html", "latex", "csv"] | None,
        typer.Option(help="By default text, or what the output file's ending names."),
    ] = None,
    output: Output = None,
    stress: Stress = False,
    require_registered: RequireRegistered = False,
    require_preregistered: RequirePreregistered = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Validate specs and tables, and estimate nothing.")
    ] = False,
) -> None:
    """Evaluate claims: each with its level, interval and verdict."""
    if dry_run and (require_registered or require_preregistered):
        flag = "--require-registered" if require_registered else "--require-preregistered"
        raise InputError(f"--dry-run does not look at registrations. Leave it out to use {flag}.")
    plans, chosen = plan_all(specs), format_for(format, output, list(FORMATS))
    target = writable(output, [path for plan in plans for path in plan.inputs])
    if dry_run:
        valid = [{"path": plan.document.source.name, "n_claims": len(plan.document.rows)} for plan in plans]
        lines = [
            f"{plan.document.source.name} is valid: {counted(len(plan.document.rows), 'claim')}.\n" for plan in plans
        ]
        record = {"version": RESULT_VERSION, "valid": True, "specs": valid}
        emit(json_text(record) if format == "json" else printable("".join(lines)))  # Never over an earlier report.
        return
    findings = evaluate(plans, stress)
    emit(check_lines(findings) if chosen == "text" else FORMATS[chosen](findings), target)
    _finish(findings, require_registered, require_preregistered)


def report(
    specs: Specs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    stress: Stress = False,
    require_registered: RequireRegistered = False,
    require_preregistered: RequirePreregistered = False,
) -> None:
    """Write the reviewer's bundle: HTML, Markdown, LaTeX, JSON and CSV."""
    plans = plan_all(specs)
    for name in BUNDLE:  # A refusal should not wait for the estimates.
        writable_in(output, name, [path for plan in plans for path in plan.inputs])
    findings = evaluate(plans, stress)
    files = write_bundle(findings, output)
    emit(printable(f"{headline(findings.specs)} Wrote {counted(len(files), 'file')}; open {files[0]}\n"))
    _finish(findings, require_registered, require_preregistered)


def register(
    spec: OneSpec,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why it is registered again.")] = None,
) -> None:
    """Record what each claim and its study mean, in a lock file beside the spec."""
    receipt = registering.register(spec, reason)
    for warning in receipt.warnings:
        tell(f"note: {warning}")
    emit(repr(receipt))


def power(
    spec: OneSpec,
    pilot: Annotated[str | None, typer.Option(metavar="TABLE", help="Pilot data. By default, the spec's own.")] = None,
    mean: Annotated[float | None, typer.Option(help="The assumed effect, in place of the pilot's.")] = None,
    sd: Annotated[float | None, typer.Option(help="With --mean and no pilot: the spread between units.")] = None,
    units: Annotated[list[int] | None, typer.Option(metavar="N", help="A number of units to show. Repeats.")] = None,
    claim: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this claim. Repeats.")] = None,
    format: Literal["text", "json"] = "text",
) -> None:
    """The chance that each claim passes, and the units that it needs."""
    from upliftstudy.claims.power import power_of
    from upliftstudy.report.claims.power import power_lines, power_record

    document, _ = with_lock(load(spec))
    document.source.refuse_faults()
    if sd is None and not (pilot or table_exists(document)):
        raise InputError(f"the table of {spec} does not exist yet. Give --pilot TABLE, or both --mean and --sd.")
    results = power_of(document, pilot, mean, sd, units or [], claim or [])
    emit(json_text(power_record(results)) if format == "json" else power_lines(results))
