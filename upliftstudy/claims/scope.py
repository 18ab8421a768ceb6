"""What a statistic sees: the rows that its filters keep, and a log of all that it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from upliftstudy.claims.reader import Reader, Selection, centred_rank, rounded_mean
from upliftstudy.errors import InputError, counted, listing
from upliftstudy.metrics.definitions import Direction
from upliftstudy.spec.metrics import DeclaredMetrics, against_truth, direction_of
from upliftstudy.spec.where import Condition, Filters, Where, conditions

DEPENDENT_NOTE = (
    "These instances share people and outcomes, so they are not independent and the interval is too narrow. "
    "A design_effect claim shows how much that matters."
)
ASSUMED_RHO_NOTE = (
    "These instances share people and outcomes. Their rho is the claim's own: a result table cannot estimate it."
)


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
    allows_for_dependence: bool = False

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
            self.note(f"Left out {counted(sum(selection.failed.values()), 'row')} whose status is not ok: {kinds}.")
        if selection.yardsticks:
            self.caution(f"The yardsticks {listing(selection.yardsticks)} are not among the candidates.")
        if selection.dependent:
            self.caution(ASSUMED_RHO_NOTE if self.allows_for_dependence else DEPENDENT_NOTE)
        for role, names in selection.lookalikes.items():
            if names:
                self.caution(f"{listing(names)} differ only in how they are typed, but are separate {role}s.")
        if self.candidates_only:
            self.caution_if_uneven()
        return selection

    def caution_if_uneven(self) -> None:
        if uneven := self.selection.uneven:
            self.caution(
                f"In {counted(uneven, self.reader.noun)}, some models have fewer rows than others. If runs were "
                "dropped for their results, the comparison is biased."
            )

    def sums(self, metric: str, stage: str = "evaluate", by_repeat: bool = False) -> pl.DataFrame:
        sums = self.reader.sums(self.filters, self.candidates_only, self.reader.table.metric(metric), stage, by_repeat)
        if missing := int((sums["rows"] - sums["count"]).sum()):
            self.note(f'Skipped {counted(missing, "missing value")} of "{metric}" in {sums["rows"].sum():,} rows.')
        if infinite := sums["total"].is_infinite().sum():
            self.note(f'"{metric}" is infinite in {counted(int(infinite), "case")}, which rank as extremes.')
        return sums

    def means(self, **metrics: str) -> pl.DataFrame:
        """Each candidate's means in each instance where it has all these metrics, turned so that higher is better."""
        return self.candidates()._side_by_side("value", metrics)

    def ranks(self, **metrics: str) -> pl.DataFrame:
        """The same, as ranks within each instance that are centred on 0."""
        return self.candidates()._side_by_side("rank", metrics)

    def _side_by_side(self, column: str, metrics: dict[str, str]) -> pl.DataFrame:
        selection, keys, frames = self.select(), ["instance", "model"], []
        for name, metric in metrics.items():
            self.sums(metric)  # For its notes.
            found = self.reader.means(self.filters, self.reader.table.metric(metric))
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
            self.note(f"Left out {counted(lacking, 'case')} where a model lacks a metric in {self.reader.one}.")
        return means

    def model_means(self, metric: str, model: str) -> pl.DataFrame:
        own = self.of_models(model)
        own.select()
        return own.sums(metric).select("instance", value=rounded_mean(pl.col("total"), pl.col("count")))

    def counted_values(self, values: pl.DataFrame, why: str) -> pl.DataFrame:
        """The instances that have a value, with a note if some do not."""
        values = values.select("instance", pl.col("value").cast(pl.Float64).fill_nan(None)).drop_nulls()
        if values.height < (total := self.reader.select(self.filters, False).instances):
            self.note(f"Uses {values.height:,} of {counted(total, self.reader.noun)}; the rest {why}.")
        return values


def instance_column(scopes: Sequence[Scope], column: str, purpose: str, numeric: bool = False) -> pl.DataFrame:
    """A column's one value in each instance, over the rows of all these scopes."""
    pairs = pl.concat([one.reader.per_instance(one.filters, one.candidates_only, column, numeric) for one in scopes])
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
