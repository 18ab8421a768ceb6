"""Wilcoxon's signed-rank law, and the averages of pairs of values whose order it describes."""

from functools import lru_cache
from itertools import accumulate
from statistics import NormalDist

import numpy as np

from upliftstudy.inference.arrays import Floats

MOST_EXACT = 500
"""The exact law costs n³. Past this many units the normal one gives a tail within 0.0001 of it."""
MOST_LISTED = 1500
"""Past this many units their averages are counted, and not listed, since there are n² of them."""


@lru_cache(64)
def signed_rank_cdf(ranks: int | tuple[int, ...]) -> Floats:
    """P(W ≤ w) for each w ≥ 0, where W sums these ranks, or those from 1 to n, each kept with a chance of a half."""
    listed = range(1, ranks + 1) if isinstance(ranks, int) else ranks
    chances = np.zeros(sum(listed) + 1)
    chances[0] = 1
    for rank, total in zip(listed, accumulate(listed), strict=True):
        # P(W = w) becomes (P(W = w) + P(W = w − rank)) / 2.
        reached = chances[: total + 1]
        reached[rank:] += reached[:-rank].copy()
        reached /= 2
    return chances.cumsum()


def signed_rank_depth(units: int, tail: float) -> int:
    """How many w ≥ 0 have P(W ≤ w) ≤ tail."""
    if units <= MOST_EXACT:
        return int(np.sum(signed_rank_cdf(units) <= tail))
    mean, variance = units * (units + 1) / 4, units * (units + 1) * (2 * units + 1) / 24
    return int(NormalDist(mean, variance**0.5).inv_cdf(tail) + 0.5)


def walsh_averages(values: Floats, places: list[int]) -> list[float]:
    """Of the averages (x[i] + x[j]) / 2 with i ≤ j, those at these places in rising order, counting from 0."""
    if len(values) > MOST_LISTED:
        return [_counted_sum(np.sort(values), place) / 2 for place in places]
    sums = np.add.outer(values, values)[np.tri(len(values), dtype=bool)]
    return [float(total) / 2 for total in np.partition(sums, places)[places]]


def _counted_sum(ordered: Floats, place: int) -> float:
    """By bisection between sums of two values, so that a tie at 0 comes out as 0 and never just above it."""
    own = np.arange(len(ordered))
    low, high = 2 * ordered[0], 2 * ordered[-1]
    while low < high:
        middle = min((low + high) / 2, np.nextafter(high, low))
        # The partners of x[i] are x[i] and those after it. The first `ends[i]` values keep its sum within the middle.
        ends = np.maximum(np.searchsorted(ordered, middle - ordered, side="right"), own)
        if np.sum(ends - own) > place:
            some = ends > own
            high = min(middle, np.max(ordered[some] + ordered[ends[some] - 1]))
        else:
            some = ends < len(ordered)
            low = max(np.nextafter(middle, high), np.min(ordered[some] + ordered[ends[some]]))
    return float(high)
