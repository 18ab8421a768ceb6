"""Choosing one of a document's tables, and reading it as its reader would."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.files import read_text
from upliftstudy.tables.cells.grid import Body, grid_table
from upliftstudy.tables.cells.headings import Header, numeric_columns
from upliftstudy.tables.documents.listed import Listed
from upliftstudy.tables.summaries import printed_part
from upliftstudy.tables.table import Table

MAX_BYTES = {".tex": 20_000_000, ".md": 5_000_000, ".html": 50_000_000}
MOST_LISTED = 60
_SPREAD = re.compile(r"±.*\d.*|[(\[].*\d.*[)\]]\**")


@contextmanager
def _naming(what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot read {what}: {error}") from error


def tables_in(path: Path, name: str, kind: str) -> list[Listed]:
    """Each format's parser is imported only when it is needed."""
    text = read_text(path, MAX_BYTES[kind])
    if kind == ".tex":
        from upliftstudy.tables.documents.latex import latex_tables as tables_of
    elif kind == ".md":
        from upliftstudy.tables.documents.markdown import markdown_tables as tables_of
    else:
        from upliftstudy.tables.documents.html import html_tables as tables_of
    with _naming(name):
        if not (tables := tables_of(text)):
            raise InputError("it holds no table.")
    return tables


def described(table: Listed, longest: int) -> str:
    title = table.caption() or table.heading()
    title = title if len(title) <= longest else f"{title[:longest]}..."
    return " ".join([*(f"({label})" for label in table.labels[:1]), *([f'"{title}"'] if title else [])])


def listed(tables: Sequence[Listed], numbers: Sequence[int]) -> str:
    lines = [f"\n  {number}  {described(tables[number - 1], 70)}".rstrip() for number in numbers[:MOST_LISTED]]
    return "".join(lines) + f"\n  and {len(numbers) - MOST_LISTED:,} more" * (len(numbers) > MOST_LISTED)


def chosen_number(tables: Sequence[Listed], wanted: int | str | None, name: str) -> int:
    """From 1. A label comes before a caption, and a caption before a heading."""
    numbers = found = list(range(1, len(tables) + 1))
    if str(wanted).isdecimal():
        found = [number for number in numbers if str(number) == str(wanted)]
    elif isinstance(wanted, str):
        with _naming(name):
            found = (
                [number for number in numbers if wanted in tables[number - 1].labels]
                or [number for number in numbers if _holds(tables[number - 1].caption(), wanted)]
                or [number for number in numbers if _holds(tables[number - 1].heading(), wanted)]
            )
    if len(found) == 1:
        return found[0]
    fault = f"has {len(found)} tables" if found else "has no table"
    fault += "" if wanted is None else f' for "{wanted}"'
    raise InputError(
        f'{name} {fault}. Choose one with "table" (--table), by its number, its label or words from its caption:'
        f"{listed(tables, found or numbers)}"
    )


def _holds(title: str, words: str) -> bool:
    """Whole words, so that "Table 1" is not Table 12."""
    title, words = (" ".join(re.findall(r"\w+", text.casefold())) for text in (title, words))
    return bool(words) and f" {words} " in f" {title} "


def read_document(path: Path, name: str, kind: str, wanted: int | str | None, header: int | None) -> Table:
    tables = tables_in(path, name, kind)
    number = chosen_number(tables, wanted, name)
    which = f"table {number} of {name}"
    with _naming(which):
        grid, origin = tables[number - 1].grid(), f"{which} {described(tables[number - 1], 300)}".strip()
    table = grid_table(grid, name, header, tidy=_as_read)
    return replace(table, respell=partial(_estimates, table), printed_as=origin)


def _estimates(table: Table, cells: pl.Series) -> pl.Series:
    """A run that was out of memory or time has no result. As labels, these words stay."""
    if cells.dtype == pl.String:
        cells = cells.replace(["OOM", "OOT", "TLE", "DNF"], None)
    return printed_part(table, "estimate", cells)


def _as_read(body: Body) -> Body:
    """A spread on a row of its own joins its estimate, and a label that is printed once serves its group."""
    body = _with_spreads_beside(body)
    rows, places = [list(row) for row in body.cells.rows()], list(body.rows)
    figures = numeric_columns([*body.cells.head(200).rows()])
    kept = [0] if rows else []
    for at in range(1, len(rows)):
        above, row = rows[kept[-1]], rows[at]
        own = [place for place, cell in enumerate(row) if cell and (place in figures or cell != above[place])]
        own = [place for place in own if row[place] != above[place] or _SPREAD.fullmatch(row[place])]
        # A label may run on beside the spreads, in brackets.
        spreads = [place for place in own if place or not re.fullmatch(r"\(.*\)", row[place])]
        if spreads and all(_SPREAD.fullmatch(row[place]) and place and above[place] for place in spreads):
            for place in own:
                above[place] += f" {row[place]}"
        else:
            kept.append(at)
    rows = [rows[at] for at in kept]
    # Only a column to the left of a full one groups the rows. Elsewhere, a blank is a missing value.
    full = next((place for place, cells in enumerate(zip(*rows, strict=True)) if all(cells)), 0)
    for place in range(full):
        if rows[0][place] and not any(re.search(r"\.\d\d", row[place]) and place in figures for row in rows):
            for above, row in pairwise(rows):
                row[place] = row[place] or above[place]
    for place in set(range(body.cells.width)) - set(figures):
        for row, label in zip(rows, _spelled_out([row[place] for row in rows]), strict=True):
            row[place] = label
    return Body(body.header, pl.DataFrame(rows, body.cells.schema, orient="row"), [places[at] for at in kept])


def _with_spreads_beside(body: Body) -> Body:
    """Authors align spreads by giving them a column of their own, and sometimes the ± too."""
    columns, headings = list[pl.Series](), list[tuple[str, ...]]()
    for cells, heading in zip(body.cells, body.header.headings, strict=True):
        unnamed = bool(columns) and all(own in ("", left) for own, left in zip(heading, headings[-1], strict=True))
        if unnamed and _are_spreads(columns[-1], cells):
            columns[-1] = (columns[-1] + " " + cells).str.strip_chars()
        else:
            columns.append(cells)
            headings.append(heading)
    return Body(Header(headings, body.header.rows), pl.DataFrame(columns), body.rows)


def _are_spreads(left: pl.Series, cells: pl.Series) -> bool:
    fitting = cells.str.contains(r"^(±|[(\[].*\.\d.*[)\]]$)") | left.str.ends_with("±")
    return bool(fitting.any() and (fitting | (cells == "")).all())


def _spelled_out(labels: list[str]) -> list[str]:
    """A label such as "+ tuning" adds to the one above. Where it adds to several, they are different models."""
    whole, base = [], ""
    for label in labels:
        adds = re.match(r"\+|w/|with(out)? ", label)
        base = base if adds else label
        whole.append(f"{base} {label}".strip() if adds else label)
    return whole if len(set(whole)) > len(set(labels)) else labels
