"""A document's tables as each format's reader hands them over, and the limits that all formats share."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.cells.grid import Grid, Span

MAX_TABLES = 2_000
MAX_NESTING = 100
MAX_COLUMNS = 2_000
MAX_CELLS = 1_000_000
"""Counting each that a span covers."""
MAX_CELL_CHARACTERS = 20_000


@dataclass(frozen=True)
class Listed:
    labels: Sequence[str]
    caption: Callable[[], str]
    heading: Callable[[], str]
    grid: Callable[[], Grid]
    """Only the table that is chosen is read."""


@dataclass(frozen=True)
class PrintedCell:
    text: str
    width: int = 1
    height: int = 1


def require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it has more than {limit:,} {what}, which is the limit.")


def require_small(rows: Sequence[str], separator: str) -> None:
    """From the source of the rows, since parsing them would take far longer than counting."""
    counts = [row.count(separator) for row in rows]
    require_within(max(counts, default=0) - 1, MAX_COLUMNS, "columns")
    require_within(sum(counts), MAX_CELLS, "cells")
    longest = max(
        (len(cell) for row in rows if len(row) > MAX_CELL_CHARACTERS for cell in row.split(separator)), default=0
    )
    require_within(longest, MAX_CELL_CHARACTERS, "characters in a cell")


def grid_of(placed: Sequence[tuple[int, int, PrintedCell]], height: int, rules: Collection[int]) -> Grid:
    """From each cell's row and column."""
    width = max((left + cell.width for _, left, cell in placed), default=0)
    require_within(width, MAX_COLUMNS, "columns")
    require_within(max(height * width, sum(cell.width * cell.height for *_, cell in placed)), MAX_CELLS, "cells")
    if not any(cell.text for *_, cell in placed):
        raise InputError("it is empty.")
    columns = [[""] * height for _ in range(width)]
    for top, left, cell in placed:
        columns[left][top] = cell.text
    spans = [
        Span(top, left, cell.height, cell.width)
        for top, left, cell in placed
        if cell.text and cell.width * cell.height > 1
    ]
    return Grid(pl.DataFrame({str(place): column for place, column in enumerate(columns)}), spans, rules)
