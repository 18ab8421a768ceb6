"""Intervals for policies and their paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from upliftstudy.holdout.policy.policies import Policy
from upliftstudy.holdout.policy.trial import Trial
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate

ROUNDING_ERROR = 1e-9
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Measured:
    value: float
    error: float
    """The standard error; 0 where every resample agrees."""
    deviations: Floats

    def estimate(self, critical: float) -> Estimate:
        if not self.error:
            return Estimate(self.value, reason="every resample gives the same value")
        return Estimate.between(self.value, self.value - critical * self.error, self.value + critical * self.error)

    def above_zero(self, critical: float) -> bool:
        return self.error > 0 and self.value > critical * self.error

    def below_zero(self, critical: float) -> bool:
        return self.error > 0 and self.value < -critical * self.error


def standard_errors(trial: Trial, variance: Floats | float, floor: Floats | float, by_score: bool = True) -> Floats:
    widening = trial.widening if by_score else 1
    # The bootstrap understates a variance by (n − 1)/n, which matters with few clusters.
    return np.asarray(widening * np.sqrt(variance * trial.units / (trial.units - 1) + floor))


class Panel:
    """Some policies, any one or two of which can be measured without reading the rows again."""

    def __init__(self, trial: Trial, policies: Sequence[Policy]) -> None:
        self._trial, self._policies = trial, policies
        self._floors = np.zeros((len(trial.rows_of_arm), len(policies), len(policies)))
        for floor, rows in zip(self._floors, trial.rows_of_arm, strict=True):
            for part in np.array_split(rows, len(rows) * len(policies) // CELLS_AT_ONCE + 1):
                exposures = np.array([policy.exposure[part] for policy in policies], np.float64)
                floor += (exposures * trial.shortfall[part]) @ exposures.T

    def measure(self, place: int, baseline: int | None = None, value: float | None = None) -> Measured:
        """The gain of a policy, or with `value` its profit, over another's or over treating no one."""
        one, floors, worth, price = self._policies[place], self._floors, value or 1.0, 1.0 if value else 0.0
        level, deviations = worth * one.gain - price * one.spend, worth * one.gains - price * one.spends
        short, size, spread = floors[:, place, place], worth * abs(one.gain) + price * one.spend, deviations.std()
        if baseline is not None:
            other = self._policies[baseline]
            level -= worth * other.gain - price * other.spend
            deviations = deviations - (worth * other.gains - price * other.spends)
            short = short + floors[:, baseline, baseline] - 2 * floors[:, place, baseline]
        variance = float(deviations.var(ddof=1))
        if variance**0.5 <= ROUNDING_ERROR * (spread + size):
            return Measured(0.0 if abs(level) <= ROUNDING_ERROR * size else level, 0.0, np.zeros(len(deviations)))
        by_score = any(self._policies[at].by_score for at in (place, baseline) if at is not None)
        error = standard_errors(self._trial, variance, worth**2 * np.maximum(short, 0).sum(), by_score)
        return Measured(level, float(error), deviations)
