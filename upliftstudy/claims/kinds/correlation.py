"""A statistic against a property of the instances."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl

from upliftstudy.claims.kinds.base import Estimated, Operand, paired
from upliftstudy.claims.kinds.composites import named
from upliftstudy.claims.scope import Scope, instance_column
from upliftstudy.claims.units import Units, by_unit, with_unit
from upliftstudy.inference.arrays import Floats, Indices
from upliftstudy.inference.correlation import correlation_interval
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.spec.base import Name
from upliftstudy.spec.statistic import Method, Summary


@dataclass(frozen=True)
class Clusters(Units):
    """Units that keep the values of their instances."""

    members: dict[str, Floats] = field(default_factory=dict)
    """The instances of the first unit, then those of the second, and so on."""

    def take(self, rows: Indices) -> Self:
        assert self.sizes is not None
        sizes, ends = self.sizes[rows].astype(np.intp), self.sizes.cumsum(dtype=np.intp)[rows]
        kept = np.arange(sizes.sum()) + (ends - sizes.cumsum()).repeat(sizes)
        return replace(super().take(rows), members={name: values[kept] for name, values in self.members.items()})

    def drawn(self) -> Units:
        assert self.sizes is not None
        return Units(self.names.gather(np.arange(len(self)).repeat(self.sizes)), self.members)

    def frame(self) -> pl.DataFrame:
        return self.drawn().frame()


class Correlation(Estimated):
    """The Spearman correlation between a statistic and a column that is constant within an instance."""

    monotone: ClassVar[bool] = False

    kind: Literal["correlation"] = "correlation"
    of: Operand
    covariate: Name
    across: Literal["units", "instances"] | None = None

    def faults(self, unit: str) -> dict[str, str]:
        if self.across or unit in ("", "instance"):
            return {}
        return {
            "across": f'"across" is required, since each "{unit}" may hold several instances. "across: instances" '
            'correlates them all, and resamples whole units; "across: units" correlates the units\' means. '
            "The two can differ even in sign."
        }

    def measure(self, scope: Scope, unit: str) -> Units:
        rows, scope = self.reads(scope), scope.within(self.where)
        values = self.of.filtered_values(scope).rename({"value": "of"})
        covariate = instance_column(rows, self.covariate, "covariate", numeric=True).rename({"value": "covariate"})
        pairs = paired(scope, values, covariate.drop_nulls())
        units = Units.of(by_unit(pairs, rows, unit))
        members = with_unit(pairs, rows, unit).sort(pl.col("unit").cast(pl.String), "of", "covariate").drop("unit")
        clusters = Clusters(
            units.names, units.columns, units.sizes, members={member.name: member.to_numpy() for member in members}
        )
        if self.across == "instances":
            return clusters
        if len(units) < pairs.height:
            pooled = correlation_interval(pairs["of"].to_numpy(), pairs["covariate"].to_numpy(), Settings("normal"))
            other = "" if pooled.value is None else f' With "across: instances" it is {pooled.value:+.2f}.'
            scope.note(
                f"This correlates the means of {len(units):,} units, not their {pairs.height:,} instances.{other}"
            )
        return units

    def infer(self, units: Units, summary: Summary, settings: Settings) -> Estimate:
        if isinstance(units, Clusters):
            return correlation_interval(units.members["of"], units.members["covariate"], settings, units.sizes)
        return correlation_interval(units.columns["of"], units.columns["covariate"], settings)

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        clustered = self.across == "instances" and unit != "instance"
        return ("t" if clustered else "normal", "percentile", "bca") if summary == "mean" else ()

    def construction(self) -> str:
        return "for a rank correlation" + (", with whole units left out or drawn" if self.across == "instances" else "")

    def describe(self) -> str:
        across = " across instances" if self.across == "instances" else ""
        return f"the rank correlation{across} of {self.covariate} with {named(self.of)}"

    def measured_in(self) -> str:
        return f"rank correlation across {self.across or 'units'}"
