"""The margin of an interval whose variance depends on where the truth lies, as that of rare events does."""

import numpy as np

from upliftstudy.inference.arrays import Floats


def score_margin(margin: Floats | float, event: Floats | float, critical: float) -> Floats:
    """The usual `margin` z·√v, widened as Wilson (1927) widens that of a share.

    Were the truth a distance d away, the variance would be v + event·d, where one event moves the estimate by `event`.
    The bound is where d² = z²(v + event·d).
    """
    shift = critical**2 * event / 2
    return np.asarray(shift + np.hypot(shift, margin))


def event_behind(widened: float, margin: float, critical: float) -> float:
    """The inverse of `score_margin`."""
    return (widened**2 - margin**2) / (critical**2 * widened)
