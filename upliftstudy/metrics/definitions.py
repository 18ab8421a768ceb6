"""What a metric is made of. The metrics themselves are in `catalog`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from upliftstudy.metrics.adjustment import BETWEEN_ARMS, PLAIN, ROBUST, TRUE, Adjustment
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.evaluation import Evaluation, policy_adjustment
from upliftstudy.metrics.sample import Floats, Sample

Direction: TypeAlias = Literal["higher", "lower"]


@dataclass(frozen=True)
class CurveMetric:
    """Read from running sums. A name that ends in `_P` is given at each budget P, which `compute` receives."""

    name: str
    formula: str
    compute: Callable[[Curve, float], Floats]
    family: Literal["ranking", "policy", "plain", "truth"] = "plain"
    """Ranking metrics come with every adjustment between arms. Policy metrics use the propensity when there is one.
    A truth reads the known effects."""
    chance: Callable[[Curve, float], Floats] = lambda curve, _: np.zeros_like(curve.size)
    """What a score that is unrelated to the effect earns."""
    better: Direction | None = "higher"
    grows: bool = False
    """Whether it is a count of outcomes, and so grows in step with the rows."""
    robust: bool = False
    """Whether it also comes from doubly robust scores."""
    binary_only: bool = False
    studies_only: bool = False

    @property
    def adjustments(self) -> tuple[Adjustment, ...]:
        return (*(BETWEEN_ARMS if self.family == "ranking" else [PLAIN]), *([ROBUST] if self.robust else []))

    def columns(self, percents: Sequence[float]) -> dict[str, float]:
        if not self.name.endswith("_P"):
            return {self.name: 100.0}
        return {f"{self.name[:-1]}{percent:g}": percent for percent in percents}


@dataclass(frozen=True)
class FromMeans:
    """A metric as a function of the means of some terms, which is what gives it an interval."""

    terms: Callable[[Floats, Sample], Sequence[Floats]]
    """From the scores and the people to arrays with one value a row."""
    finish: Callable[[Floats], Floats]
    chance: Callable[[Floats], Floats] | None = None

    def means(self, model: Evaluation) -> Floats:
        return np.array([model.sample.mean(term) for term in self.terms(model.score, model.sample)])

    def __call__(self, model: Evaluation) -> float:
        return float(self.finish(self.means(model)))


@dataclass(frozen=True)
class ScoreMetric:
    """Needs the scores' values, not only their order."""

    name: str
    formula: str
    compute: Callable[[Evaluation], float]
    needs: tuple[str, ...] = ()
    """The roles that must be filled."""
    binary_only: bool = False
    better: Direction | None = "lower"
    resampled: FromMeans | None = None
    studies_only: bool = False

    def applies(self, sample: Sample) -> bool:
        return sample.columns.keys() >= set(self.needs) and (sample.binary or not self.binary_only)


@dataclass(frozen=True)
class Column:
    """A metric as a table holds it: at a budget, with an adjustment. Its name is printed from those."""

    metric: CurveMetric | ScoreMetric
    percent: float = 100.0
    adjustment: Adjustment = PLAIN
    calibrated: bool = False

    @property
    def name(self) -> str:
        stem = self.metric.name
        stem = f"{stem[:-1]}{self.percent:g}" if stem.endswith("_P") else stem
        return stem + self.adjustment.suffix + ("_calibrated" if self.calibrated else "")

    @property
    def definition(self) -> str:
        threshold = "with the threshold chosen on selection rows instead of 0" if self.calibrated else ""
        formula = self.metric.formula.replace("P%", f"{self.percent:g}%")
        return ", ".join(filter(None, (formula, self.adjustment.words, threshold)))

    def source(self, sample: Sample) -> Adjustment:
        """The curve that it is read from."""
        if isinstance(self.metric, ScoreMetric) or self.adjustment != PLAIN:
            return self.adjustment
        return {"policy": policy_adjustment(sample), "truth": TRUE}.get(self.metric.family, PLAIN)

    def on_curve(self, curve: Curve) -> Floats:
        assert isinstance(self.metric, CurveMetric)
        return np.where(curve.has_both_arms, self.metric.compute(curve, self.percent), np.nan)

    def value(self, model: Evaluation) -> float:
        """NaN where it is undefined, as when a fold lacks an arm among its randomized rows."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if isinstance(self.metric, ScoreMetric):
                return self.metric.compute(model)
            curve = model.curve(self.source(model.sample))
            return float(self.on_curve(curve)) if curve.has_both_arms else np.nan
