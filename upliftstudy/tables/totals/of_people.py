"""A total among rows that should each be a person."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.metrics.sample import Flags
from upliftstudy.tables.table import Table, parse_numbers
from upliftstudy.tables.totals.by_name import named_as_totals
from upliftstudy.tables.totals.by_value import summary_kind

CELLS_SEARCHED = 2_000_000
MOST_COLUMNS = 50
ROWS_AT_THE_END = 5


def refuse_total_rows(table: Table, columns: Iterable[str] = (), within: Flags | None = None) -> None:
    """Refuse a row that sums up the others, if it is `within` those that are used.

    It looks at as many of the given columns, and of the table's first, as its size allows.
    """
    first = table.columns[: min(max(1, CELLS_SEARCHED // table.height), MOST_COLUMNS)]
    # Among millions of rows, a match in one or two columns is no chance, and each costs a pass over the file.
    given = list(filter(None, map(table.find, columns)))[: max(2, 10 * CELLS_SEARCHED // table.height)]
    read = []
    for column in dict.fromkeys([*first, *given]):
        with suppress(InputError):  # A nested column holds no total.
            read.append(table.series(column))
    for row, seen, label in (*_by_name(read), *_by_value(read, table.height)):
        if within is None or within[row]:
            remedy = f', or in a spec add "where: {label}" under data' if label else ""
            raise InputError(f"data row {row + 1:,} of {table.name} is no person: {seen}. Remove that row{remedy}.")


def _by_name(columns: Iterable[pl.Series]) -> Iterator[tuple[int, str, str]]:
    """A segment may well be called All, so a name counts only where it is rare: at an end, or among ids."""
    for column in (column.cast(pl.String) for column in columns if column.dtype in (pl.String, pl.Categorical)):
        ends = pl.concat([column.head(1), column.tail(ROWS_AT_THE_END)]).drop_nulls().unique(maintain_order=True)
        sample = column.head(1_000)
        subtotals = column.filter(column.str.contains("(?i)total")) if 2 * sample.n_unique() > len(sample) else ends[:0]
        # The blank stands for the rows between, so that the others are the first and last labels.
        for label in named_as_totals([*ends[:1], "", *subtotals.unique(maintain_order=True).head(100), "", *ends[1:]]):
            rows = (column == label).arg_true()
            if label in subtotals or rows[0] >= len(column) - ROWS_AT_THE_END or len(rows) == 1:
                for row in rows:
                    yield row, f'its "{column.name}" is "{label}"', f"{{{column.name}: {{not: [{label}]}}}}"


def _by_value(columns: Iterable[pl.Series], height: int) -> Iterator[tuple[int, str, str]]:
    numeric = [column for column in columns if parse_numbers(column.gather([0, -1]))[0].count()]
    # A summary is unlike the other rows, so there is none if each end's values recur. That spares a pass over them all.
    if all(one.gather([0, -1]).is_in(one[1:-1].head(1_000).implode()).all() for one in numeric):
        return
    numbers = [parse_numbers(one)[0].to_numpy()[:, None] for one in numeric]
    for row, others in ((height - 1, np.s_[:-1]), (0, np.s_[1:])):
        if kind := summary_kind([(values[others], values[row]) for values in numbers]):
            yield row, f"it holds the {kind} of the other rows", ""
