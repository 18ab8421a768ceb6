"""Leaderboards as text and records."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import polars as pl
from rich.text import Text

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.claims.leaderboard import Board, BoardRow
from upliftstudy.errors import counted
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.claims import board_text
from upliftstudy.report.claims.paper_table import latex_paper_table, markdown_paper_table
from upliftstudy.report.common.escaping import json_text, printable
from upliftstudy.report.common.numbers import Printer
from upliftstudy.report.common.text import columns, paragraph, plain_text
from upliftstudy.tables.writing import csv_text

_NAMES = dict.fromkeys(("family", "study", "metric"), pl.String)
_ROW_SCHEMA: dict[str, Any] = (
    _NAMES
    | dict.fromkeys(("better", "model"), pl.String)
    | dict.fromkeys(("estimate", "conf_low", "conf_high", "mean_rank"), pl.Float64)
    | dict.fromkeys(("n_units", "skipped", "timeout", "error", "missing"), pl.Int64)
    | dict.fromkeys(("critical_difference", "sd"), pl.Float64)
    | dict.fromkeys(("wins", "rank_low", "rank_high"), pl.Int64)
)
_PAIR_SCHEMA: dict[str, Any] = (
    _NAMES
    | dict.fromkeys(("model", "baseline"), pl.String)
    | dict.fromkeys(("wins", "ties", "losses"), pl.Int64)
    | {"p_value": pl.Float64, "apart": pl.Boolean, "leader": pl.String}
)


def _cells(row: BoardRow, with_intervals: bool) -> dict[str, str]:
    bounds = None if row.conf_low is None or row.conf_high is None else (row.conf_low, row.conf_high)
    printer = Printer.fitting(Estimate(row.estimate, bounds))
    return {
        "model": row.model,
        "mean" + " [95% interval]" * with_intervals: printer(row.estimate)
        + (f" {printer.bounds(bounds)}" if bounds else ""),
        "mean rank": board_text.mean_rank(row),
        "ranks": board_text.rank_interval(row),
        "wins": "" if row.wins is None else f"{row.wins:,}",
        "n": f"{row.n_units:,}",
        "left out": board_text.left_out(row),
    }


def leaderboard_lines(boards: Sequence[Board]) -> Iterator[Text]:
    for index, board in enumerate(boards):
        if index:
            yield Text()
        title = f"{board_text.name(board)}: {board_text.objective(board)}, {counted(board.instances, 'instance')}"
        yield paragraph(title, style="bold")
        with_intervals = any(row.conf_low is not None for row in board.rows)
        rows = [_cells(row, with_intervals) for row in board.rows]
        header = [name for name in rows[0] if any(row[name] for row in rows)]
        yield from columns(header, [[row[name] for name in header] for row in rows])
        yield from (paragraph(text, 2) for text in board_text.conclusions(board))
        yield from (paragraph(text, 2, "yellow") for text in board_text.assumptions(board))
        yield from (paragraph(text, 2, "dim") for text in (*board_text.methods(board), *board.notes))


def _names(board: Board) -> dict[str, Any]:
    return {"family": board.family or None, "study": board.study or None, "metric": board.metric}


def _row_records(board: Board) -> list[dict[str, Any]]:
    shared = _names(board) | {"better": board.better, "critical_difference": board.critical_difference}
    return [{name: (shared | vars(row))[name] for name in _ROW_SCHEMA} for row in board.rows]


def _pair_records(boards: Sequence[Board]) -> list[dict[str, Any]]:
    return [_names(board) | vars(pair) for board in boards for pair in board.pairs]


def rows_table(boards: Sequence[Board]) -> pl.DataFrame:
    return pl.DataFrame([record for board in boards for record in _row_records(board)], _ROW_SCHEMA)


def pairs_table(boards: Sequence[Board]) -> pl.DataFrame:
    return pl.DataFrame(_pair_records(boards), _PAIR_SCHEMA)


def _csv(boards: Sequence[Board]) -> str:
    """Each row repeats what its board rests on, so that it is still whole when rows are sorted or left out."""
    facts = [" ".join(board_text.assumptions(board)) or None for board in boards for _ in board.rows]
    return printable(csv_text(rows_table(boards).with_columns(assumptions=pl.Series(facts, dtype=pl.String))))


def _json(boards: Sequence[Board]) -> str:
    rows, about = [], []
    for board in boards:
        statuses = {"assumptions": board.assumptions.statuses()}
        rows += [record | statuses for record in _row_records(board)]
        about.append(
            _names(board)
            | {"n_instances": board.instances, "scale": "ratio" if board.on_ratios else "difference"}
            | statuses
            | {"assumption_details": board.assumptions.explanations()}
            | {"notes": [*board_text.conclusions(board), *board.notes]}
        )
    return json_text({"version": RESULT_VERSION, "boards": about, "rows": rows, "pairs": _pair_records(boards)})


FORMATS: dict[str, Callable[[Sequence[Board]], str]] = {
    "text": lambda boards: plain_text(leaderboard_lines(boards)),
    "markdown": markdown_paper_table,
    "latex": latex_paper_table,
    "csv": _csv,
    "json": _json,
}
