"""Statistics of other statistics."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, model_validator

from upliftstudy.claims.kinds.base import OF_A_MEAN, Estimated, Operand, PerInstance, minus, paired
from upliftstudy.claims.scope import Scope
from upliftstudy.claims.units import Units, by_unit
from upliftstudy.errors import InputError, listing
from upliftstudy.inference.dependence import breakdown_rho, stretched
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.location import RANGE_METHODS
from upliftstudy.inference.two_samples import guarded_contrast, guarded_ratio, ratio_interval, welch_interval
from upliftstudy.spec.base import Number
from upliftstudy.spec.claim import Expect
from upliftstudy.spec.statistic import Method, Range, Summary
from upliftstudy.spec.where import conditions, describe


def named(operand: PerInstance) -> str:
    return operand.describe() + (f" (where {describe(conditions(operand.where))})" if operand.where else "")


def _require_one_scale(of: PerInstance, minus: PerInstance) -> None:
    """Two factors are compared by their logarithms, and so give a factor."""
    if of.in_logs != minus.in_logs:
        raise ValueError('"scale: ratio" must be on both sides, or on neither')


def _joined(of: PerInstance, minus: PerInstance, mean: str = "") -> str:
    opening = mean.replace("mean", "geometric mean") if of.in_logs else mean
    return f"{opening}{named(of)} {'divided by' if of.in_logs else 'minus'} {opening}{named(minus)}"


def _difference_scale(of: PerInstance, minus: PerInstance) -> str:
    if of.in_logs:
        return "ratio of two factors"
    if of.measured_in() != minus.measured_in():
        return f"{of.measured_in()} minus {minus.measured_in()}"
    return of.measured_in() if of.measured_in().startswith("difference in ") else f"difference in {of.measured_in()}"


class Difference(PerInstance):
    """One statistic minus another, paired by instance."""

    kind: Literal["difference"] = "difference"
    of: Operand
    minus: Operand

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        _require_one_scale(self.of, self.minus)
        return self

    @property
    def in_logs(self) -> bool:
        return self.of.in_logs

    def values(self, scope: Scope) -> pl.DataFrame:
        both = paired(scope, self.of.filtered_values(scope, "of"), self.minus.filtered_values(scope, "minus"))
        return both.select("instance", value=minus(pl.col("of"), pl.col("minus")))

    def levels(self, scope: Scope) -> list[pl.DataFrame]:
        return [one for side in (self.of, self.minus) for one in side.levels(scope.within(self.where))]

    def value_range(self, models: float) -> Range | None:
        of, less = self.of.value_range(models), self.minus.value_range(models)
        return of and less and (of[0] - less[1], of[1] - less[0])

    def describe(self) -> str:
        return _joined(self.of, self.minus)

    def measured_in(self) -> str:
        return _difference_scale(self.of, self.minus)


class DesignEffect(Estimated):
    """A statistic whose interval is stretched to allow for a correlation `rho` between its units."""

    kind: Literal["design_effect"] = "design_effect"
    of: Operand
    rho: Annotated[Number, Field(ge=0, lt=1)]
    formula: Literal["corrected", "paper"] = "corrected"

    @property
    def in_logs(self) -> bool:
        return self.of.in_logs

    def measure(self, scope: Scope, unit: str) -> Units:
        units = self.of.measure(scope.within(self.where), unit)
        if self.formula == "paper":
            scope.caution(
                "The paper's formula ignores that correlation also shrinks the sample variance; it undercovers."
            )
        return units

    def infer(self, units: Units, summary: Summary, settings: Settings) -> Estimate:
        estimate = stretched(self.of.infer(units, summary, settings), self.rho, len(units), self.formula == "paper")
        return estimate.clipped(settings.range if settings.method in RANGE_METHODS else None)

    def value_range(self, models: float) -> Range | None:
        return self.of.value_range(models)

    def details(self, units: Units, summary: Summary, settings: Settings, expect: Expect | None) -> dict[str, Any]:
        plain = self.of.infer(units, summary, settings)
        rho = breakdown_rho(plain, expect.above, expect.below, len(units), self.formula == "paper") if expect else None
        return {"rho": self.rho, "breakdown_rho": rho, "independent_interval": plain.bounds and list(plain.bounds)}

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        return self.of.methods(summary, unit)

    def dependence(self) -> tuple[float, bool]:
        return self.rho, self.formula == "paper"

    def one_sample(self) -> bool:
        return True

    def describe(self) -> str:
        return named(self.of)

    def measured_in(self) -> str:
        return self.of.measured_in()


class Ratio(Estimated):
    """The mean of one statistic over the mean of another, with the units resampled jointly."""

    kind: Literal["ratio"] = "ratio"
    of: Operand
    over: Operand

    @model_validator(mode="after")
    def _no_factors(self) -> Self:
        if self.of.in_logs or self.over.in_logs:
            raise ValueError('"scale: ratio" cannot stand within a ratio. To divide two factors, use kind "difference"')
        return self

    def measure(self, scope: Scope, unit: str) -> Units:
        own = scope.within(self.where)
        both = paired(own, self.of.filtered_values(own, "of"), self.over.filtered_values(own, "over"))
        both = self.over.with_levels(self.of.with_levels(both, own, "of"), own, "over")
        ranges = {"of": self.of.range_in(own), "over": self.over.range_in(own)}
        return replace(Units.of(by_unit(both, self.reads(scope), unit)), ranges=ranges)

    def infer(self, units: Units, summary: Summary, settings: Settings) -> Estimate:
        if settings.method == "guarded":
            return guarded_ratio(units.side("of"), units.side("over"), settings)
        return ratio_interval(units.columns["of"], units.columns["over"], settings)

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        return OF_A_MEAN if summary == "mean" else ()

    def construction(self) -> str:
        return "with the two means resampled jointly"

    def describe(self) -> str:
        return f"the mean of {named(self.of)}, as a share of the mean of {named(self.over)}"

    def measured_in(self) -> str:
        return f"{self.of.measured_in()} over {self.over.measured_in()}"


class Contrast(Estimated):
    """The difference between the means of two statistics over separate units."""

    kind: Literal["contrast"] = "contrast"
    of: Operand
    minus: Operand

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        _require_one_scale(self.of, self.minus)
        return self

    @property
    def in_logs(self) -> bool:
        return self.of.in_logs

    def measure(self, scope: Scope, unit: str) -> Units:
        sides, scope = [], scope.within(self.where)
        for name, operand in (("of", self.of), ("minus", self.minus)):
            values = operand.with_levels(operand.filtered_values(scope, name), scope, name)
            sides.append(by_unit(values, operand.reads(scope), unit))
        if not (shared := sides[0].join(sides[1], on="unit").sort("unit")).is_empty():
            raise InputError(
                f"a contrast needs separate units, but both sides have {listing(shared['unit'], 3)}. "
                'For the same units on both sides, use kind "difference".'
            )
        ranges = {"of": self.of.range_in(scope), "minus": self.minus.range_in(scope)}
        return replace(Units.of(pl.concat(sides, how="diagonal")), ranges=ranges)

    def infer(self, units: Units, summary: Summary, settings: Settings) -> Estimate:
        if settings.method == "guarded":
            return guarded_contrast(units.side("of"), units.side("minus"), settings)
        return welch_interval(units.present("of"), units.present("minus"), settings)

    def details(self, units: Units, summary: Summary, settings: Settings, expect: Expect | None) -> dict[str, Any]:
        return {f"n_{side}": len(units.present(side)) for side in units.columns}

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        return ("guarded", "t") if summary == "mean" else ()

    def future(self, pilot: Units, count: int, random: np.random.Generator) -> Units:
        first = ~np.isnan(pilot.first)
        size = round(count * first.mean())
        drawn = random.choice(np.flatnonzero(first), size), random.choice(np.flatnonzero(~first), count - size)
        return pilot.take(np.concatenate(drawn))

    def construction(self) -> str:
        return "for two separate samples, with Welch's degrees of freedom"

    def describe(self) -> str:
        return _joined(self.of, self.minus, "the mean of ")

    def measured_in(self) -> str:
        return _difference_scale(self.of, self.minus)
