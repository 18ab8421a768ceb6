"""pack, verify and diff."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from upliftstudy.cli.claims import RequirePreregistered, RequireRegistered, Specs, Stress, passes_gates
from upliftstudy.cli.output import Output, emit, format_for
from upliftstudy.packs.changes import changes_between, open_submission
from upliftstudy.packs.changes_text import FORMATS, changes_lines
from upliftstudy.packs.packing import make_pack
from upliftstudy.packs.receipts import packed_lines, verified_lines, verified_record
from upliftstudy.packs.verifying import verify_pack
from upliftstudy.report.common.escaping import json_text
from upliftstudy.saving import writable


def pack(
    specs: Specs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The zip to write.")],
    with_people: Annotated[
        bool, typer.Option("--with-people", help="Include a holdout, although its rows are people.")
    ] = False,
    stress: Stress = False,
) -> None:
    """Zip a report with all that a reviewer needs to verify it."""
    emit(packed_lines(make_pack(specs, output, with_people, stress), output))


def verify(
    pack: Annotated[Path, typer.Argument(metavar="FILE.zip", help="A zip that pack wrote.")],
    format: Literal["text", "json"] = "text",
    require_registered: RequireRegistered = False,
    require_preregistered: RequirePreregistered = False,
) -> None:
    """Evaluate a pack again from its own files.

    Exits 0 if every hash, figure and verdict matches, failed claims included, and 1 if not.
    """
    found = verify_pack(pack)
    emit(json_text(verified_record(found)) if format == "json" else verified_lines(found, pack))
    kept = found.findings is not None and passes_gates(found.findings, require_registered, require_preregistered)
    raise typer.Exit(0 if kept and not found.differences else 1)


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A pack, or a JSON report.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="A later one.")],
    format: Annotated[
        Literal["text", "json", "markdown", "html"] | None,
        typer.Option(help="By default text, or what the output file's ending names."),
    ] = None,
    output: Output = None,
) -> None:
    """Say what changed between two packs or JSON reports.

    Exits 1 if any claim or table did.
    """
    chosen, target = format_for(format, output, list(FORMATS)), writable(output, [old, new])
    changes = changes_between(open_submission(old), open_submission(new))
    emit(changes_lines(changes) if chosen == "text" else FORMATS[chosen](changes), target)
    raise typer.Exit(1 if changes.claims or changes.tables else 0)
