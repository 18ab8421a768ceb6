"""New people's arms, by the rule that a holdout set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from upliftstudy.holdout.policy.hull import Arms, tied_range
from upliftstudy.holdout.policy.path import Margin
from upliftstudy.inference.arrays import Floats, Indices

ROWS_AT_ONCE = 200_000


class _Choice:
    """Each person's arm of highest score − rate × cost, the cheaper of equals: where their steps above the rate end."""

    def __init__(self, size: int, rate: float) -> None:
        self._rate = rate
        self.arm, self.cost, self._surplus = np.zeros(size, np.int8), np.zeros(size), np.zeros(size)

    def offer(self, arm: int, scores: Floats, costs: Floats) -> None:
        for first in range(0, len(scores), ROWS_AT_ONCE):
            part = slice(first, first + ROWS_AT_ONCE)
            surplus, best = scores[part] - self._rate * costs[part], self._surplus[part]
            better = (surplus > best) | ((surplus == best) & (costs[part] < self.cost[part]))
            np.copyto(best, surplus, where=better)
            np.copyto(self.cost[part], costs[part], where=better)
            self.arm[part][better] = arm


@dataclass(frozen=True)
class Assignment:
    """Each person's arm without the steps at the margin, and what those steps would change."""

    arms: Arms
    total_cost: float
    tied: Indices
    dearer_arms: Arms
    extra_costs: Floats
    fraction: float

    def settled(self, ids: pl.Series, seed: int) -> tuple[Arms, float]:
        """The arms and the mean cost."""
        arms, taken = self.arms.copy(), _shuffled(ids.gather(self.tied), seed)[: round(self.fraction * len(self.tied))]
        arms[self.tied[taken]] = self.dearer_arms[taken]
        return arms, (self.total_cost + float(self.extra_costs[taken].sum())) / len(arms)


def _shuffled(ids: pl.Series, seed: int) -> Indices:
    """The seed orders people by their ids, so the file's order plays no part."""
    return np.asarray(np.random.default_rng([seed, 3]).permutation(ids.arg_sort().to_numpy()))


def by_return(size: int, offers: Iterable[tuple[Floats, Floats]], margin: Margin) -> Assignment:
    """From each treated arm's scores and costs in turn, so that memory holds one arm at a time."""
    low, high = tied_range(margin.cutoff) if margin.cutoff else (0.0, 0.0)
    choices = [_Choice(size, rate) for rate in ([high, low] if margin.fraction else [high])]
    for arm, (scores, costs) in enumerate(offers, 1):
        for choice in choices:
            choice.offer(arm, scores, costs)
    sure, marginal = choices[0], choices[-1]
    tied = np.flatnonzero(sure.arm != marginal.arm)
    extra = marginal.cost[tied] - sure.cost[tied]
    return Assignment(sure.arm, float(sure.cost.sum()), tied, marginal.arm[tied], extra, margin.fraction)


def by_score(scores: Floats, costs: Floats, margin: Margin) -> Assignment:
    sure = scores > margin.highest
    tied = np.flatnonzero((scores >= margin.cutoff) & ~sure)
    arms, treated = sure.astype(np.int8), np.ones(len(tied), np.int8)
    return Assignment(arms, float(costs[sure].sum()), tied, treated, costs[tied], margin.fraction)


def at_random(ids: pl.Series, shares: Sequence[float], seed: int) -> Arms:
    """Each treated arm goes to its share of the people, to the nearest person."""
    counts = np.diff(np.round(np.cumsum(shares).clip(max=1) * len(ids)), prepend=0).astype(np.intp)
    arms = np.zeros(len(ids), np.int8)
    if counts.any():
        arms[_shuffled(ids, seed)[: counts.sum()]] = np.repeat(np.arange(1, len(shares) + 1, dtype=np.int8), counts)
    return arms
