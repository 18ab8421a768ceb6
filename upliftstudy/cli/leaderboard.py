"""leaderboard."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from upliftstudy.api.leaderboard import open_ranked
from upliftstudy.assumptions import AS_A_FLAG, vouchable
from upliftstudy.claims.board_assumptions import Vouching
from upliftstudy.claims.leaderboard import leaderboards
from upliftstudy.cli.output import Output, emit, format_for
from upliftstudy.errors import InputError
from upliftstudy.report.claims.leaderboard import FORMATS, leaderboard_lines
from upliftstudy.saving import writable, write_file
from upliftstudy.spec.data import Columns
from upliftstudy.spec.registration import lock_path
from upliftstudy.tables.locating import table_inputs


def leaderboard(
    tables: Annotated[
        list[str], typer.Argument(metavar="TABLE...", help="Result tables (files, folders or globs), or one spec.")
    ],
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
    chosen_table: Annotated[
        str | None, typer.Option("--table", metavar="NAME", help="A document's table: its number, label or caption.")
    ] = None,
    assume: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Vouch for an assumption. Repeats.")] = None,
    format: Annotated[
        Literal["text", "markdown", "latex", "csv", "json"] | None,
        typer.Option(help="By default text, or what the file's ending names. markdown and latex give a paper's table."),
    ] = None,
    output: Output = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the ranks, joining close models: .svg, .pdf or .png.")
    ] = None,
) -> None:
    """Rank the models of each family, and say which can be told apart."""
    chosen = format_for(format, output, list(FORMATS))
    vouching = Vouching(vouchable(assume), AS_A_FLAG)
    mapped: dict[str, list[str]] = {}
    for role, _, name in (pair.partition("=") for pair in column or []):
        if role not in Columns.model_fields or not name:
            raise InputError(f"--column takes ROLE=COL, where ROLE is one of {', '.join(Columns.model_fields)}.")
        mapped.setdefault(role, []).append(name)
    roles = {role: names if names[1:] else names[0] for role, names in mapped.items()}
    table, spec = open_ranked(tables, roles, chosen_table)
    inputs = [*table_inputs(tables, Path()), *table_inputs(spec.data.files, Path(tables[0]).parent)]
    inputs += [lock_path(Path(tables[0]))] if spec.data.files else []
    output, plot = writable(output, inputs), writable(plot, inputs, other_outputs=[output])
    boards = leaderboards(table, spec, metric, better, vouching)
    if plot:
        from upliftstudy.report.claims.rank_plot import rank_plot
        from upliftstudy.report.common.figures import image

        write_file(plot, image(rank_plot(boards), plot.suffix.lower().removeprefix(".")))
    emit(leaderboard_lines(boards) if chosen == "text" else FORMATS[chosen](boards), output)
