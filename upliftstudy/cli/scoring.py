"""score."""

from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl
import typer

from upliftstudy.api import scoring
from upliftstudy.cli.flags import with_flags_of
from upliftstudy.cli.output import emit, format_for, tell
from upliftstudy.report.common.escaping import json_text, printable
from upliftstudy.report.decisions.scores import score_lines, score_record
from upliftstudy.saving import writable, write_file
from upliftstudy.spec.roles import Roles
from upliftstudy.tables.reading import PARQUET
from upliftstudy.tables.writing import csv_text, stamped, table_bytes


def _column(meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar="COL", help=meaning)


File = Annotated[Path, typer.Argument(metavar="FILE", help="Predictions, one row for each person.")]
At = Annotated[
    list[float] | None, typer.Option(metavar="P", help="A budget in percent. Repeats. [default: 10 20 30 50]")
]
By = Annotated[list[str] | None, _column("Judge each segment of rows apart. Repeats.")]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="A workbook's sheet. By default the first visible one.")
]


@with_flags_of(Roles)
def score(
    file: File,
    at: At = None,
    by: By = None,
    sheet: Sheet = None,
    format: Annotated[Literal["text", "json", "csv"] | None, typer.Option(help="By default text.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a result table: .parquet, .csv or .tsv."),
    ] = None,
    **roles: Any,
) -> None:
    """Turn predictions into a result table."""
    output = writable(output, [file])
    # A table's ending stores the table, and --format then says what is printed as well.
    stored = output if output and output.suffix.lower() in (*PARQUET, ".csv", ".tsv") else None
    chosen = format_for(format, None if stored else output, ["json"])
    scored = scoring.score(file, **roles, at=at, by=by, sheet=sheet)._scored
    for warning in scored.warnings:
        tell(f"warning: {warning}")
    table = stamped(
        scored.table if scored.keys[:-1] else scored.table.select(pl.lit(file.stem).alias("instance"), pl.all())
    )
    if stored:
        write_file(stored, table_bytes(table, stored))
    if chosen != "text":
        emit(
            json_text(score_record(scored)) if chosen == "json" else printable(csv_text(table)),
            None if stored else output,
        )
    elif not stored:
        emit(score_lines(scored), output)
