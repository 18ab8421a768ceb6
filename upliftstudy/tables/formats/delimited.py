"""Delimited text, read in blocks so that memory stays near the file's size."""

import csv
from collections.abc import Collection, Iterator
from itertools import chain, islice

import polars as pl

from upliftstudy.errors import InputError, counted
from upliftstudy.tables.cells.header import ROWS_SEARCHED, find_header, find_separator, refuse_split_intervals
from upliftstudy.tables.cells.text import text_table
from upliftstudy.tables.table import Table


def read_delimited(blocks: Iterator[list[str]], name: str, verbatim: Collection[str]) -> Table:
    opening = next(blocks, [])
    separator = find_separator(opening[:ROWS_SEARCHED])
    reader = csv.reader(opening, delimiter=separator, skipinitialspace=True)
    rows = {reader.line_num: row for row in islice(reader, ROWS_SEARCHED)}  # noqa: B035
    refuse_split_intervals(rows, separator, name)
    line = find_header(rows, name)
    # R's write.table gives its row names no heading. Unquoted decimal commas would look the same, but are no names.
    names = [row[0] for at, row in rows.items() if at > line and len(row) == len(rows[line]) + 1 and row[-1].strip()]
    named = len(names) == len(set(names)) > 1 and (opening[line].startswith('"') or separator != ",")
    header = [""] * named + rows[line]
    frames = _frames(chain([opening[line:]], blocks), line, header, separator, name, padded=not verbatim)
    return text_table(name, header, frames, separator, verbatim)


def _holds_whole_rows(row: list[str], separator: str) -> bool:
    return {line.count(separator) for line in separator.join(row).split("\n")} == {len(row) - 1} != {0}


def _frames(
    blocks: Iterator[list[str]], line: int, header: list[str], separator: str, name: str, padded: bool
) -> Iterator[pl.DataFrame]:
    """By Polars while the lines are regular, then by `csv`. Polars pads a short row, and fails at a bare quote."""
    width, needed = len(header), max(place + 1 for place, cell in enumerate(header) if cell.strip())
    schema, mark = dict.fromkeys(map(str, range(width)), pl.String), f"\\x{ord(separator):02x}"
    while block := next(blocks, []):
        bare = pl.Series(block).str.strip_suffix("\n").str.replace_all(f'(^|{mark})(?:"[^"]*")+', "${1}\0")
        odd = bare.str.contains(rf'"|\x00[^{mark}]|^(?:[\s\x00{mark}]|NA)*$')
        if (odd | (bare.str.count_matches(separator, literal=True) != width - 1)).any():
            break
        yield pl.read_csv("".join([separator.join(schema), "\n", *block]).encode(), separator=separator, schema=schema)
        line += len(block)
    rest = chain(block, chain.from_iterable(blocks))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=padded, strict=True)
    start, rows = line, []
    try:
        for row in reader:
            if "".join(row).replace("NA", "").strip():
                if len(row) < needed or "".join(row[width:]).strip():
                    raise InputError(
                        f"line {line + 1} of {name} has {counted(len(row), 'field')}, which does not fit its {width} "
                        f'columns (separator "{separator}"). Is a field lost, or is there an unquoted decimal comma?'
                    )
                if start + reader.line_num > line + 1 and _holds_whole_rows(row, separator):
                    raise InputError(
                        f"line {line + 1} of {name} has a quote that takes the next rows into its cell. If it is a "
                        "ditto or inch mark, remove it."
                    )
                rows.append((row + [""] * (width - len(row)))[:width])
            if len(rows) * width > 100_000:
                yield pl.DataFrame(rows, schema=schema, orient="row")
                rows = []
            line = start + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line + 1} of {name} has a quote that does not close its cell ({error}).") from error
    yield pl.DataFrame(rows, schema=schema, orient="row")
