"""Every pair of several models, compared on the instances that they share."""

from dataclasses import dataclass

import numpy as np

from upliftstudy.inference.arrays import Floats, Indices
from upliftstudy.inference.wilcoxon import signed_rank_tests

ALPHA = 0.05
DIFFERENCES_AT_ONCE = 200_000


@dataclass(frozen=True)
class PairTests:
    """Square matrices, each read as the row's model against the column's."""

    wins: Indices
    ties: Indices
    p_values: Floats
    """After Holm's correction over all pairs."""
    beats: Indices
    """1 where the two are apart and the row's model is the better."""

    @property
    def rank_low(self) -> Indices:
        return np.asarray(1 + self.beats.sum(axis=0))

    @property
    def rank_high(self) -> Indices:
        return np.asarray(len(self.beats) - self.beats.sum(axis=1))


def compare_pairs(values: Floats, extremes: tuple[Floats, Floats] | None = None) -> PairTests:
    """`values` has a row for each model and a column for each instance. Higher is better, and NaN is missing.

    Where runs were lost, `extremes` holds the worst and the best that each value could have been. A model must
    then win at its worst, against its rival at its best.
    """
    count = len(values)
    first, second = np.triu_indices(count, 1)
    if extremes is None:
        chances, sides = _tested(values, values, first, second)
    else:
        ahead, side_ahead = _tested(*extremes, first, second)
        behind, side_behind = _tested(*extremes, second, first)
        sides = 1.0 * (side_ahead > 0) - (side_behind > 0)
        chances = np.select([sides > 0, sides < 0], [ahead, behind], 1)
    p_values, leads = np.ones((count, count)), np.zeros((count, count))
    p_values[first, second] = p_values[second, first] = holm(chances)
    leads[first, second], leads[second, first] = sides, -sides
    wins = np.array([np.sum(row > values, axis=1) for row in values]).reshape(count, count)
    ties = np.array([np.sum(row == values, axis=1) for row in values]).reshape(count, count)
    return PairTests(wins, ties, p_values, ((p_values <= ALPHA) & (leads > 0)).astype(np.intp))


def _tested(own: Floats, rivals: Floats, first: Indices, second: Indices) -> tuple[Floats, Floats]:
    chances, sides = np.empty((2, len(first)))
    step = 1 + DIFFERENCES_AT_ONCE // max(own.shape[1], 1)
    for start in range(0, len(first), step):
        batch = slice(start, start + step)
        left, right = own[first[batch]], rivals[second[batch]]
        # Two infinite values are tied, though their difference is undefined.
        differences = np.subtract(left, right, out=np.zeros_like(left), where=left != right)
        chances[batch], sides[batch] = signed_rank_tests(differences)
    return chances, sides


def holm(p_values: Floats) -> Floats:
    """The i-th smallest of m becomes max over j ≤ i of (m − j + 1)·p(j).

    statsmodels has this too, but imports scipy.stats and pandas, which take longer than a whole leaderboard.
    """
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1)


def instances_needed(models: int) -> int:
    """The fewest with which winning every one, at p = 2/2ⁿ, passes the first step of Holm's correction."""
    return int(np.ceil(np.log2(models * (models - 1) / ALPHA)))


def critical_difference(models: int, instances: int) -> float:
    """Nemenyi's: q·√(k(k + 1)/12n), where the range of k standard normal values is under q with chance 1 − α."""
    from scipy.special import ndtr

    # P(range ≤ q) = k ∫ φ(z)·(Φ(z + q) − Φ(z))^(k − 1) dz, where z is the least of them.
    ranges, least = np.linspace(2.5, 10, 3001), np.linspace(-8, 8, 161)
    inside = ndtr(least + ranges[:, None]) - ndtr(least)
    chances = models * np.trapezoid(np.exp(-(least**2) / 2) / np.sqrt(2 * np.pi) * inside ** (models - 1), least)
    return float(np.interp(1 - ALPHA, chances, ranges) * np.sqrt(models * (models + 1) / (12 * instances)))
