"""Leaderboards as text and records."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict

import polars as pl
from rich.text import Text

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.claims.leaderboard import Board, Entry
from upliftstudy.errors import counted
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.escaping import json_text, markdown, markdown_table, printable
from upliftstudy.report.common.numbers import Printer
from upliftstudy.report.common.text import columns, paragraph, plain_text
from upliftstudy.tables.writing import csv_text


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
    unfinished = {"skipped": entry.skipped, "timeout": entry.timeout, "error": entry.error, "missing": entry.missing}
    return [
        printer(entry.estimate) + (f" {printer.bounds(bounds)}" if bounds else ""),
        "" if entry.mean_rank is None else f"{entry.mean_rank:.2f}",
        str(entry.n_units),
        ", ".join(f"{count:,} {status}" for status, count in unfinished.items() if count),
    ]


_BOARD_HEADER = ["model", "mean [95% interval]", "mean rank", "n", "left out"]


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
        blocks += [
            f"## {markdown(_board_title(board))}",
            markdown_table(_BOARD_HEADER, rows),
            *map(markdown, _board_notes(board)),
        ]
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


FORMATS: dict[str, Callable[[Sequence[Board]], str]] = {
    "text": lambda boards: plain_text(leaderboard_lines(boards)),
    "markdown": leaderboard_markdown,
    "csv": lambda boards: printable(csv_text(leaderboard_table(boards))),
    "json": lambda boards: json_text({"version": RESULT_VERSION, "rows": leaderboard_table(boards).to_dicts()}),
}
