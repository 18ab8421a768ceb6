"""Delimited text, as people save it."""

import csv
import io
import itertools

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.header import ROWS_SEARCHED, column_names, find_header, tidy_cells

_SNIFFED_CHARACTERS = 20_000
_GROUP = "[ '’\u00a0\u202f]"
_EXPONENT = r"([eE][-+]?\d+)?$"
_WITH_COMMA = rf"^[-+−]?(\d*|[1-9]\d{{0,2}}((\.|{_GROUP})\d{{3}})+)(,\d+)?{_EXPONENT}"
_WITH_POINT = rf"^[-+−]?(\d*|[1-9]\d{{0,2}}((,|{_GROUP})\d{{3}})+)(\.\d+)?{_EXPONENT}"


def read_delimited(text: str, name: str) -> pl.DataFrame:
    """Every cell as text, with numbers respelt the way that Polars parses them."""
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
    header = rows[index]
    if len(header) == width - 1 and any(row[-1].strip() for row in rows[index + 1 :] if len(row) == width):
        header = ["", *header]  # R's write.table gives its row names no heading.
    schema = dict.fromkeys(column_names(header, width, name), pl.String)
    lines.seek(ends[index])
    # The names are already known, so Polars is given a plain header to skip.
    body = separator.join(map(str, range(width))) + "\n" + lines.read()
    try:
        frame = pl.read_csv(body.encode(), separator=separator, infer_schema=False, new_columns=list(schema))
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f'{name} has a row that does not fit its {width} columns (separator "{separator}"). '
            f"Look for an extra separator or an unclosed quote. {str(error).splitlines()[0]}"
        ) from error
    return respell_numbers(tidy_cells(frame), separator)


def respell_numbers(frame: pl.DataFrame, separator: str = "") -> pl.DataFrame:
    """Resolve decimal commas and digit groups. Where a file does not show what "1,234" means, it stays text."""
    unusual = [column for column in frame if column.str.contains(rf"^[-+−]?[\d.]*(,|{_GROUP})\d").any()]
    if not unusual:
        return frame
    kinds = {column.name: _spellings(column) for column in frame}
    shown = {kind for found in kinds.values() if len(found) == 1 for kind in found}
    if not shown and separator == ";":
        shown = {","}
    respelt = []
    for column in frame:
        found = kinds[column.name] if len(kinds[column.name]) == 1 else kinds[column.name] & shown
        if len(found) == 1:
            groups = r"\." if found == {","} else ","
            digits = column.str.replace_all(f"{groups}|{_GROUP}", "").str.replace(",", ".", literal=True)
            respelt.append(digits.zip_with(_is_numeric(column), column))
    return frame.with_columns(respelt)


def _is_numeric(column: pl.Series) -> pl.Series:
    return column.str.contains(r"\d").fill_null(False)


def _spellings(column: pl.Series) -> set[str]:
    """The decimal marks under which the whole column is numbers."""
    cells = column.filter(_is_numeric(column))
    patterns = {",": _WITH_COMMA, ".": _WITH_POINT}
    return {mark for mark, pattern in patterns.items() if len(cells) and cells.str.contains(pattern).all()}
