"""Several tables read as one, by column name, and the rows that a `where` keeps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate

import polars as pl

from upliftstudy.errors import InputError, listing, suggestion
from upliftstudy.spec.base import folded
from upliftstudy.spec.where import Condition
from upliftstudy.tables.table import Table, find_name, matching_labels, series_name

COLUMNS_KEPT = 32


class Stack:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = list(tables)
        self.name = self.tables[0].name if len(self.tables) == 1 else f"the {len(self.tables)} tables"
        self.height = sum(table.height for table in self.tables)
        self.numbers = lru_cache(COLUMNS_KEPT)(self._numbers)
        self.labels = lru_cache(COLUMNS_KEPT)(self._labels)
        self._flags = lru_cache(COLUMNS_KEPT)(self._read_flags)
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
            raise InputError(
                f'no column "{name}" in {self.name}. {suggestion(name, self.columns)}{self.tables[0].asides}'
            )
        return found

    def origin(self, row: int) -> str:
        for table in self.tables:
            if row < table.height:
                break
            row -= table.height
        return f"data row {row // table.copies + 1} of {table.name}"

    def held(self, name: str, wanted: object) -> list[str]:
        """The column's labels that mean a value. A value that it does not hold is a mistake, not an empty set."""
        if matches := matching_labels(wanted, self.distinct(name)):
            return matches
        if wanted == "" and self.labels(name).has_nulls():
            return [""]
        advice = suggestion(wanted, self.distinct(name))
        held = "" if advice.startswith("Choose") else f" It holds {listing(self.distinct(name))}."
        raise InputError(f'"{name}" has no value "{wanted}" in {self.name}. {advice}{held}')

    def keeps(self, name: str, condition: Condition) -> pl.Series:
        if condition.values is None:
            low = -float("inf") if condition.low is None else condition.low
            high = float("inf") if condition.high is None else condition.high
            return self.numbers(name).is_between(low, high).fill_null(False)
        wanted = [label for value in condition.values for label in self.held(name, value)]
        listed = self.labels(name, keep_na=True).fill_null("").is_in(wanted)
        return ~listed if condition.negated else listed

    def leave_unread(self, rows: pl.Series) -> None:
        """From now on, these rows need not hold numbers."""
        self.tables[:] = [
            replace(table, unread=part) for table, part in zip(self.tables, self.divided(rows), strict=True)
        ]

    def divided(self, column: pl.Series) -> list[pl.Series]:
        """Each table's part of a column."""
        ends = accumulate(table.height for table in self.tables)
        return [column.slice(end - table.height, table.height) for table, end in zip(self.tables, ends, strict=True)]

    def flagged(self, name: str) -> pl.Series:
        """Where a true/false column, if there is one, is true."""
        if not self.find(name):
            return pl.repeat(False, self.height, eager=True)
        return self._flags(name)

    def _read_flags(self, name: str) -> pl.Series:
        return self._stacked(name, Table.flags, pl.Boolean()).fill_null(False)

    def _numbers(self, name: str) -> pl.Series:
        numbers = self._stacked(name, Table.as_printed, pl.Float64())
        # A file that holds only 1.100 notes its guess at a decimal mark. A bare 950 in another must count against it.
        guessing = [
            table for table in self.tables if table.notes and table.find(name) and table.series(name).dtype == pl.String
        ]
        if guessing and len(self.tables) > 1:
            hundreds = self.labels(name).filter(self.labels(name).str.contains(r"^[-+−]?\d{3}$")).head(1)
            for table in guessing:
                table.respell(pl.concat([table.series(name), hundreds]))
        return numbers

    def _labels(self, name: str, keep_na: bool = False) -> pl.Series:
        labels = self._stacked(name, partial(Table.labels, keep_na=keep_na), pl.String())
        return _one_spelling(labels, self.divided(labels))

    def _distinct(self, name: str) -> list[str]:
        return self.labels(name, keep_na=True).drop_nulls().unique().sort().to_list()

    def _stacked(self, name: str, read: Callable[[Table, str], pl.Series], dtype: pl.DataType) -> pl.Series:
        column = self.column(name)
        parts = [
            read(table, column) if table.find(column) else pl.Series([], dtype=dtype).clear(table.height)
            for table in self.tables
        ]
        return pl.concat(parts, rechunk=True).alias(series_name(name))


def _one_spelling(labels: pl.Series, parts: list[pl.Series]) -> pl.Series:
    """Where two programs saved one id as 1 and 1.0, 007 and 7, True and true, or two forms of é, the shortest."""
    label = pl.col("label")
    plain = label.str.normalize("NFC").str.replace_all("\u00a0", " ")
    plain = plain.str.replace(r"^(-?\d+)[.,]00?$", "$1").str.replace("^(True|TRUE)$", "true")
    plain = plain.str.replace("^(False|FALSE)$", "false")
    unpadded = plain.str.replace(r"^0+(\d+)$", "$1")
    held = labels.unique().drop_nulls().to_frame("label")
    if held.select(unpadded.n_unique()).item() == held.height:
        return labels
    # A file that holds both 01 and 1 means two things by them.
    apart = any(part.unique().to_frame("label").select(plain.n_unique() > unpadded.n_unique()).item() for part in parts)
    held = held.sort(label.str.len_bytes(), label).with_columns(same=label.first().over(plain if apart else unpadded))
    return labels.replace(held["label"], held["same"])
