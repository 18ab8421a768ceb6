"""The three sorts of statistic: exact, estimated from units, and the usual case of one value per instance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np
import polars as pl

from upliftstudy.claims.reader import rounded_mean
from upliftstudy.claims.scope import Log, Scope
from upliftstudy.claims.units import LEVELS, Units, by_unit
from upliftstudy.errors import InputError
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.location import figure_of, summarise
from upliftstudy.metrics.sample import LARGEST_VALUE
from upliftstudy.spec.claim import Expect
from upliftstudy.spec.statistic import AnyKind, Method, Range, Statistic, Summary
from upliftstudy.spec.where import Where

OF_A_MEAN: tuple[Method, ...] = ("guarded", "studentized", "t", "normal", "percentile", "bca")
BY_RANGE: tuple[Method, ...] = ("bounded", "padded")

Weights: TypeAlias = Sequence[tuple[str, float]]
"""Models, each with the weight of its metric in a sum."""


class Exact(Statistic):
    exact: ClassVar[bool] = True

    def verify(self, seed: int) -> tuple[Estimate, bool, dict[str, Any]]:
        """The figure, whether the claim holds, and details."""
        raise NotImplementedError

    def procedure(self) -> str:
        """How it is checked, as a sentence."""
        raise NotImplementedError


class Estimated(Statistic):
    """Measuring the units is apart from inference on them, so that stress tests and power can repeat the second."""

    monotone: ClassVar[bool] = True
    """Whether it is least and greatest where a model's values are all very low or all very high."""

    where: Where = {}

    def measure(self, scope: Scope, unit: str) -> Units:
        raise NotImplementedError

    def reads(self, scope: Scope) -> list[Scope]:
        """The rows behind it: those of its operands, or else of the models that it names, or else of the candidates."""
        scope = scope.within(self.where)
        operands = [one for _, value in self if isinstance(value, Estimated) for one in value.reads(scope)]
        return (
            operands
            or [scope.of_models(getattr(self, field)) for field in self.model_name_fields]
            or [scope.candidates()]
        )

    def model_weights(self) -> Weights:
        """Where each model has one figure, as on a holdout, the sum of them that it is."""
        raise NotImplementedError

    def from_sums(
        self, models: Sequence[str], infer: Callable[[Weights, Settings], Estimate], settings: Settings
    ) -> tuple[Estimate, dict[str, Any]]:
        """Its estimate and details, given a way to estimate any weighted sum of these models' figures."""
        return infer(self.model_weights(), settings), {}

    def infer(self, units: Units, summary: Summary, settings: Settings) -> Estimate:
        return summarise(units.first, summary, settings, next(iter(units.levels.values()), None))

    def figure(self, units: Units, summary: Summary) -> float | None:
        """The estimate alone."""
        if self.one_sample():
            return figure_of(units.first, summary)
        return self.infer(units, summary, Settings("normal")).value

    def arranged(self, units: Units, summary: Summary) -> Units:
        """With the column that gives the estimate first."""
        return units

    def measured_in(self) -> str:
        """What its values are in. Claims share an axis only if they share this."""
        return self.describe()

    def construction(self) -> str | None:
        """How the interval is made, where the method's own name would mislead."""
        return None

    def details(self, units: Units, summary: Summary, settings: Settings, expect: Expect | None) -> dict[str, Any]:
        return {}

    def remarks(self, details: Mapping[str, Any]) -> list[str]:
        """Those of its details that a reader of the text needs too."""
        return []

    def comparisons(self, units: Units) -> int:
        """How many intervals share the chance of a miss."""
        return 1

    def dependence(self) -> tuple[float, bool] | None:
        """The correlation between units that its interval allows for, and whether by the paper's formula."""
        return None

    def one_sample(self) -> bool:
        """Whether it summarises one value per unit, so that a mean and a spread describe its units."""
        return False

    def future(self, pilot: Units, count: int, random: np.random.Generator) -> Units:
        """A new study of `count` units like the pilot's."""
        return pilot.take(random.integers(len(pilot), size=count))


class PerInstance(Estimated):
    designs: ClassVar[tuple[str, ...]] = ("instances", "splits")

    def values(self, scope: Scope) -> pl.DataFrame:
        """The columns `instance` and `value`, from a scope that already has this statistic's filters."""
        raise NotImplementedError

    def filtered_values(self, scope: Scope, name: str = "value") -> pl.DataFrame:
        inner = scope if name == "value" else scope.operand(name)
        return self.values(inner.of(self, self.where)).rename({"value": name})

    def levels(self, scope: Scope) -> list[pl.DataFrame]:
        """By `instance`, the `value` of each model's metric, where its own values may grow with those."""
        if self.has_range or self.in_logs or not self.metric_fields:
            return []
        metric, mean = getattr(self, self.metric_fields[-1]), rounded_mean(pl.col("total"), pl.col("count"))
        return [read.sums(metric).select("instance", value=mean) for read in self.reads(replace(scope, log=Log()))]

    def with_levels(self, values: pl.DataFrame, scope: Scope, name: str = "value") -> pl.DataFrame:
        if not (levels := self.levels(scope)):
            return values
        usable = pl.concat(levels).filter(pl.col("value").abs() <= LARGEST_VALUE)
        ends = {LEVELS[0] + name: pl.min("value"), LEVELS[1] + name: pl.max("value")}
        return values.join(usable.group_by("instance").agg(**ends), on="instance", how="left", maintain_order="left")

    def range_in(self, scope: Scope) -> Range | None:
        return self.value_range(len({model for read in self.reads(scope) for model in read.selection.models}))

    def measure(self, scope: Scope, unit: str) -> Units:
        return Units.of(by_unit(self.with_levels(self.filtered_values(scope), scope), self.reads(scope), unit))

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        if summary == "typical":
            return ("exact",)
        if summary == "median":
            return ("exact", "percentile", "bca")
        return ("exact", *OF_A_MEAN, *BY_RANGE) if summary == "share_positive" else (*OF_A_MEAN, "exact", *BY_RANGE)

    def one_sample(self) -> bool:
        return True


class ZeroOrOne(PerInstance):
    """A statistic that counts instances, and so has an exact interval where each is a unit."""

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        if (summary, unit) == ("mean", "instance"):
            return ("exact", *OF_A_MEAN, *BY_RANGE)
        return super().methods(summary, unit)

    def value_range(self, models: float) -> Range:
        return 0, 1

    def measured_in(self) -> str:
        return "share of instances"


Operand: TypeAlias = Annotated[PerInstance, AnyKind(PerInstance)]


def minus(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """Infinity minus infinity must be refused as infinite, not be passed over as missing."""
    return (first - second).fill_nan(float("inf"))


def logarithms(means: pl.DataFrame, metric: str, model: pl.Expr) -> pl.DataFrame:
    """Of each `value`, for "scale: ratio"."""
    if (faulty := means.filter(pl.col("value") <= 0).select("instance", "value", model=model)).height:
        instance, value, name = faulty.sort("instance", "model").row(0)
        place = f' in "{str(instance)[:80]}"' if instance else ""
        raise InputError(
            f'"scale: ratio" needs positive values, but the "{metric}" of "{str(name)[:80]}" is {value:g}{place}. '
            'Remove "scale", to compare differences.'
        )
    return means.with_columns(pl.col("value").log())


def paired(scope: Scope, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    both = first.join(second, on="instance", maintain_order="left")
    if unpaired := first.height + second.height - 2 * both.height:
        scope.note(f"Pairs {both.height:,} {scope.reader.noun}s; {unpaired:,} more have a value on one side only.")
    return both
