"""leaderboard."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from upliftstudy.claims.leaderboard import leaderboards
from upliftstudy.cli.output import Output, emit, format_for, refuse_overwriting
from upliftstudy.errors import InputError
from upliftstudy.files import write_file
from upliftstudy.report.claims.leaderboard import FORMATS, leaderboard_lines
from upliftstudy.spec.data import Columns, Data
from upliftstudy.spec.source import Source
from upliftstudy.spec.validation import validated
from upliftstudy.tables.opening import open_results


def leaderboard(
    tables: Annotated[list[str], typer.Argument(metavar="TABLE...", help="Result tables: files, folders or globs.")],
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="Rank by this, not each family's objective.")
    ] = None,
    better: Annotated[
        Literal["higher", "lower"] | None, typer.Option(help="The direction of a --metric of your own.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=COL", help="Give a column a role, as in instance=dataset. Repeats."),
    ] = None,
    format: Annotated[
        Literal["text", "markdown", "csv", "json"] | None,
        typer.Option(help="By default text, or what the file's ending names."),
    ] = None,
    output: Output = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw critical differences: .svg, .pdf or .png.")
    ] = None,
) -> None:
    """Rank the models of each family by its proper objective."""
    chosen = format_for(format, output, ["markdown", "csv", "json"])
    mapped: dict[str, list[str]] = {}
    for role, _, name in (pair.partition("=") for pair in column or []):
        if role not in Columns.model_fields or not name:
            raise InputError(f"--column takes ROLE=COL, where ROLE is one of {', '.join(Columns.model_fields)}.")
        mapped.setdefault(role, []).append(name)
    table = open_results(validated(Data, Source("leaderboard", {"columns": mapped})), Path(), tables)
    refuse_overwriting(output, [one.path for one in table.tables])
    boards = leaderboards(table, metric, better)
    if plot:
        from upliftstudy.report.claims.rank_plot import critical_difference_plot
        from upliftstudy.report.common.figures import image

        write_file(plot, image(critical_difference_plot(boards), plot.suffix.lower().removeprefix(".")))
    emit(leaderboard_lines(boards) if chosen == "text" else FORMATS[chosen](boards), output)
