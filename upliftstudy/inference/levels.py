"""What a metric's level says of the units that a study did not see.

An error can be ten times as large on one data set as on most. The largest then decide a mean difference, and a small
study often has none of them: its differences look tame, and may all have the wrong sign. Only the levels show it.

The constants were chosen on real pairs of models. See tests/simulations/designs/means.py.
"""

import numpy as np

from upliftstudy.inference.arrays import Floats

OVER_THE_MEDIAN = 2
OVER_THE_LEAST = 4.5
REACH = 20
"""An unseen unit's level is taken as this over the number of units, times the largest seen."""
MARGIN = 0.5
"""How far its value, as a share of its level, may lie beyond those seen, as a share of their span."""


def unseen_range(values: Floats, levels: Floats | None) -> tuple[float, float] | None:
    """How far one more unit could lie, or None if the levels give no sign of a heavy tail.

    `levels` has a row for each unit: the least and the greatest value of the metric among the models compared.
    """
    if levels is None:
        return None
    known = np.isfinite(levels).all(axis=1) & levels.any(axis=1)
    least, most = levels[known].T
    if not known.any() or least.min() < 0 or not _has_heavy_tail(least):
        return None
    shares, level = values[known] / most, most.max() * REACH / len(values)
    margin = MARGIN * np.ptp(shares)
    low, high = level * (shares.min() - margin), level * (shares.max() + margin)
    return float(min(low, values.min())), float(max(high, values.max()))


def _has_heavy_tail(levels: Floats) -> bool:
    # The extremes of any sample lie further apart as it grows, so the second threshold grows too.
    times_the_least = max(OVER_THE_LEAST, (2 * len(levels)) ** 0.5)
    return bool(levels.max() > max(OVER_THE_MEDIAN * np.median(levels), times_the_least * levels.min()))
