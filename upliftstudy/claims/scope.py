"""What a statistic sees: the rows that its filters keep, and a log of all that it leaves out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from upliftstudy.claims.reader import Reader, Selection, centred_rank, ranked_means, rounded_mean
from upliftstudy.errors import InputError, counted, listing
from upliftstudy.metrics.definitions import Direction
from upliftstudy.spec.metrics import DeclaredMetrics, against_truth, direction_of
from upliftstudy.spec.where import Condition, Filters, Where, conditions

Part: TypeAlias = tuple[int, Filters]
"""One statistic within a claim: its `id`, and the filters in force there."""


def require_direction(metric: str, declared: DeclaredMetrics) -> Direction:
    direction = direction_of(metric, declared)
    if direction is None:
        raise InputError(
            f'"{metric}" is not a built-in metric, so say whether higher or lower is better: '
            f'"metrics: {{{metric}: higher}}" or "metrics: {{{metric}: lower}}".'
        )
    return direction


@dataclass
class Log:
    """What a statistic says of its work. It only writes here, so nothing in the log can change a value."""

    notes: dict[str, None] = field(default_factory=dict)
    """An ordered set."""
    gaps: dict[str, None] = field(default_factory=dict)
    """Notes on values that are lacking, which an account of the lost runs makes needless."""
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    reader: Reader
    directions: DeclaredMetrics
    filters: Filters = frozenset()
    log: Log = field(default_factory=Log)
    operands: tuple[str, ...] = ()
    """The operands that lead to here, which open a note."""
    candidates_only: bool = False
    """Whether the yardsticks are left out."""
    fills: Mapping[Part, pl.DataFrame] = field(default_factory=dict)
    """The sums that stand in for each part's lost runs, while a bound is sought."""
    fill: pl.DataFrame | None = None
    """Those of the part that is being measured."""

    def of(self, statistic: object, where: Where) -> "Scope":
        """What this statistic sees."""
        scope = self.within(where)
        return replace(scope, fill=self.fills.get((id(statistic), scope.filters)))

    def within(self, where: Where) -> "Scope":
        return replace(self, filters=self.filters | conditions(where))

    def of_models(self, *models: str, negated: bool = False) -> "Scope":
        return replace(self, filters=self.filters | {("model", Condition(models, negated))})

    def operand(self, name: str) -> "Scope":
        return replace(self, operands=(*self.operands, name))

    def candidates(self) -> "Scope":
        return replace(self, candidates_only=True)

    @property
    def selection(self) -> Selection:
        return self.reader.select(self.filters, self.candidates_only)

    def note(self, text: str) -> None:
        self.log.notes[": ".join((*self.operands, text))] = None

    def gap(self, text: str) -> None:
        self.log.gaps[": ".join((*self.operands, text))] = None

    def caution(self, text: str) -> None:
        """A note that is about the claim, whichever operand it came from."""
        self.log.notes[text] = None

    def sign(self, metric: str) -> float:
        return 1.0 if require_direction(metric, self.directions) == "higher" else -1.0

    def against_truth(self, metric: str) -> bool:
        return against_truth(metric, self.directions)

    def select(self) -> Selection:
        """The selection, with notes on what it leaves out."""
        selection = self.selection
        if selection.failed:
            kinds = ", ".join(f"{count:,} {status}" for status, count in list(selection.failed.items())[:8])
            self.gap(f"Left out {counted(sum(selection.failed.values()), 'row')} whose status is not ok: {kinds}.")
        if selection.yardsticks:
            self.caution(f"The yardsticks {listing(selection.yardsticks)} are not among the candidates.")
        for role, names in selection.lookalikes.items():
            if names:
                self.caution(f"{listing(names)} differ only in how they are typed, but are separate {role}s.")
        return selection

    def sums(self, metric: str, stage: str = "evaluate", by_repeat: bool = False) -> pl.DataFrame:
        sums = self.reader.sums(self.filters, self.candidates_only, self.reader.table.metric(metric), stage, by_repeat)
        if missing := int((sums["rows"] - sums["count"]).sum()):
            self.gap(f'Skipped {counted(missing, "missing value")} of "{metric}" in {sums["rows"].sum():,} rows.')
        if infinite := np.isinf(sums["total"].to_numpy()).sum():
            self.note(f'"{metric}" is infinite in {counted(int(infinite), "case")}, which rank as extremes.')
        if self.fill is None:
            return sums
        added = self.fill.filter(pl.col("model").is_in(self.selection.models)).with_columns(rows="count")
        return pl.concat([sums, added]).group_by("instance", "model").sum().sort("instance", "model")

    def means(self, **metrics: str) -> pl.DataFrame:
        """Each candidate's means in each instance where it has all these metrics, turned so that higher is better."""
        return self.candidates()._side_by_side("value", metrics)

    def ranks(self, **metrics: str) -> pl.DataFrame:
        """The same, as ranks within each instance that are centred on 0."""
        return self.candidates()._side_by_side("rank", metrics)

    def _side_by_side(self, column: str, metrics: dict[str, str]) -> pl.DataFrame:
        selection, keys, frames = self.select(), ["instance", "model"], []
        for name, metric in metrics.items():
            sums, spelt = self.sums(metric), self.reader.table.metric(metric)
            found = self.reader.means(self.filters, spelt) if self.fill is None else ranked_means(sums)
            frames.append(found.select(*keys, (pl.col(column) * self.sign(metric)).alias(name)))
        means = frames[0]
        if all(frame[keys].equals(means[keys]) for frame in frames[1:]):
            # The usual case: no model lacks a metric, so the ranks that other claims computed still hold.
            means = means.with_columns(frame.to_series(-1) for frame in frames)
        else:
            for frame in frames[1:]:
                means = means.join(frame, on=keys, maintain_order="left")
            means = means.with_columns(centred_rank(pl.col(*metrics))) if column == "rank" else means
        if (lacking := selection.instances * len(selection.models) - means.height) > 0:
            self.gap(f"Left out {counted(lacking, 'case')} where a model lacks a metric in {self.reader.one}.")
        return means

    def model_means(self, metric: str, model: str) -> pl.DataFrame:
        own = self.of_models(model)
        own.select()
        return own.sums(metric).select("instance", value=rounded_mean(pl.col("total"), pl.col("count")))

    def counted_values(self, values: pl.DataFrame, why: str) -> pl.DataFrame:
        """The instances that have a value, with a note if some do not."""
        numbers = values["value"].cast(pl.Float64).to_numpy()
        values = pl.DataFrame({"instance": values["instance"], "value": numbers})
        values = values.filter(~missing) if (missing := np.isnan(numbers)).any() else values
        if values.height < (total := self.reader.select(self.filters, False).instances):
            tell = self.gap if why.startswith("lack") else self.note
            tell(f"Uses {values.height:,} of {counted(total, self.reader.noun)}; the rest {why}.")
        return values


def instance_column(scopes: Sequence[Scope], column: str, purpose: str, numeric: bool = False) -> pl.DataFrame:
    """A column's one value in each instance, over the rows of all these scopes."""
    pairs = pl.concat(
        [scope.reader.per_instance(scope.filters, scope.candidates_only, column, numeric) for scope in scopes]
    )
    for filters in {filters for scope in scopes for _, filters in scope.fills}:
        # An instance in which every run was lost has no row among those that were read.
        rows = scopes[0].reader.kept(filters).join(pairs, on="instance", how="anti")
        pairs = pairs.vstack(rows.select("instance", value=scopes[0].reader.table.labels(column).gather(rows["row"])))
    # A null counts only where an instance has nothing else, as when one of the stacked files lacks the column.
    pairs = pairs.unique().filter(pl.col("value").is_not_null() | (pl.col("value").count().over("instance") == 0))
    varying = pairs.filter(pl.col("instance").is_duplicated()).sort("instance", "value")
    if not varying.is_empty():
        first = varying["instance"][0]
        found = listing(varying.filter(pl.col("instance") == first)["value"], 3)
        raise InputError(
            f'"{column}" cannot be the {purpose}: it must be constant within an instance, but "{first}" has {found}.'
        )
    return pairs
