"""Instances, models, repeats and folds that sum up the others."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from upliftstudy.errors import listing
from upliftstudy.metrics.sample import Floats
from upliftstudy.spec.where import Filters
from upliftstudy.tables.table import matching_labels
from upliftstudy.tables.totals.by_name import named_as_totals
from upliftstudy.tables.totals.by_value import summary_kind

CELLS_COMPARED = 40
"""Of a label's rows, those that are compared with the others'. More would add time, and no certainty."""
MOST_BY_VALUE = 4


@dataclass(frozen=True)
class Total:
    role: str
    column: str
    """What a filter names, to drop it."""
    label: str
    kind: str | None = None
    """What it is of the others, if its values gave it away."""

    def is_listed(self, filters: Filters, resolve: Callable[[str], object]) -> bool:
        """Whoever lists it among the labels to keep has seen it."""
        return any(
            matching_labels(value, [self.label])
            for column, condition in filters
            if not condition.negated and resolve(column) == resolve(self.column)
            for value in condition.values or ()
        )


def refusal(totals: Sequence[Total], table: str) -> str:
    first = totals[0]
    labels = [total.label for total in totals if total.column == first.column]
    seen = f"holds the {first.kind} of the other {first.role}s" if first.kind else "is named like a summary"
    where = f"{{{_in_yaml(first.column)}: {{not: [{', '.join(map(_in_yaml, labels))}]}}}}"
    return (
        f"{listing(labels)} in {table} would count among the {first.role}s, but "
        f"{listing(labels[:1]) if len(labels) > 1 else 'it'} {seen}. Under data, add where: {where}. "
        f'If it is a real {first.role}, list the {first.role}s to keep under "where" instead.'
    )


def _in_yaml(text: str) -> str:
    plain = re.fullmatch(r"[^\W\d][\w.]*", text) and text.lower() not in ("true", "false", "null")
    return text if plain else json.dumps(text, ensure_ascii=False)


def by_name(role: str, column: str, labels: pl.Series) -> list[Total]:
    distinct = labels.unique(maintain_order=True).drop_nulls().cast(pl.String).to_list()
    return [Total(role, column, label) for label in named_as_totals(distinct, of_models=role == "model")]


def by_value(role: str, keys: pl.DataFrame, metrics: Sequence[Floats], named: pl.Series) -> Iterator[Total]:
    """The first and last labels of a role that hold a summary of the others. `named` marks the rows known to."""
    keys = keys.with_row_index("row").filter(~named)
    labels = keys[role].unique(maintain_order=True)
    # One model may well lie halfway between two others, as a random policy does between treating all and none.
    fewest = 3 if role == "model" else 2
    if len(labels) <= fewest:
        return
    grids = _grids(keys, role, labels, metrics)
    # Several summaries may stand together, as a mean above a mean rank. Then the others end before them all.
    last = len(labels) - 1
    for depth in range(min(MOST_BY_VALUE, len(labels) - fewest)):
        for place, others in ((last - depth, np.s_[: last - depth]), (0, np.s_[1:]))[: 1 if depth else 2]:
            if kind := summary_kind([(grid[others], grid[place]) for grid in grids], inner=depth > 0):
                yield Total(role, role, labels[place], kind)
                yield from (Total(role, role, label) for label in labels[place + 1 :] if place)
                return


def _grids(keys: pl.DataFrame, role: str, labels: pl.Series, metrics: Sequence[Floats]) -> list[Floats]:
    """For each metric, a row for each label and a column for each combination of the other keys."""
    others = [name for name in keys.columns if name not in ("row", role)]
    # Hashes stand in for whole keys where they can, since those take several times the memory.
    if keys.drop("row").hash_rows().n_unique() < keys.height:
        # Settings that a filter will tell apart usually stand in one order.
        keys, others = keys.with_columns(copy=pl.int_range(pl.len()).over(role, *others)), [*others, "copy"]
    cells = keys.filter(pl.col(role).is_in([labels[-1], labels[0]])).select(others).reverse()
    cells = cells.unique(maintain_order=True).head(CELLS_COMPARED).with_row_index("cell")
    keys = keys.filter(keys.select(others).hash_rows().is_in(cells.select(others).hash_rows().implode()))
    placed = keys.join(cells, on=others, nulls_equal=True).join(labels.to_frame().with_row_index("place"), on=role)
    grids = np.full((len(metrics), len(labels), cells.height), np.nan)
    place, cell, row = (placed[name].to_numpy() for name in ("place", "cell", "row"))
    for grid, values in zip(grids, metrics, strict=True):
        grid[place, cell] = values[row]
    return list(grids)
