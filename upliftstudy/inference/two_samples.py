"""Intervals for a ratio of means, and for a difference between separate samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import NO_VARIATION, Estimate, Settings, is_constant, obstacle
from upliftstudy.inference.levels import unseen_range
from upliftstudy.inference.location import mean_interval, with_unseen_unit
from upliftstudy.inference.resampling import beta_weights, bootstrap, pivot_bounds

_UNBOUNDED = "the interval of the denominator holds 0, so the ratio has no bounds"


@dataclass(frozen=True)
class Side:
    """The units of one of two means, with all that its default interval reads."""

    values: Floats
    levels: Floats | None = None
    range: tuple[float, float] | None = None

    def interval(self, settings: Settings) -> Estimate:
        own = replace(settings, method="padded" if self.range else "guarded", range=self.range)
        return mean_interval(self.values, own, self.levels)


def guarded_contrast(first: Side, second: Side, settings: Settings) -> Estimate:
    """Each bound adds up, in squares, the arms of the two means' own intervals that move it. It holds Welch's."""
    welch = welch_interval(first.values, second.values, settings)
    if welch.value is None or welch.bounds is None:
        return welch
    arms = []
    for side in (first, second):
        if (own := side.interval(settings)).bounds is None:
            return Estimate(welch.value, reason=f"on one side {own.reason}")
        arms.append(np.abs(np.subtract(own.bounds, side.values.mean())))
    below, above = np.hypot(arms[0], arms[1][::-1])
    return welch.holding(Estimate.between(welch.value, welch.value - below, welch.value + above))


def guarded_ratio(top: Side, bottom: Side, settings: Settings) -> Estimate:
    """The outer bounds of Fieller's interval and the studentized one, and of what either mean may not have seen.

    The ratio is too high by about the mean of (top − ratio·bottom) / mean(bottom), so that mean is padded or guarded.
    """
    fieller, studentized = (
        ratio_interval(top.values, bottom.values, replace(settings, method=name)) for name in ("t", "studentized")
    )
    if (ratio := fieller.value) is None or fieller.bounds is None:
        return fieller
    if (bounds := bottom.interval(settings).bounds) and bounds[0] <= 0 <= bounds[1]:
        return Estimate(ratio, reason=_UNBOUNDED)
    residuals, base = top.values - ratio * bottom.values, float(bottom.values.mean())
    unseen = _unseen_residual(top, bottom, ratio, residuals, settings)
    return fieller.holding(studentized, *(one.mapped(lambda shift: ratio + shift / base) for one in unseen))


def _unseen_residual(top: Side, bottom: Side, ratio: float, residuals: Floats, settings: Settings) -> list[Estimate]:
    sides = (top, bottom)
    reaches = [unseen_range(side.values, side.levels) for side in sides]
    if all(reaches):  # A unit that is large on one side is then large on the other too.
        return [one for side in sides for one in with_unseen_unit(residuals, settings, side.levels)]
    if not any(reaches) and not (top.range or bottom.range):
        return []
    tops, bottoms = (
        reach or side.range or (side.values.min(), side.values.max())
        for side, reach in zip(sides, reaches, strict=True)
    )
    corners = np.subtract.outer(tops, np.multiply(ratio, bottoms))
    method = "bounded" if any(reaches) else "padded"
    return [mean_interval(residuals, replace(settings, method=method, range=(corners.min(), corners.max())))]


def ratio_interval(top: Floats, bottom: Floats, settings: Settings) -> Estimate:
    if not len(top) or abs(bottom.mean()) < NO_VARIATION:
        return Estimate(None, reason=obstacle(top, False) or "the mean of the denominator is 0")
    ratio = float(top.mean() / bottom.mean())
    if reason := obstacle((top - ratio * bottom) / bottom.mean()):
        return Estimate(ratio, reason=reason)
    if (bounds := mean_interval(bottom, settings).bounds) and bounds[0] <= 0 <= bounds[1]:
        return Estimate(ratio, reason=_UNBOUNDED)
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
    of, minus = (Figure(float(side.mean()), side.std(ddof=1) / len(side) ** 0.5, len(side)) for side in (first, second))
    return sum_interval([(of, 1), (minus, -1)], settings)


@dataclass(frozen=True)
class Figure:
    """A mean, with its standard error and the number of values behind it."""

    value: float
    error: float | None
    n: float | None
    skew: float = 0
    """From −1 to 1. The error is 1 − skew times as large below the value, and 1 + skew times above."""


def sum_interval(terms: Sequence[tuple[Figure, float]], settings: Settings) -> Estimate:
    """A weighted sum of independent means, with Welch's degrees of freedom.

    Each bound adds up the errors on the sides that move it, so that lopsided intervals stay lopsided.
    """
    total = sum(figure.value * weight for figure, weight in terms)
    if any(figure.error is None for figure, _ in terms):
        return Estimate(total, reason="an estimate has no spread")
    variances = np.array([((figure.error or 0) * weight) ** 2 for figure, weight in terms])
    if not variances.any():
        return Estimate(total, reason="a spread of 0 shows nothing of the sampling error")
    sizes = np.array([figure.n or np.inf for figure, _ in terms])
    with np.errstate(divide="ignore"):
        degrees = 1 / np.sum((variances / variances.sum()) ** 2 / (sizes - 1))
    skews = np.array([figure.skew * np.sign(weight) for figure, weight in terms])
    below, above = (settings.quantile(degrees) * np.sqrt(variances @ (1 + side * skews) ** 2) for side in (-1, 1))
    return Estimate.between(total, total - below, total + above)
