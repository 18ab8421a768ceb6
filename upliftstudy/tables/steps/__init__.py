"""What a spec does to its tables before their columns take roles."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.reading import without_extension
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.table import Table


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
            replace(with_columns(table, {column: partial(constant, name, table.height)}), added=table.added | {column})
            for table, name in zip(stack.tables, names, strict=True)
        ]
    )


def constant(value: str | None, height: int) -> pl.Series:
    return pl.repeat(value, height, dtype=pl.String, eager=True)
