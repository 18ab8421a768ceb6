"""`wide`: from a column for each model, instance or repeat to a row for each."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted, listing
from upliftstudy.spec.base import folded
from upliftstudy.spec.data import AllBut, Wide
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import constant, with_columns
from upliftstudy.tables.table import Table, as_labels, widened

MAX_LENGTHENED_ROWS = 50_000_000


@dataclass(frozen=True)
class Layout:
    """Which column holds each metric of each model, instance or repeat."""

    roles: Sequence[str]
    columns: dict[tuple[str, ...], dict[str, str]]
    """By the labels of those roles, and then by metric."""

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(metric for own in self.columns.values() for metric in own))

    @property
    def taken(self) -> list[str]:
        return [column for own in self.columns.values() for column in own.values()]

    def __str__(self) -> str:
        labels = ["/".join(key) for key in self.columns]
        labels = labels if len(labels) <= 30 else [*labels[:3], "...", labels[-1]]
        return f"a row for each {' and '.join(self.roles)} of {', '.join(labels)}, with its {', '.join(self.metrics)}"


def layout_of(stack: Stack, wide: Wide, in_roles: Collection[str] = ()) -> Layout:
    """Columns that are `in_roles`, or that we added, are taken only if they are listed by name."""
    apart = {folded(name) for name in (*in_roles, *(name for table in stack.tables for name in table.added))}
    if wide.levels:
        return _by_levels(stack, wide, apart)
    if isinstance(wide.listed, AllBut):
        apart |= {folded(stack.column(name)) for name in wide.listed.excluded}
        labels = [column for column in stack.columns if folded(column) not in apart]
        if not labels:
            raise InputError(f'"wide" leaves no column of {stack.name}.')
    else:
        labels = wide.listed
    if len(set(names := [stack.column(label) for label in labels])) < len(names):
        raise InputError(f'"wide" lists a column twice, in {listing(names)}.')
    return Layout([wide.role], {(label,): {str(wide.value): name} for label, name in zip(labels, names, strict=True)})


def _by_levels(stack: Stack, wide: Wide, apart: Collection[str]) -> Layout:
    roles, columns = [role for role in wide.levels if role != "metric"], dict[tuple[str, ...], dict[str, str]]()
    for table in stack.tables:
        of_column = table.headings
        if (depth := max(map(len, of_column.values()), default=1)) == 1 and len(wide.levels) == 2:
            of_column = crossed([column for column in table.columns if folded(column) not in apart])
            depth += bool(of_column)
        if depth != len(wide.levels):
            raise InputError(
                f'"levels" names {counted(len(wide.levels), "role")}, but the header of {table.name} has '
                f'{counted(depth, "row")}. Give a role for each, or say how many there are with "header".'
            )
        for column in table.columns:
            headings = of_column.get(column, (column,))
            if folded(column) in apart or len(set(filter(None, headings))) < depth:
                continue
            of_role = dict(zip(wide.levels, headings, strict=True))
            own = columns.setdefault(tuple(of_role[role] for role in roles), {})
            if own.setdefault(of_role.get("metric", str(wide.value)), column) != column:
                raise InputError(f"two columns of {table.name} have the headings {listing(headings)}. Rename one.")
    if not columns:
        raise InputError(f"no column of {stack.name} has a different heading in each row of the header.")
    return Layout(roles, columns)


def crossed(names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Markdown has one row of header, so it holds two, as in "IHDP PEHE". Each part must come again in another name."""
    best: dict[str, tuple[str, ...]] = {}
    for pattern in (r"(.+?)[ /]+(.+)", r"(.*[^ /])[ /]+(\S*\w.*)"):
        parts = {name: found.groups() for name in names if (found := re.fullmatch(pattern, name[:200]))}
        counts = Counter(part for pair in parts.values() for part in enumerate(pair))
        kept = {name: pair for name, pair in parts.items() if all(counts[part] > 1 for part in enumerate(pair))}
        best = max(best, kept, key=len)
    return best


def lengthened(stack: Stack, layout: Layout) -> Stack:
    if (rows := stack.height * len(layout.columns)) > MAX_LENGTHENED_ROWS:
        raise InputError(f'"wide" would make {rows:,} rows; the limit is {MAX_LENGTHENED_ROWS:,}. List fewer columns.')
    taken = set(layout.taken)
    for made in (*layout.roles, *layout.metrics):
        if (found := stack.find(made)) and found not in taken:
            raise InputError(f'"wide" makes a column "{made}", but {stack.name} already has one. Rename one of them.')
    return Stack([_lengthened(table, layout) for table in stack.tables])


def _lengthened(table: Table, layout: Layout) -> Table:
    copies, present = len(layout.columns), set(table.columns)
    found = {name: name if name in present else table.find(name) for name in layout.taken}
    rows, places = np.divmod(np.arange(table.height * copies, dtype=np.uint32), copies)

    def values(metric: str) -> pl.Series:
        columns: Sequence[str | None] = [found.get(own.get(metric, "")) for own in layout.columns.values()]
        parts = [table.series(column) if column else constant(None, table.height) for column in columns]
        numeric = all(part.dtype.is_numeric() for part in parts)
        joined = pl.concat([widened(part) if numeric else as_labels(part) for part in parts])
        return joined.gather(places * table.height + rows)

    gone = set(found.values())
    repeated = replace(
        table,
        columns=[column for column in table.columns if column not in gone],
        height=len(rows),
        fetch=lambda column: table.fetch(column).gather(rows),
        copies=copies,
        excerpt=None,
    )
    labels = zip(layout.roles, zip(*layout.columns, strict=True), strict=True)
    made = {role: partial(pl.Series(own).gather, places) for role, own in labels}
    return with_columns(repeated, made | {metric: partial(values, metric) for metric in layout.metrics})
