"""The three sorts of statistic: exact, estimated from units, and the usual case of one value per instance."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np
import polars as pl

from upliftstudy.claims.scope import Scope
from upliftstudy.claims.units import Units, by_unit
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.inference.location import summarise
from upliftstudy.spec.claim import Expect
from upliftstudy.spec.statistic import AnyKind, Method, Statistic, Summary
from upliftstudy.spec.where import Where

OF_A_MEAN: tuple[Method, ...] = ("studentized", "t", "normal", "percentile", "bca")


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

    where: Where = {}

    def measure(self, scope: Scope, unit: str) -> Units:
        raise NotImplementedError

    def infer(self, units: Units, summary: Summary, settings: Settings) -> Estimate:
        return summarise(units.first, summary, settings)

    def scale(self) -> str:
        """What its values are in. Claims share an axis only if they share this."""
        raise NotImplementedError

    def construction(self) -> str | None:
        """How the interval is made, where the method's own name would mislead."""
        return None

    def details(self, units: Units, summary: Summary, settings: Settings, expect: Expect | None) -> dict[str, Any]:
        return {}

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
    def values(self, scope: Scope) -> pl.DataFrame:
        """The columns `instance` and `value`, from a scope that already has this statistic's filters."""
        raise NotImplementedError

    def filtered_values(self, scope: Scope, name: str = "value") -> pl.DataFrame:
        inner = scope if name == "value" else scope.operand(name)
        return self.values(inner.within(self.where)).rename({"value": name})

    def measure(self, scope: Scope, unit: str) -> Units:
        return Units.of(by_unit(self.filtered_values(scope), scope, unit))

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        if summary == "median":
            return ("exact", "percentile", "bca")
        return ("exact", *OF_A_MEAN) if summary == "share_positive" else (*OF_A_MEAN, "exact")

    def one_sample(self) -> bool:
        return True

    def holdout_weights(self) -> Sequence[tuple[str, float]]:
        """On one holdout, the models whose metric it sums, each with its weight."""
        raise NotImplementedError


Operand: TypeAlias = Annotated[PerInstance, AnyKind()]


def minus(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """Infinity minus infinity must be refused as infinite, not be passed over as missing."""
    return (first - second).fill_nan(float("inf"))


def paired(scope: Scope, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    both = first.join(second, on="instance", maintain_order="left")
    if unpaired := first.height + second.height - 2 * both.height:
        scope.note(f"Pairs {both.height:,} instances; {unpaired:,} more have a value on one side only.")
    return both
