"""Several tables read as one, by column name, and the rows that a `where` keeps."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import polars as pl

from upliftstudy.errors import InputError, listing, suggestion
from upliftstudy.spec.base import folded
from upliftstudy.spec.where import Condition
from upliftstudy.tables.table import Table, find_name, matching_labels

COLUMNS_KEPT = 32


class Stack:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = list(tables)
        self.name = self.tables[0].name if len(self.tables) == 1 else f"the {len(self.tables)} tables"
        self.height = sum(table.height for table in self.tables)
        self.numbers = lru_cache(COLUMNS_KEPT)(self._numbers)
        self.labels = lru_cache(COLUMNS_KEPT)(self._labels)
        self.distinct = lru_cache(COLUMNS_KEPT)(self._distinct)

    @cached_property
    def columns(self) -> list[str]:
        """Each name as the first table to hold it spells it."""
        names: list[str] = []
        seen: set[str] = set()
        for table in self.tables:
            names += [column for column in table.columns if folded(column) not in seen]
            seen |= set(map(folded, table.columns))
        return names

    def find(self, name: str) -> str | None:
        return find_name(name, self.columns, self.name)

    def column(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise InputError(f'no column "{name}" in {self.name}. {suggestion(name, self.columns)}')
        return found

    def origin(self, row: int) -> str:
        for table in self.tables:
            if row < table.height:
                break
            row -= table.height
        return f"data row {row + 1} of {table.name}"

    def held(self, name: str, wanted: object) -> list[str]:
        """The column's labels that mean a value. A value that it does not hold is a mistake, not an empty set."""
        if matches := matching_labels(wanted, self.distinct(name)):
            return matches
        advice = suggestion(wanted, self.distinct(name))
        held = "" if advice.startswith("Choose") else f" It holds {listing(self.distinct(name))}."
        raise InputError(f'"{name}" has no value "{wanted}" in {self.name}. {advice}{held}')

    def keeps(self, name: str, condition: Condition) -> pl.Series:
        if condition.values is None:
            low = -float("inf") if condition.low is None else condition.low
            high = float("inf") if condition.high is None else condition.high
            return self.numbers(name).is_between(low, high).fill_null(False)
        wanted = [label for value in condition.values for label in self.held(name, value)]
        listed = self.labels(name).is_in(wanted).fill_null(False)
        return ~listed if condition.negated else listed

    def _numbers(self, name: str) -> pl.Series:
        return self._stacked(name, Table.numbers, pl.Float64())

    def _labels(self, name: str) -> pl.Series:
        return self._stacked(name, Table.labels, pl.String())

    def _distinct(self, name: str) -> list[str]:
        return self.labels(name).drop_nulls().unique().sort().to_list()

    def _stacked(self, name: str, read: Callable[[Table, str], pl.Series], dtype: pl.DataType) -> pl.Series:
        column = self.column(name)
        parts = [
            read(table, column) if table.find(column) else pl.Series([], dtype=dtype).clear(table.height)
            for table in self.tables
        ]
        return pl.concat(parts, rechunk=True).alias(name)
