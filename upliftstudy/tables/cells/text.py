"""A table whose cells are all text, as a delimited file's or a sheet's are."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from itertools import takewhile

import polars as pl

from upliftstudy.errors import InputError, listing
from upliftstudy.spec.base import folded
from upliftstudy.tables.cells.decimals import marks_of, respell
from upliftstudy.tables.table import Table

MAX_COLUMNS = 20_000
ROWS_AT_ONCE = 50_000
FOOTER_ROWS = 20
_GUARD = r"^'([=+@-])"
"""The apostrophe that keeps a spreadsheet from running text as a formula."""


def text_table(
    name: str,
    header: Sequence[str],
    blocks: Iterable[pl.DataFrame],
    separator: str,
    verbatim: Collection[str],
    notes: list[str],
) -> Table:
    """Cells are trimmed, and NA is missing, except in the `verbatim` columns. Empty ones are null."""
    places = _places(header, name)
    # A cell takes Polars 16 bytes or more, so a block's column is kept as one text until it is asked for.
    packed, starts, height = [], [], 0
    for block in filter(len, blocks):
        packed.append(block.select(pl.all().fill_null("").str.join("\0").cast(pl.Binary)).row(0))
        starts.append(height)
        height += block.height

    def fetch(column: str) -> pl.Series:
        cell = pl.first().cast(pl.String).str.split("\0").explode()
        if folded(column) in map(folded, verbatim):
            cell = cell.replace("", None)
        else:
            cell = cell.str.replace(_GUARD, "$1").str.strip_chars().replace("", None)
        # A wide file's blocks hold few rows, and each query has a fixed cost, so several are unpacked at once.
        texts, step = [block[places[column]] for block in packed], 1 + len(packed) * ROWS_AT_ONCE // (height or 1)
        parts = (
            pl.DataFrame({column: texts[at : at + step]}).select(cell).to_series() for at in range(0, len(texts), step)
        )
        return pl.concat(parts).alias(column)

    def excerpt(start: int, length: int) -> pl.DataFrame:
        first, last = bisect_right(starts, start) - 1, bisect_left(starts, start + length)
        texts = {column: [b"\0".join(block[place] for block in packed[first:last])] for column, place in places.items()}
        cells = pl.all().cast(pl.String).str.split("\0").explode()
        return pl.DataFrame(texts).select(cells).slice(start - starts[first], length)

    @cache
    def shown() -> set[str]:
        """A label such as "64,32" counts too, so this may mislead."""
        return {mark for column in places if len(marks := marks_of(fetch(column))) == 1 for mark in marks}

    numbers = partial(respell, separator=separator, shown=shown, name=name, notes=notes)
    untyped = frozenset(column for column in places if folded(column) not in map(folded, verbatim))
    return Table(name, list(places), height, fetch, respell=numbers, notes=notes, untyped=untyped, excerpt=excerpt)


def _places(header: Sequence[str], name: str) -> dict[str, int]:
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{name} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    cells = pl.Series(header).str.strip_chars().str.replace(_GUARD, "$1")
    names = [cell or f"column_{place + 1}" for place, cell in enumerate(cells)]
    refuse_repeated_names(names, name)
    return {column: place for place, column in enumerate(names)}


def refuse_repeated_names(names: Iterable[str], name: str) -> None:
    if repeated := [column for column, count in Counter(names).items() if count > 1]:
        raise InputError(f"{name} has more than one column named {listing(repeated)}. Rename or remove one.")


def is_remark(cell: str) -> bool:
    """Whether a row's only cell reads as a note, and not as a label whose values were lost."""
    return bool(re.match(r"(?i)\s*((notes?|sources?)\b.|[#*†‡].*\w|\S+: |(\S+\s+){3}\S)", cell))


def without_footer(rows: pl.DataFrame, name: str) -> tuple[pl.DataFrame, list[str]]:
    """A spreadsheet pads the notes under a table with empty cells."""
    last = reversed(rows.tail(FOOTER_ROWS).fill_null("").rows()) if rows.width > 2 else ()
    notes = [row[0] for row in takewhile(lambda row: is_remark(row[0]) and not "".join(row[1:]).strip(), last)]
    return rows.head(rows.height - len(notes)), passed_over(notes[::-1], name)


def passed_over(remarks: Sequence[str], name: str) -> list[str]:
    return [f"Passed over the text under the table in {name}: {listing(remarks, 3)}."] if remarks else []
