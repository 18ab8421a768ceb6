"""A result table: rows keyed by instance, model, repeat and fold, with a column per metric."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from upliftstudy.errors import InputError, counted, listing, suggestion
from upliftstudy.metrics.catalog import Direction
from upliftstudy.tables import layouts
from upliftstudy.tables.locating import locate
from upliftstudy.tables.reading import open_table
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.table import Table, find_name
from upliftstudy.tables.writing import TABLE_VERSION, VERSION_COLUMN

KEY = ("instance", "model", "repeat", "fold")
ROLES = (*KEY, "stage", "status")
STAGES = ("select", "evaluate")


class ResultTable(Stack):
    """Here a role's name, such as `instance`, reads the columns that have that role."""

    def __init__(self, tables: Sequence[Table], mapped: Mapping[str, Sequence[str]] | None = None) -> None:
        super().__init__([layouts.with_our_names(one) if layouts.is_upliftbench(one) else one for one in tables])
        self.directions: dict[str, Direction] = layouts.DIRECTIONS if any(map(layouts.is_upliftbench, tables)) else {}
        self.roles = {role: [found] for role in ROLES if (found := self.find(role))}
        self.roles |= {role: [self.column(name) for name in names] for role, names in (mapped or {}).items()}
        for role in ("instance", "model"):
            if role not in self.roles:
                raise InputError(
                    f'{self.name} has no "{role}" column. Say which plays that role, as in '
                    f'"columns: {{{role}: NAME}}" under data, or for a leaderboard --column {role}=NAME. '
                    f"Its columns are {listing(self.columns, 20)}."
                )
        if self.find(VERSION_COLUMN) and (self.numbers(VERSION_COLUMN) > TABLE_VERSION).any():
            raise InputError(f"{self.name} has a table version after {TABLE_VERSION}, and needs a newer upliftstudy.")
        self.keys = self._keys()

    @classmethod
    def open(
        cls, patterns: Sequence[str], folder: Path, mapped: Mapping[str, Sequence[str]] | None = None
    ) -> "ResultTable":
        return cls([open_table(folder / name, name) for name in locate(patterns, folder)], mapped)

    @property
    def long(self) -> bool:
        return "metric" in self.roles

    @cached_property
    def scored_here(self) -> bool:
        """Whether our definitions of the metrics are known to apply."""
        return all(table.find(VERSION_COLUMN) for table in self.tables)

    def metric(self, name: str) -> str:
        """A metric's name as the table spells it."""
        if not self.long:
            self.numbers(self.column(name))
            return self.column(name)
        found = find_name(name, self.distinct("metric"), self.name)
        if found is None:
            raise InputError(f'no metric "{name}" in {self.name}. {suggestion(name, self.distinct("metric"))}')
        return found

    def flagged(self, name: str) -> pl.Series:
        """Where a true/false column, if there is one, is true."""
        if not self.find(name):
            return pl.repeat(False, self.height, eager=True)
        true = [label for label in self.distinct(name) if label.casefold() in ("true", "1", "1.0")]
        return self.labels(name).is_in(true).fill_null(False)

    def _numbers(self, name: str) -> pl.Series:
        columns = self.roles.get(name, [name])
        if len(columns) > 1:
            raise InputError(f'"{name}" joins {listing(columns)}, so it is not a number. Name one of those columns.')
        return super()._numbers(columns[0])

    def _labels(self, name: str) -> pl.Series:
        read = super()._labels
        if name not in self.roles:
            return read(name)
        parts = pl.DataFrame([read(column).alias(str(place)) for place, column in enumerate(self.roles[name])])
        if parts.width > 1:
            # A part may be empty, as the setting of a model that has none; all of them may not.
            joined = pl.concat_str(pl.all().fill_null(""), separator="/")
            labels = parts.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(joined)).to_series()
            if labels.n_unique() < parts.n_unique():
                raise InputError(f'joining {listing(self.roles[name])} with "/" gives two {name}s the same name.')
            return labels.alias(name)
        labels = parts.to_series().alias(name)
        if name in ("stage", "status"):
            labels = labels.str.to_lowercase().replace("", None).fill_null("evaluate" if name == "stage" else "ok")
        return labels

    def _keys(self) -> pl.DataFrame:
        defaults = {"repeat": "", "fold": "", "stage": "evaluate", "status": "ok"}
        keys = pl.DataFrame([self.labels(role) for role in ROLES if role in self.roles]).with_row_index("row")
        keys = keys.with_columns(
            pl.lit(value).alias(role) for role, value in defaults.items() if role not in self.roles
        )
        for role in ("instance", "model"):
            if missing := keys[role].null_count():
                first = self.origin(keys[role].is_null().arg_true()[0])
                raise InputError(
                    f"the {role} is missing in {counted(missing, 'row')}, first in {first}. "
                    "Fill it in, or remove the row if it is a total or a note."
                )
        if unknown := set(keys["stage"].unique()) - set(STAGES):
            raise InputError(
                f'"stage" must be select or evaluate, but {self.name} has {listing(sorted(unknown))}. '
                "If that column means something else, rename it."
            )
        # As ranks among the sorted labels, keys group quickly and sort the same way whatever the rows' order.
        coded = (pl.col(role).fill_null("") for role in ROLES)
        keys = keys.with_columns(coded)
        return keys.with_columns(pl.col(role).cast(pl.Enum(keys[role].unique().sort())) for role in ROLES)
