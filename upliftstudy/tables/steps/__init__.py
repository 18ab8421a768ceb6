"""What a spec does to its tables before their columns take roles."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, listing
from upliftstudy.spec.data import Wide
from upliftstudy.tables.reading import without_extension
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.table import Table, as_labels, widened

MAX_LENGTHENED_ROWS = 50_000_000


@dataclass(frozen=True)
class Step:
    what: str
    rows_before: int
    rows_after: int


def with_columns(table: Table, added: Mapping[str, Callable[[], pl.Series]]) -> Table:
    """The table with more columns, which replace any of the same name."""

    def fetch(column: str) -> pl.Series:
        return added[column]().alias(column) if column in added else table.fetch(column)

    columns = list(dict.fromkeys([*table.columns, *added]))
    return replace(table, columns=columns, fetch=fetch, untyped=table.untyped - set(added))


def with_file_column(stack: Stack, column: str) -> Stack:
    if stack.find(column):
        raise InputError(f'{stack.name} already has a column "{column}". Give "file_column" another name.')
    paths = [without_extension(table.path.absolute()) for table in stack.tables if table.path]
    if len(paths) < len(stack.tables):
        raise InputError('a frame has no file name for "file_column". Pass the paths of the files instead.')
    names = [path.name for path in paths]
    if len(set(names)) < len(set(paths)):  # As in runs/*/results.csv, where the folders tell the files apart.
        names = [
            path.relative_to(Path(os.path.commonpath([path.parent for path in paths]))).as_posix() for path in paths
        ]
    return Stack(
        [
            with_columns(table, {column: partial(_constant, name, table.height)})
            for table, name in zip(stack.tables, names, strict=True)
        ]
    )


def _constant(value: str | None, height: int) -> pl.Series:
    return pl.repeat(value, height, dtype=pl.String, eager=True)


def lengthened(stack: Stack, wide: Wide) -> Stack:
    """A row for each of the listed columns."""
    names = [stack.column(name) for name in wide.listed]
    if len(set(names)) < len(names):
        raise InputError(f'"wide" lists a column twice, in {listing(names)}.')
    if (rows := stack.height * len(names)) > MAX_LENGTHENED_ROWS:
        raise InputError(f'"wide" would make {rows:,} rows; the limit is {MAX_LENGTHENED_ROWS:,}. List fewer columns.')
    for made in (wide.role, wide.value):
        if (found := stack.find(made)) and found not in names:
            raise InputError(f'"wide" makes a column "{made}", but {stack.name} already has one. Rename one of them.')
    return Stack([_lengthened(table, names, wide) for table in stack.tables])


def _lengthened(table: Table, names: Sequence[str], wide: Wide) -> Table:
    found = [table.find(name) for name in names]
    rows, places = np.divmod(np.arange(table.height * len(names), dtype=np.uint32), len(names))

    def values() -> pl.Series:
        parts = [table.series(column) if column else _constant(None, table.height) for column in found]
        numeric = all(part.dtype.is_numeric() for part in parts)
        joined = pl.concat([widened(part) if numeric else as_labels(part) for part in parts])
        return joined.gather(places * table.height + rows)

    repeated = replace(
        table,
        columns=[column for column in table.columns if column not in found],
        height=len(rows),
        fetch=lambda column: table.fetch(column).gather(rows),
        copies=len(names),
    )
    return with_columns(repeated, {wide.role: lambda: pl.Series(wide.listed).gather(places), wide.value: values})
