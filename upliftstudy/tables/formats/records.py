"""JSON records. The standard library reads them, since it accepts the NaN that Python writes and Polars does not."""

import json
from typing import Any

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.table import Table


def read_records(text: str, name: str, by_line: bool) -> Table:
    lines = enumerate(text.split("\n"))
    records = [_parsed(line, name, above) for above, line in lines if line.strip()] if by_line else _parsed(text, name)
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f'{name} is not a list of records. Write one; in pandas, to_json(orient="records").')
    columns = list({column: None for record in records for column in record})

    def fetch(column: str) -> pl.Series:
        cells = [record.get(column) for record in records]
        if any(isinstance(cell, list | dict) for cell in cells):
            raise InputError(f'column "{column}" of {name} holds lists or records, not numbers or text.')
        return pl.Series(column, map(_text, cells), pl.String)

    return Table(name, columns, len(records), fetch)


def _text(cell: str | float | None) -> str | None:
    """As a CSV would hold it, so that a column may mix types and hold whole numbers of any size."""
    if isinstance(cell, str):
        return cell.encode(errors="replace").decode() or None  # JSON can spell half a character.
    return None if cell is None or cell != cell else repr(cell).lower()


def _parsed(text: str, name: str, lines_above: int = 0) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        advice = " A record on each line needs the extension .jsonl." if error.msg == "Extra data" else ""
        raise InputError(f"line {lines_above + error.lineno} of {name} is not JSON: {error.msg}.{advice}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name} is nested too deeply, or has a number that is too long.") from error
