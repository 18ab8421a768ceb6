"""The smaller results as text and records: scores, power and leaderboards."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import polars as pl
from rich.text import Text

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.claims.leaderboard import Board, Entry
from upliftstudy.claims.power import Power
from upliftstudy.compare.scoring import Scored
from upliftstudy.errors import counted
from upliftstudy.inference.interval import Estimate
from upliftstudy.metrics.catalog import find_column
from upliftstudy.report.escaping import markdown, markdown_table
from upliftstudy.report.numbers import ABSENT, Printer
from upliftstudy.report.terminal import columns, paragraph

MODELS_ACROSS = 4


def score_lines(scored: Scored) -> Iterator[Text]:
    """Metrics down and models across, since there are usually many of the first and few of the second."""
    by = scored.keys[:-1]
    for index, group in enumerate(scored.table.partition_by(by) if by else [scored.table]):
        for start in range(0, group.height, MODELS_ACROSS):
            models = group.slice(start, MODELS_ACROSS)
            if index or start:
                yield Text()
            if by:
                yield paragraph(", ".join(f"{name} {models[name][0]}" for name in by), style="bold")
            rows = [
                [
                    column.name,
                    known.metric.better,
                    *(ABSENT if value is None else f"{value:z.5g}" for value in column.round(12)),
                ]
                for column in models.drop(scored.keys)
                if (known := find_column(column.name))
            ]
            yield from columns(["metric", "better", *models["model"]], rows, left=2)


def score_record(scored: Scored) -> dict[str, Any]:
    return {"version": RESULT_VERSION, "rows": scored.table.to_dicts(), "warnings": scored.warnings}


def power_lines(results: Sequence[Power]) -> Iterator[Text]:
    for index, power in enumerate(results):
        if index:
            yield Text()
        yield paragraph(
            f"{power.id}: expected {power.expect}; {power.method} interval; unit: {power.unit}", style="bold"
        )
        if power.chances:
            yield paragraph(f"From {power.basis}.", 2)
            sizes, chances = (
                [f"{size:,}" for size in power.chances],
                [f"{chance:.0%}" for chance in power.chances.values()],
            )
            yield from columns(["units", *sizes], [["chance of passing", *chances]])
        for target, count in power.needed.items():
            needed = f"needs {counted(count, 'unit')}" if count else f"is not reached by {power.searched_to:,} units"
            yield paragraph(f"{target:.0%} {needed}.", 2)
        yield from (paragraph(f"Note: {note}", 2, "dim") for note in power.notes)


def power_record(results: Sequence[Power]) -> dict[str, Any]:
    claims = [
        {"id": power.id, "unit": power.unit, "method": power.method, "basis": power.basis}
        | {"power": [{"n_units": size, "power": chance} for size, chance in power.chances.items()]}
        | {"n_for_80": power.needed.get(0.8), "n_for_90": power.needed.get(0.9), "notes": power.notes}
        for power in results
    ]
    return {"version": RESULT_VERSION, "claims": claims}


def _board_title(board: Board) -> str:
    name = " / ".join(dict.fromkeys(filter(None, (board.family, board.study)))) or "Models"
    return f"{name}: {board.metric} ({board.better} is better), {counted(board.instances, 'instance')}"


def _board_notes(board: Board) -> list[str]:
    distance = board.critical_difference
    test = [f"Mean ranks closer than {distance:.2f} cannot be told apart (Nemenyi, 95%)."] if distance else []
    return [*test, *board.notes]


def _entry_cells(entry: Entry) -> list[str]:
    bounds = None if entry.conf_low is None or entry.conf_high is None else (entry.conf_low, entry.conf_high)
    printer = Printer.fitting(Estimate(entry.estimate, bounds))
    unfinished = {"skipped": entry.skipped, "timeout": entry.timeout, "error": entry.error}
    return [
        printer(entry.estimate) + (f" {printer.bounds(bounds)}" if bounds else ""),
        "" if entry.mean_rank is None else f"{entry.mean_rank:.2f}",
        str(entry.n_units),
        ", ".join(f"{count:,} {status}" for status, count in unfinished.items() if count),
    ]


_BOARD_HEADER = ["model", "mean [95% interval]", "mean rank", "n", "unfinished"]


def leaderboard_lines(boards: Sequence[Board]) -> Iterator[Text]:
    for index, board in enumerate(boards):
        if index:
            yield Text()
        yield paragraph(_board_title(board), style="bold")
        yield from columns(_BOARD_HEADER, [[entry.model, *_entry_cells(entry)] for entry in board.entries])
        yield from (paragraph(note, 2, "dim") for note in _board_notes(board))


def leaderboard_markdown(boards: Sequence[Board]) -> str:
    blocks = []
    for board in boards:
        rows = [[markdown(entry.model), *_entry_cells(entry)] for entry in board.entries]
        blocks += [f"## {markdown(_board_title(board))}", markdown_table(_BOARD_HEADER, rows), *_board_notes(board)]
    return "\n\n".join(blocks) + "\n"


def leaderboard_table(boards: Sequence[Board]) -> pl.DataFrame:
    rows = [
        {"family": board.family or None, "study": board.study or None, "metric": board.metric, "better": board.better}
        | asdict(entry)
        | {"critical_difference": board.critical_difference}
        for board in boards
        for entry in board.entries
    ]
    return pl.DataFrame(rows, infer_schema_length=None)
