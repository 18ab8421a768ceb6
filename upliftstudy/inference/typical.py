"""Hodges and Lehmann's typical value: the median of the averages of two units, each also paired with itself."""

import numpy as np

from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate, Settings, obstacle
from upliftstudy.inference.signed_rank import signed_rank_depth, walsh_averages

FAR_SHARE = 1 - 0.5**0.5
"""With this share of the units far to one side, half of the averages hold one of them."""


def typical_value(values: Floats) -> float:
    averages = len(values) * (len(values) + 1) // 2
    return float(np.mean(walsh_averages(values, [(averages - 1) // 2, averages // 2])))


def typical_interval(values: Floats, settings: Settings) -> Estimate:
    """The signed-rank test, inverted: the k-th smallest and the k-th largest of the averages."""
    value, count = typical_value(values) if len(values) else None, len(values)
    if (reason := obstacle(values, needs_variation=False)) or value is None:
        return Estimate(value, reason=reason)
    if not (depth := signed_rank_depth(count, settings.tail)):
        return Estimate(value, reason=f"{count} units are too few to bound a typical value at this confidence")
    if not (depth := min(depth, lopsided_depth(count, settings.tail))):
        # So few units too often all come from one cluster. This margin was chosen on real pairs of models.
        return Estimate.between(value, values.min() - np.ptp(values), values.max() + np.ptp(values))
    low, high = walsh_averages(values, [depth - 1, count * (count + 1) // 2 - depth])
    return Estimate.between(value, low, high)


def lopsided_depth(units: int, tail: float) -> int:
    """The greatest k at which a bound misses at most twice as often as it should, on two clusters of units.

    The signed-rank law is that of symmetric values. Where FAR_SHARE of them lie far to one side, a bound holds only if
    it is an average with a far unit. All but 2·tail of studies have m or more of those, and so
    m·n − m(m − 1)/2 such averages.
    """
    from scipy.special import bdtr

    far = int(np.sum(bdtr(np.arange(units // 2 + 1), units, FAR_SHARE) <= 2 * tail))
    return far * units - far * (far - 1) // 2
