"""Units that are correlated with each other, all by the same rho."""

import math

from upliftstudy.inference.interval import Estimate


def stretch_factor(rho: float, units: int, paper: bool = False) -> float:
    """Correlation inflates the variance of the mean, and also shrinks the sample variance, which the paper omits."""
    return math.sqrt((1 + (units - 1) * rho) / (1 if paper else 1 - rho))


def stretched(estimate: Estimate, rho: float, units: int, paper: bool = False) -> Estimate:
    if estimate.bounds is None or estimate.value is None:
        return estimate
    centre, factor = estimate.value, stretch_factor(rho, units, paper)
    return estimate.mapped(lambda bound: centre + (bound - centre) * factor)


def breakdown_rho(
    estimate: Estimate, above: float | None, below: float | None, units: int, paper: bool = False
) -> float | None:
    """The rho at which an independent-units interval, stretched, touches the bound. 0 if it already does."""
    if estimate.bounds is None or estimate.value is None:
        return None
    if above is not None:
        room, arm = estimate.value - above, estimate.value - estimate.bounds[0]
    elif below is not None:
        room, arm = below - estimate.value, estimate.bounds[1] - estimate.value
    else:
        return None
    if room <= arm:
        return 0.0
    used = (max(arm, 0) / room) ** 2 if room else 0.0
    denominator = used * (units - 1) + (0 if paper else 1)
    return min(1.0, (1 - used) / denominator) if denominator else 1.0
