"""How far two metrics agree on the order of the models within an instance."""

from typing import Annotated, ClassVar, Literal

import polars as pl
from pydantic import Field

from upliftstudy.claims.kinds.base import PerInstance, ZeroOrOne
from upliftstudy.claims.scope import Scope
from upliftstudy.errors import InputError
from upliftstudy.spec.base import Name, Whole
from upliftstudy.spec.statistic import Range

MAX_PAIRS = 200_000_000


class _TwoMetrics(PerInstance):
    metric_fields: ClassVar[tuple[str, ...]] = ("metric", "reference")

    metric: Name
    reference: Name

    def ranks(self, scope: Scope) -> pl.DataFrame:
        return scope.ranks(**{field: getattr(self, field) for field in self.metric_fields})


class _Correlated(_TwoMetrics):
    min_models: Annotated[Whole, Field(ge=2, le=1_000_000)] = 4

    def correlated(self, scope: Scope, value: pl.Expr) -> pl.DataFrame:
        values = self.ranks(scope).group_by("instance").agg(value=pl.when(pl.len() >= self.min_models).then(value))
        return scope.counted_values(values, f"have fewer than {self.min_models} models, or a constant column")


def _spearman(column: str) -> pl.Expr:
    ranks, reference = pl.col(column), pl.col("reference")
    return (ranks * reference).sum() / ((ranks**2).sum() * (reference**2).sum()).sqrt()


class Alignment(_Correlated):
    """The Spearman correlation across models between a metric and a reference, both turned so that higher is better."""

    kind: Literal["alignment"] = "alignment"

    def values(self, scope: Scope) -> pl.DataFrame:
        return self.correlated(scope, _spearman("metric"))

    def value_range(self, models: float) -> Range:
        return -1, 1

    def describe(self) -> str:
        return f"the rank correlation across models between {self.metric} and {self.reference}"

    def measured_in(self) -> str:
        return "rank correlation"


class PairedGap(_Correlated):
    """How much better `metric` aligns with `reference` than `baseline` does, on the same models."""

    metric_fields: ClassVar[tuple[str, ...]] = ("metric", "baseline", "reference")

    kind: Literal["paired_gap"] = "paired_gap"
    baseline: Name

    def values(self, scope: Scope) -> pl.DataFrame:
        return self.correlated(scope, _spearman("metric") - _spearman("baseline"))

    def value_range(self, models: float) -> Range:
        return -2, 2

    def describe(self) -> str:
        return f"the lead of {self.metric} over {self.baseline} in rank correlation with {self.reference} across models"

    def measured_in(self) -> str:
        return "difference in rank correlation"


class Concordance(_TwoMetrics):
    """The share of model pairs that a metric and a reference order alike. A tie counts a half."""

    kind: Literal["concordance"] = "concordance"

    def values(self, scope: Scope) -> pl.DataFrame:
        ranks = self.ranks(scope)
        if (ranks.group_by("instance").len()["len"].cast(pl.Float64) ** 2).sum() > 2 * MAX_PAIRS:
            raise InputError(
                f"there are more than {MAX_PAIRS:,} pairs of models. Use kind alignment, which needs none."
            )
        metric, reference = ((pl.col(name) - pl.col(f"{name}_right")).sign() for name in self.metric_fields)
        # Each pair comes twice, and each model once against itself, which adds nothing to the sum.
        pairs = ranks.lazy().drop("model").join(ranks.lazy().drop("model"), on="instance")
        alike = (metric * reference).sum() / (pl.len() - pl.len().sqrt())
        values = pairs.group_by("instance").agg(value=(1 + alike) / 2).collect(engine="streaming")
        return scope.counted_values(values, "have fewer than 2 models")

    def value_range(self, models: float) -> Range:
        return 0, 1

    def describe(self) -> str:
        return f"the share of model pairs that {self.metric} and {self.reference} order alike"

    def measured_in(self) -> str:
        return "share of model pairs"


class WinnerAgreement(ZeroOrOne, _TwoMetrics):
    """1 in an instance if every model that is best on `metric` is best on `reference`, and otherwise 0."""

    kind: Literal["winner_agreement"] = "winner_agreement"

    def values(self, scope: Scope) -> pl.DataFrame:
        wins, deserves = (pl.col(name) == pl.col(name).max() for name in self.metric_fields)
        # Where all models tie on the reference, any pick would agree with it.
        agrees = pl.when(~deserves.all()).then((~wins | deserves).all())
        values = self.ranks(scope).group_by("instance").agg(value=agrees)
        return scope.counted_values(values, f"have fewer than 2 models, or all tie on {self.reference}")

    def describe(self) -> str:
        return f"the agreement of {self.metric} with {self.reference} on the best model"
