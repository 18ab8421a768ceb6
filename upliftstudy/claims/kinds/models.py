"""Statistics of named models."""

from typing import ClassVar, Literal, Self

import polars as pl
from pydantic import model_validator

from upliftstudy.claims.kinds.base import PerInstance, Weights, logarithms, minus
from upliftstudy.claims.scope import Scope
from upliftstudy.spec.base import Name
from upliftstudy.spec.statistic import Scale


class Mean(PerInstance):
    """One model's mean of a metric in each instance, on the metric's own scale."""

    designs: ClassVar[tuple[str, ...]] = ("instances", "splits", "published", "holdout")
    directed: ClassVar[bool] = False
    metric_fields: ClassVar[tuple[str, ...]] = ("metric",)
    model_name_fields: ClassVar[tuple[str, ...]] = ("model",)

    kind: Literal["mean"] = "mean"
    metric: Name
    model: Name

    def values(self, scope: Scope) -> pl.DataFrame:
        return scope.counted_values(scope.model_means(self.metric, self.model), f'lack a value for "{self.model}"')

    def model_weights(self) -> Weights:
        return [(self.model, 1)]

    def describe(self) -> str:
        return f"the {self.metric} of {self.model}"

    def measured_in(self) -> str:
        return self.metric


class ModelDifference(PerInstance):
    """How much better `model` is than `baseline`: positive when it is better, whichever way the metric runs.

    With `scale: ratio` it is how many times better, so that no difference is 1.
    """

    designs: ClassVar[tuple[str, ...]] = ("instances", "splits", "published", "holdout")
    metric_fields: ClassVar[tuple[str, ...]] = ("metric",)
    model_name_fields: ClassVar[tuple[str, ...]] = ("model", "baseline")

    kind: Literal["model_difference"] = "model_difference"
    metric: Name
    model: Name
    baseline: Name
    scale: Scale = "difference"

    @model_validator(mode="after")
    def _two_models(self) -> Self:
        if self.model == self.baseline:
            raise ValueError('"model" and "baseline" are the same')
        return self

    @property
    def in_logs(self) -> bool:
        return self.scale == "ratio"

    def _means(self, scope: Scope, model: str) -> pl.DataFrame:
        means = scope.operand(model).model_means(self.metric, model)
        return logarithms(means, self.metric, pl.lit(model)) if self.in_logs else means

    def values(self, scope: Scope) -> pl.DataFrame:
        model, baseline = self._means(scope, self.model), self._means(scope, self.baseline)
        lead = minus(pl.col("value"), pl.col("value_right")) * scope.sign(self.metric)
        pairs = model.join(baseline, on="instance").select("instance", value=lead)
        return scope.counted_values(pairs, "lack a value for one of the two models")

    def model_weights(self) -> Weights:
        return [(self.model, 1), (self.baseline, -1)]

    def describe(self) -> str:
        if self.in_logs:
            return f"the factor by which {self.model} is better than {self.baseline} in {self.metric}"
        return f"the advantage of {self.model} over {self.baseline} in {self.metric}"

    def measured_in(self) -> str:
        return f"times better in {self.metric}" if self.in_logs else f"advantage in {self.metric}"
