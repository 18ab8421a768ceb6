"""Intervals for a ratio of means, a difference between separate units, and a rank correlation."""

import numpy as np

from upliftstudy.inference.arrays import Floats, Indices
from upliftstudy.inference.interval import NO_VARIATION, Estimate, Settings, is_constant, obstacle
from upliftstudy.inference.location import mean_interval
from upliftstudy.inference.resampling import beta_weights, bootstrap, pivot_bounds


def ratio_interval(top: Floats, bottom: Floats, settings: Settings) -> Estimate:
    if not len(top) or abs(bottom.mean()) < NO_VARIATION:
        return Estimate(None, reason=obstacle(top, False) or "the mean of the denominator is 0")
    ratio = float(top.mean() / bottom.mean())
    if reason := obstacle((top - ratio * bottom) / bottom.mean()):
        return Estimate(ratio, reason=reason)
    if (bounds := mean_interval(bottom, settings).bounds) and bounds[0] <= 0 <= bounds[1]:
        return Estimate(ratio, reason="the interval of the denominator holds 0, so the ratio has no bounds")
    if settings.method == "studentized":
        return _studentized_ratio(ratio, top, bottom, settings)
    if settings.method in ("t", "normal"):
        return _fieller(ratio, top, bottom, settings)
    return bootstrap(ratio, lambda drawn: top[drawn].mean(axis=1) / bottom[drawn].mean(axis=1), len(top), settings)


def _studentized_ratio(ratio: float, top: Floats, bottom: Floats, settings: Settings) -> Estimate:
    """The bootstrap-t of the ratio, with the delta method's spread in each draw."""
    residual, base = (top - ratio * bottom) / bottom.mean(), bottom / bottom.mean()
    pivots = []
    for weights in beta_weights(len(top), settings):
        shift = (weights @ residual) / (weights @ base)
        variance = weights @ residual**2 - 2 * shift * (weights @ (residual * base)) + shift**2 * (weights @ base**2)
        pivots.append(shift * np.abs(weights @ base) / np.sqrt(np.maximum(variance, 1e-300)))
    return pivot_bounds(ratio, float(residual.std()), np.concatenate(pivots), settings)


def _fieller(ratio: float, top: Floats, bottom: Floats, settings: Settings) -> Estimate:
    """Every r for which the t interval of top − r·bottom holds 0."""
    residual, base = (top - ratio * bottom) / bottom.mean(), bottom / bottom.mean()
    spread = np.cov(residual, base) * settings.quantile(len(top) - 1) ** 2 / len(top)
    leading = 1 - spread[1, 1]
    root = np.sqrt(spread[0, 1] ** 2 + leading * spread[0, 0])
    return Estimate.between(ratio, ratio + (-spread[0, 1] - root) / leading, ratio + (-spread[0, 1] + root) / leading)


def welch_interval(first: Floats, second: Floats, settings: Settings) -> Estimate:
    difference = float(first.mean() - second.mean()) if len(first) and len(second) else None
    if (reason := obstacle(first, False) or obstacle(second, False)) or difference is None:
        return Estimate(difference, reason=f"on each side {reason}")
    if is_constant(first) and is_constant(second):
        return Estimate(difference, reason=obstacle(first))
    variances = np.array([side.var(ddof=1) / len(side) for side in (first, second)])
    degrees = 1 / np.sum((variances / variances.sum()) ** 2 / (np.array([len(first), len(second)]) - 1))
    half = settings.quantile(degrees) * np.sqrt(variances.sum())
    return Estimate.between(difference, difference - half, difference + half)


def correlation_interval(first: Floats, second: Floats, settings: Settings) -> Estimate:
    from scipy.stats import rankdata

    if reason := obstacle(first) or obstacle(second):
        return Estimate(None, reason=reason)
    # Values that are equal but for rounding error must tie.
    first, second = (np.round(side / (np.median(np.abs(side)) or np.abs(side).max()), 11) for side in (first, second))
    count = len(first)

    def spearman(drawn: Indices) -> Floats:
        a, b = (rankdata(side[drawn], axis=1) - (drawn.shape[1] + 1) / 2 for side in (first, second))
        with np.errstate(invalid="ignore"):
            return np.asarray((a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)))

    value = float(spearman(np.arange(count)[None])[0])
    if not np.isfinite(value):
        return Estimate(None, reason="every unit has the same value")
    if settings.method != "normal":
        return bootstrap(value, spearman, count, settings)
    if count < 4:
        return Estimate(value, reason="a correlation's interval needs at least 4 units")
    # Fisher's z with Bonett and Wright's variance. A perfect order would have no width, so it counts as one swap short.
    nearest = 1 - 12 / (count**3 - count)
    centre = np.clip(value, -nearest, nearest)
    half = settings.quantile(count) * np.sqrt((1 + centre**2 / 2) / (count - 3))
    low, high = np.tanh(np.arctanh(centre) + np.array([-half, half]))
    return Estimate.between(value, min(low, value), max(high, value))
