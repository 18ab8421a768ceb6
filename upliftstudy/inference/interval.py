"""What every interval method is given, and what it returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from upliftstudy.inference.arrays import Floats

MIN_UNITS = 3
NO_VARIATION = 1e-12
_LARGEST_LOGARITHM = 700


@dataclass(frozen=True)
class Settings:
    method: str
    confidence: float = 0.95
    replicates: int = 10_000
    seed: int = 0
    range: tuple[float, float] | None = None
    """The least and the greatest value that a unit can have."""
    test_share: float = 0.0
    """Where the units are splits of one sample, the share of it that each judges."""
    against_truth: bool = False
    """Whether a metric is measured against the true effect, so that its luck is that of the rows a model fits."""

    @property
    def split_rho(self) -> float:
        """The correlation between splits that gives their mean a variance of sd²·(1/n + r): rho = r / (1 + r)."""
        share = self.test_share
        if self.method != "refit_t" or not share:
            return share  # Nadeau and Bengio's r is q / (1 − q).
        r = max(2 * share / (1 - share), (1 - share) / share if self.against_truth else 0)
        return r / (1 + r)

    @property
    def tail(self) -> float:
        return (1 - self.confidence) / 2

    def quantile(self, degrees: float) -> float:
        """The two-sided critical value: normal for that method, and otherwise Student's."""
        if self.method == "normal":
            return NormalDist().inv_cdf(1 - self.tail)
        from scipy.special import stdtrit

        return float(stdtrit(degrees, 1 - self.tail))


@dataclass(frozen=True)
class Estimate:
    value: float | None
    bounds: tuple[float, float] | None = None
    reason: str = ""
    """Why there are no bounds."""

    @classmethod
    def between(cls, value: float, low: float, high: float) -> "Estimate":
        if not np.isfinite([low, high]).all():
            return cls(value, reason="the resampled values are too often undefined")
        return cls(value, (float(low), float(high)))

    def mapped(self, rising: Callable[[float], float]) -> "Estimate":
        """The same estimate on another scale."""
        bounds = self.bounds and (rising(self.bounds[0]), rising(self.bounds[1]))
        return Estimate(None if self.value is None else rising(self.value), bounds, self.reason)

    def holding(self, *others: "Estimate") -> "Estimate":
        """The same estimate, within the outer bounds of all. If one has none, there are none."""
        bounds: list[float] = []
        for one in (self, *others):
            if one.bounds is None:
                return Estimate(self.value, reason=one.reason)
            bounds += one.bounds
        return Estimate(self.value, (min(bounds), max(bounds)))

    def clipped(self, ends: tuple[float, float] | None) -> "Estimate":
        """Without what is impossible, which costs no coverage."""
        return self.mapped(lambda bound: min(max(bound, ends[0]), ends[1])) if ends else self


def factor(logarithm: float) -> float:
    return math.exp(min(logarithm, _LARGEST_LOGARITHM))


def is_constant(values: Floats) -> bool:
    return bool(np.ptp(values) < NO_VARIATION)


def obstacle(values: Floats, needs_variation: bool = True) -> str:
    """Why these units can give no interval, or nothing."""
    if len(values) < MIN_UNITS:
        return f"an interval needs at least {MIN_UNITS} units, and this has {len(values)}"
    if needs_variation and is_constant(values):
        return "every unit has the same value, which shows nothing of the sampling error"
    return ""
