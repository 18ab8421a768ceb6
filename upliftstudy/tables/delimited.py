"""Delimited text, as people save it."""

import csv
import io
import itertools

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.decimals import Decimals
from upliftstudy.tables.header import ROWS_SEARCHED, column_names, find_header, tidy_cells

_SNIFFED_CHARACTERS = 20_000


def read_delimited(text: str, name: str) -> Decimals:
    """Every cell as text."""
    import clevercsv

    lines = io.StringIO(text.replace("\r\n", "\n").replace("\r", "\n").lstrip())
    sample = "".join(itertools.islice(lines, ROWS_SEARCHED))[:_SNIFFED_CHARACTERS]
    lines.seek(0)
    try:
        dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"]) if sample else None
        separator = (dialect and dialect.delimiter) or ","
        rows, ends = [], []
        for row in itertools.islice(csv.reader(iter(lines.readline, ""), delimiter=separator), ROWS_SEARCHED):
            rows.append(row)
            ends.append(lines.tell())
    except (csv.Error, clevercsv.Error) as error:
        raise InputError(f"{name} is not readable as delimited text: {error}.") from error
    index, width = find_header(rows)
    if not width:
        raise InputError(f"{name} is empty.")
    names = column_names(rows[index], width, name)
    lines.seek(ends[index])
    # The names are already known, so Polars is given a plain header to skip.
    records = lines.read()
    body = separator.join(map(str, range(width))) + "\n" + records
    try:
        frame = pl.read_csv(body.encode(), separator=separator, infer_schema=False, new_columns=names)
    except pl.exceptions.PolarsError as error:
        raise _misfit(name, width, separator) from error
    frame, headed = tidy_cells(frame), len(rows[index])
    if any(column.count() for column in frame[:, headed:]):
        # R's write.table gives its row names no heading. Unquoted decimal commas would look the same, but are no names.
        named = headed == width - 1 and frame.to_series().is_unique().all() and frame[:, -1].count() > 1
        if not named or (separator == "," and not records.lstrip().startswith('"')):
            raise _misfit(name, headed, separator)
        frame.columns = column_names(["", *rows[index]], width, name)
    return Decimals(frame, separator, name)


def _misfit(name: str, width: int, separator: str) -> InputError:
    return InputError(
        f'{name} has a row that does not fit its {width} columns (separator "{separator}"). '
        "Look for an extra separator, an unquoted decimal comma or an unclosed quote."
    )
