"""One value, or one pair of values, for each resampling unit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from upliftstudy.claims.scope import Scope, instance_column
from upliftstudy.errors import InputError, listing
from upliftstudy.inference.interval import factor
from upliftstudy.inference.two_samples import Side
from upliftstudy.metrics.sample import LARGEST_VALUE, Floats, Indices

LEVELS = ("least of ", "most of ")
"""They open the names of the two columns that hold the metric's level beside a column of values."""


@dataclass(frozen=True)
class Units:
    names: pl.Series
    columns: dict[str, Floats]
    """NaN where a unit has none, as on the other side of a contrast."""
    sizes: Indices | None = None
    """How many instances each holds, if they were measured."""
    levels: dict[str, Floats] = field(default_factory=dict)
    """For some columns, the least and the greatest value of the metric in each unit, among the models compared."""
    ranges: dict[str, tuple[float, float] | None] = field(default_factory=dict)
    """Of the columns of a statistic that has no range itself."""
    in_logs: bool = False
    """Whether the values are the logarithms of factors."""

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Units":
        frame = frame.with_columns(pl.col("unit").cast(pl.String)).sort("unit")
        arrays = {column.name: column.to_numpy() for column in frame.drop("unit", "size")}
        columns = {name: values for name, values in arrays.items() if not name.startswith(LEVELS)}
        levels = {
            name: np.column_stack([arrays[end + name] for end in LEVELS])
            for name in columns
            if LEVELS[0] + name in arrays
        }
        return cls(frame["unit"], columns, frame["size"].to_numpy(), levels)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def first(self) -> Floats:
        return next(iter(self.columns.values()))

    def take(self, rows: Indices) -> Self:
        columns = {name: values[rows] for name, values in self.columns.items()}
        sizes = None if self.sizes is None else self.sizes[rows]
        levels = {name: values[rows] for name, values in self.levels.items()}
        return replace(self, names=self.names.gather(rows), columns=columns, sizes=sizes, levels=levels)

    def present(self, column: str) -> Floats:
        return self.columns[column][~np.isnan(self.columns[column])]

    def side(self, column: str) -> Side:
        levels = self.levels[column][~np.isnan(self.columns[column])] if column in self.levels else None
        return Side(self.present(column), levels, self.ranges.get(column))

    def drawn(self) -> "Units":
        """What a plot shows: one or two values a dot."""
        if not self.in_logs:
            return self
        return Units(self.names, {name: np.array([*map(factor, values)]) for name, values in self.columns.items()})

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({"unit": self.names, **self.columns}).fill_nan(None)


def by_unit(values: pl.DataFrame, scopes: Sequence[Scope], unit: str) -> pl.DataFrame:
    """Values by instance become values by unit, each the mean of its `size` instances."""
    if unit == "instance":
        return with_unit(values, scopes, unit).with_columns(size=1)
    return with_unit(values, scopes, unit).group_by("unit", maintain_order=True).agg(pl.all().mean(), size=pl.len())


def with_unit(values: pl.DataFrame, scopes: Sequence[Scope], unit: str) -> pl.DataFrame:
    """Each instance's values, with its unit in place of its name. `scopes` hold the rows that they came from."""
    extreme = values.filter(pl.any_horizontal(pl.exclude("instance").abs() > LARGEST_VALUE))
    if not extreme.is_empty():
        raise InputError(
            f"the statistic is infinite, or beyond {LARGEST_VALUE:g}, for {listing(extreme['instance'], 3)}. "
            'Leave those rows out with "where", or use a statistic of ranks.'
        )
    if unit == "instance":
        return values.rename({"instance": "unit"})
    values = values.join(instance_column(scopes, unit, "unit").rename({"value": "unit"}), on="instance").sort(
        "instance"
    )
    if values["unit"].has_nulls():
        lacking = listing(values.filter(pl.col("unit").is_null())["instance"], 3)
        raise InputError(f'"{unit}" cannot be the unit: it is missing in instance {lacking}.')
    return values.drop("instance")
