"""Delimited text, read in blocks so that memory stays near the file's size."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain, dropwhile, islice

import polars as pl

from upliftstudy.errors import InputError, counted
from upliftstudy.tables.cells.header import ROWS_SEARCHED, find_header, find_separator, refuse_split_intervals
from upliftstudy.tables.cells.headings import Header, read_header
from upliftstudy.tables.cells.text import FOOTER_ROWS, is_remark, passed_over, text_table, without_footer
from upliftstudy.tables.table import Table


def read_delimited(blocks: Iterator[list[str]], name: str, depth: int | None, verbatim: Collection[str]) -> Table:
    """`depth` is the number of rows in the header, if the user says."""
    opening = next(blocks, [])
    separator = find_separator(opening[:ROWS_SEARCHED])
    reader = csv.reader(opening, delimiter=separator, skipinitialspace=True)
    rows = {reader.line_num: row for row in islice(reader, ROWS_SEARCHED)}  # noqa: B035
    refuse_split_intervals(rows, separator, name)
    if depth is None:
        line = find_header(rows, name)
        # R's write.table gives its row names no heading. Unquoted decimal commas would look the same, but are no names.
        wider = (row for at, row in rows.items() if at > line and len(row) == len(rows[line]) + 1)
        labels = [row[0] for row in wider if row[-1].strip()]
        named = len(labels) == len(set(labels)) > 1 and (opening[line].startswith('"') or separator != ",")
        names = [""] * named + rows[line]
        headings: list[tuple[str, ...]] = [(cell.strip(),) for cell in names]
    else:
        header, line = _stated_header(rows, depth, name)
        names, headings = header.names, header.headings
    notes: list[str] = []
    frames = _frames(chain([opening[line:]], blocks), line, names, separator, name, notes, padded=not verbatim)
    table = text_table(name, names, _without_footer(frames, name, notes), separator, verbatim, notes)
    return replace(table, headings=dict(zip(table.columns, headings, strict=True)))


def _stated_header(rows: Mapping[int, list[str]], depth: int, name: str) -> tuple[Header, int]:
    """The header below any title, and the number of its last line."""
    lines = [at for at, row in rows.items() if "".join(row).strip()]
    lines = list(dropwhile(lambda at: not "".join(rows[at][1:]).strip(), lines)) or lines
    width = max((len(rows[at]) for at in lines[: max(depth, 1)]), default=0)
    header = read_header([(rows[at] + [""] * width)[:width] for at in lines], depth, name)
    return header, lines[header.rows - 1] if header.rows else max((at for at in rows if at < lines[0]), default=0)


def _without_footer(frames: Iterator[pl.DataFrame], name: str, notes: list[str]) -> Iterator[pl.DataFrame]:
    last = None
    for frame in filter(len, frames):
        yield from [] if last is None else [last]
        last = frame
    if last is not None:
        last, passed = without_footer(last, name)
        notes += passed
        yield last


def _remarks(row: list[str], rest: Iterator[list[str]], separator: str) -> list[str]:
    """The lines from this row on, if they are all notes. One word alone is more likely a row that was cut off."""
    last = [row, *islice((one for one in rest if "".join(one).strip()), FOOTER_ROWS)]
    alone = all(len(one) == 1 or re.match(r"(?i)\s*((notes?|sources?):|[#*†‡])", one[0]) for one in last)
    worded = is_remark(row[0]) or len(re.findall(r"[^\W\d]{2,}\S*(?:\s|$)", row[0])) > 1
    worded &= not any(_holds_figures(one[0]) for one in last)
    return [separator.join(one) for one in last] if alone and worded and len(last) <= FOOTER_ROWS else []


def _holds_figures(cell: str) -> bool:
    """As a row does that was saved with another separator."""
    return bool(re.search(r"[;,\t|]\s*-?[\d.]+\s*($|[;,\t|])", cell))


def _holds_whole_rows(row: list[str], separator: str) -> bool:
    return {line.count(separator) for line in separator.join(row).split("\n")} == {len(row) - 1} != {0}


def _frames(
    blocks: Iterator[list[str]], line: int, header: list[str], separator: str, name: str, notes: list[str], padded: bool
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
                    remarks = _remarks(row, reader, separator)
                    if not remarks:
                        raise InputError(
                            f"line {line + 1} of {name} has {counted(len(row), 'field')}, which does not fit its "
                            f'{width} columns (separator "{separator}"). Is a field lost, or is there an unquoted '
                            "decimal comma?"
                        )
                    notes += passed_over(remarks, name)
                    break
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
