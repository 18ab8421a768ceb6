"""A grid of cells with spans, as documents and workbooks give it, and its way to a table."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from upliftstudy.errors import InputError
from upliftstudy.tables.cells.header import ROWS_SEARCHED, find_header
from upliftstudy.tables.cells.headings import Header, Row, header_depth, looks_numeric, read_header
from upliftstudy.tables.cells.text import refuse_repeated_names, text_table, without_footer
from upliftstudy.tables.table import Table

SECTION = "section"
"""The column that gives each row the title of its group, where rows that span the table divide it."""


class Span(NamedTuple):
    top: int
    left: int
    height: int
    width: int


@dataclass(frozen=True)
class Grid:
    cells: pl.DataFrame
    """Text, with no nulls. That of a span is in its first cell."""
    spans: Sequence[Span] = ()
    rules: Collection[int] = ()
    """The rows that have a line above them, across the table."""
    is_sheet: bool = False
    """A sheet has no rules, and may have any notes above its header."""


@dataclass(frozen=True)
class Body:
    """The rows of data, under their header."""

    header: Header
    cells: pl.DataFrame
    rows: Sequence[int]
    """Where each stands in the grid."""


def grid_table(
    grid: Grid,
    name: str,
    header: int | None,
    verbatim: Collection[str] = (),
    tidy: Callable[[Body], Body] = lambda body: body,
) -> Table:
    """`header` is its number of rows, if the user says. `tidy` undoes what was done for a reader's eye."""
    counts = grid.cells.select(pl.sum_horizontal(pl.all().str.strip_chars() != "")).to_series().to_numpy()
    cells, banners = _filled(grid), _banners(grid, counts)
    rows = np.flatnonzero(cells.select(pl.any_horizontal(~pl.all().str.strip_chars().is_in(["", "NA"]))).to_series())
    top = {int(at): cells.row(at) for at in rows[:ROWS_SEARCHED]}
    found, end = _header(grid, top, banners, header, name)
    rows = rows[(rows >= end) & ~np.isin(rows, list(banners))]
    body = tidy(Body(found, cells[rows], rows.tolist()))
    kept, notes = without_footer(body.cells, name) if grid.is_sheet else (body.cells, [])
    names = body.header.names
    if sections := _sections(grid, banners, end, body.rows[: kept.height], names):
        kept, names = kept.with_columns(pl.Series(SECTION, sections)), [*names, SECTION]
    table = text_table(name, names, [kept], "" if grid.is_sheet else ",", verbatim, notes)
    headings = dict(zip(table.columns, body.header.headings, strict=False))
    return replace(table, headings=headings, added=frozenset([SECTION] if sections else []))


def _filled(grid: Grid) -> pl.DataFrame:
    rows: dict[int, list[int]] = defaultdict(list)
    texts: dict[int, list[str]] = defaultdict(list)
    columns = grid.cells.get_columns()
    for top, left, height, width in grid.spans:
        covered, text = range(top, min(top + height, grid.cells.height)), columns[left][top]
        for place in range(left, min(left + width, len(columns))):
            rows[place] += covered
            texts[place] += [text] * len(covered)
    for place in rows:
        columns[place] = columns[place].clone().scatter(rows[place], texts[place])
    return pl.DataFrame(columns)


def _banners(grid: Grid, counts: NDArray[np.integer]) -> dict[int, Span]:
    """The rows that hold one cell, which is a title or a note, with that cell."""
    tall = {at for span in grid.spans if span.height > 1 for at in range(span.top + 1, span.top + span.height)}
    found = {}
    if not grid.is_sheet and grid.cells.width > 2:
        # Markdown has no spans. An unknown macro may stand for whole rows, so it stays to be refused.
        first = grid.cells.to_series()
        alone = (at for at in np.flatnonzero(counts == 1).tolist() if first[at] and not first[at].startswith("\\"))
        found = {at: Span(at, 0, 1, 1) for at in alone}
    for span in grid.spans:
        if counts[span.top] == 1 and (text := grid.cells[span.top, span.left]):
            found.pop(span.top, None)
            whole = span.width >= grid.cells.width
            if whole or (span.height == 1 and not (span.left and looks_numeric(text))):
                found |= dict.fromkeys(range(span.top, span.top + span.height), span)
    return {at: span for at, span in found.items() if at not in tall or span.top < at}


def _header(
    grid: Grid, top: Mapping[int, Row], banners: Mapping[int, Span], depth: int | None, name: str
) -> tuple[Header, int]:
    """The header, and the grid's first row below it."""
    titles = {at for at, span in banners.items() if span.left == 0}
    if grid.is_sheet:
        titles |= {at for at, row in top.items() if len(row) > 2 and not any(row[1:])}
    start = next((at for at in top if at not in titles), None)
    if start is None:
        raise InputError(f"{name} has no rows.")
    if grid.is_sheet and depth is None:
        end = next((at for at, row in top.items() if at > start and any(map(looks_numeric, row[1:]))), start)
        merged = [span.top for span in grid.spans if span.width > 1 and span.top < end and span.top not in titles]
        start = min((at for at in merged if at in top and 2 * sum(map(bool, top[at])) > len(top[at])), default=-1)
        if start < 0:
            at = find_header({at: row for at, row in top.items() if at not in banners}, name)
            refuse_repeated_names([cell.strip() for cell in top[at] if cell.strip()], name)
            return Header([(cell.strip(),) for cell in top[at]], 1), at + 1
    # A title in the first column alone may prove to be the name of an index, and one elsewhere to be a heading.
    places = [at for at in top if at >= start and not (at in banners and banners[at].left == 0 < banners[at].width - 1)]
    rows = [top[at] for at in places]
    if depth is None:
        rule = min((at for at in grid.rules if start < at <= places[-1]), default=None)
        ruled = None if rule is None else sum(at < rule for at in places)
        depth = header_depth(rows, ruled)
        depth += depth + 1 == ruled and places[depth] in banners
    header = read_header(rows, depth, name, has_rules=not grid.is_sheet)
    return header, places[header.rows - 1] + 1 if header.rows else 0


def _sections(grid: Grid, banners: Mapping[int, Span], start: int, rows: Sequence[int], names: Row) -> list[str]:
    titles = sorted(at for at in banners if rows and start <= at < rows[-1])
    if not titles or SECTION in map(str.casefold, names):
        return []
    texts = ["", *(grid.cells[banners[at].top, banners[at].left] for at in titles)]
    return [texts[place] for place in np.searchsorted(titles, rows)]
