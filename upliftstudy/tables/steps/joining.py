"""`join`: a lookup table's columns, such as each data set's family."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from upliftstudy.errors import InputError, listing
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import with_columns
from upliftstudy.tables.table import Table
from upliftstudy.tables.totals.by_name import named_as_totals


def joined(stack: Stack, lookup: Table, on: Sequence[str]) -> Stack:
    """No row is lost or copied. A summary row needs no entry, since it is refused if a claim reads it."""
    own = [Stack([lookup]).column(name) for name in on]
    for name in on:
        stack.column(name)
    added = [column for column in lookup.columns if column not in own]
    if clashing := [column for column in added if stack.find(column)]:
        raise InputError(f'"join" would add {listing(clashing)}, which {stack.name} already has. Rename it in one.')
    # Read as one stack, 1 and 1.0 are the same key.
    both = Stack([*stack.tables, lookup])
    parts = pl.DataFrame({str(place): both.labels(name, keep_na=True) for place, name in enumerate(on)})
    keys = parts.select(pl.concat_str(pl.all().fill_null(""), separator="\0")).to_series()
    wanted, held = keys.head(stack.height), keys.tail(lookup.height)

    def shown(labels: pl.Series) -> list[str]:
        return labels.unique(maintain_order=True).str.replace_all("\0", "/").to_list()

    if held.is_duplicated().any():
        raise InputError(
            f"{listing(shown(held.filter(held.is_duplicated())))} stands twice in {lookup.name}. Keep one."
        )
    rows = wanted.replace_strict(held, range(len(held)), default=None, return_dtype=pl.UInt32)
    totals = set(named_as_totals(shown(wanted)))
    if absent := [key for key in shown(wanted.filter(rows.is_null())) if key not in totals]:
        raise InputError(f"{lookup.name} has no row for {listing(absent)}, under {listing(own)}. Add one for each.")

    def looked_up(column: str, rows: pl.Series) -> pl.Series:
        return lookup.respell(lookup.series(column, keep_na=True)).gather(rows)

    return Stack(
        [
            with_columns(table, {column: partial(looked_up, column, part) for column in added})
            for table, part in zip(stack.tables, stack.divided(rows), strict=True)
        ]
    )
