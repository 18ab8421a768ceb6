"""The groups that `each: {by: COLUMN}` finds in the data, each of which becomes a filter."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from upliftstudy.claims.reader import Reader
from upliftstudy.errors import InputError, counted, listing
from upliftstudy.spec.where import Filters
from upliftstudy.tables.ordering import natural_order
from upliftstudy.tables.stack import Stack


@dataclass(frozen=True)
class Groups:
    labels: list[tuple[str, ...]]
    """For each group, its value in each column."""
    overlap: bool
    """Whether some unit is in several groups, so that their estimates are not independent."""


def groups_of_instances(reader: Reader, filters: Filters, columns: Sequence[str], unit: str) -> Groups:
    """Rows that failed count too, so that a group in which nothing finished is not passed over."""
    table, rows = reader.table, reader.kept(filters)["row"]
    instances = table.labels("instance").gather(rows)
    # Two studies may both fit one instance. They are never averaged, so each has its own.
    cases = pl.DataFrame([instances, *([table.labels("study").gather(rows)] if table.find("study") else [])])
    parts = {name for role in ("model", "repeat", "fold") for name in table.roles.get(role, ())}
    labels = []
    for column in columns:
        name = column if column in table.roles else table.column(column)
        labels.append(table.labels(name).gather(rows))
        if "instance" in table.roles or name in parts or table.roles.get(name, [""])[0] in parts:
            _require_constant(cases, labels[-1], column)
    if unit in ("split", "published"):
        return _groups(labels, columns, instances if "instance" in table.roles else None)
    return _groups(labels, columns, table.labels(unit).gather(rows) if table.find(unit) else instances)


def _require_constant(cases: pl.DataFrame, labels: pl.Series, column: str) -> None:
    pairs = cases.with_columns(labels.alias("value")).drop_nulls("value").unique()
    varying = pairs.filter(pairs.drop("value").is_duplicated()).sort("instance", "value")
    if not varying.is_empty():
        first = varying["instance"][0]
        values = varying.filter(pl.col("instance") == first)["value"].unique(maintain_order=True)
        raise InputError(
            f'"{column}" cannot be "by": it must be constant within an instance, but "{first}" has '
            f"{listing(values, 3)}. To filter on each value all the same, list them under each, as in "
            f'"where.{column}: [{values[0][:80]}, ...]".'
        )


def groups_of_people(table: Stack, filters: Filters, columns: Sequence[str], unit: str) -> Groups:
    kept = pl.repeat(True, table.height, eager=True)
    for rule in filters:
        kept &= table.keeps(*rule)
    if not kept.any():
        raise InputError(f"no row of {table.name} is left. Loosen the filters.")
    clusters = table.labels(unit).filter(kept) if unit != "row" and table.find(unit) else None
    return _groups([table.labels(table.column(name)).filter(kept) for name in columns], columns, clusters)


def _groups(labels: list[pl.Series], columns: Sequence[str], units: pl.Series | None) -> Groups:
    for column, values in zip(columns, labels, strict=True):
        if missing := values.null_count():
            raise InputError(
                f'"{column}" cannot be "by": it is missing in {counted(missing, "row")}, which no group would hold. '
                'Fill it in, or list the values to keep under "where".'
            )
    frame = pl.DataFrame({str(place): values for place, values in enumerate(labels)})
    overlap = units is not None and frame.with_columns(unit=units).n_unique() > units.n_unique()
    return Groups(sorted(frame.unique().rows(), key=lambda group: (natural_order(group), group)), overlap)
