"""Intervals for the mean, the median and a share."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.bounded import bounded_interval, padded_interval, require_within
from upliftstudy.inference.dependence import stretched
from upliftstudy.inference.interval import NO_VARIATION, Estimate, Settings, obstacle
from upliftstudy.inference.levels import unseen_range
from upliftstudy.inference.resampling import beta_weights, bootstrap, pivot_bounds
from upliftstudy.inference.typical import typical_interval, typical_value

RANGE_METHODS = {"bounded": bounded_interval, "padded": padded_interval}
"""The methods that use the range of the values. They need no variation."""
SPLIT_METHODS = ("refit_t", "corrected_t")
_FIGURES: dict[str, Callable[[Floats], float | np.floating]] = {
    "mean": np.mean,
    "median": np.median,
    "typical": typical_value,
    "share_positive": lambda values: np.mean(values > NO_VARIATION),
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
}


def figure_of(values: Floats, summary: str) -> float | None:
    """The summary alone, without an interval."""
    return float(_FIGURES[summary](values)) if len(values) else None


def summarise(values: Floats, summary: str, settings: Settings, levels: Floats | None = None) -> Estimate:
    if summary == "typical":
        return typical_interval(values, settings)
    if summary == "median":
        return median_interval(values, settings)
    if summary == "share_positive":
        return mean_interval((values > NO_VARIATION).astype(np.float64), replace(settings, range=(0, 1)))
    return mean_interval(values, settings, levels)


def mean_interval(values: Floats, settings: Settings, levels: Floats | None = None) -> Estimate:
    """`levels` are those of `unseen_range`, which only the guarded interval reads."""
    if settings.method == "exact":
        require_binary(values)
    if settings.method in RANGE_METHODS:
        require_within(values, settings.range)
    mean, count = float(values.mean()) if len(values) else None, len(values)
    if (reason := obstacle(values, settings.method not in ("exact", *RANGE_METHODS))) or mean is None:
        return Estimate(mean, reason=reason)
    if settings.method in RANGE_METHODS:
        return _by_range(values, settings)
    if settings.method == "guarded":
        usual, *others = (mean_interval(values, replace(settings, method=name)) for name in ("t", "studentized"))
        return usual.holding(*others, *with_unseen_unit(values, settings, levels))
    if settings.method == "studentized":
        return _studentized(values, settings)
    if settings.method == "exact":
        return _clopper_pearson(int(values.sum()), count, settings)
    if settings.method in SPLIT_METHODS:
        wide = stretched(mean_interval(values, replace(settings, method="t")), settings.split_rho, count)
        return wide.clipped(settings.range)
    if settings.method in ("t", "normal"):
        half = settings.quantile(count - 1) * values.std(ddof=1) / np.sqrt(count)
        return Estimate.between(mean, mean - half, mean + half)
    return bootstrap(mean, lambda drawn: values[drawn].mean(axis=1), count, settings)


def with_unseen_unit(values: Floats, settings: Settings, levels: Floats | None) -> list[Estimate]:
    """The interval that allows for one larger unit than any seen, if the levels call for it."""
    ends = unseen_range(values, levels)
    return [bounded_interval(values, replace(settings, range=ends))] if ends else []


def require_binary(values: Floats) -> None:
    if not ((values == 0) | (values == 1)).all():
        raise InputError(
            'method "exact" needs units that are each 0 or 1. Use "summary: share_positive", or another method.'
        )


def _by_range(values: Floats, settings: Settings) -> Estimate:
    low, high = require_within(values, settings.range)
    if np.isin(values, (low, high)).all():
        # The draws would only approximate what is then known exactly.
        share = _clopper_pearson(int(np.sum(values == high)), len(values), settings)
        return share.mapped(lambda value: low + value * (high - low))
    return RANGE_METHODS[settings.method](values, settings)


def _studentized(values: Floats, settings: Settings) -> Estimate:
    mean, spread = float(values.mean()), float(values.std())
    standard = (values - mean) / spread
    pivots = []
    for weights in beta_weights(len(values), settings):
        shift = weights @ standard
        pivots.append(shift / np.sqrt(np.maximum(weights @ standard**2 - shift**2, 1e-30)))
    return pivot_bounds(mean, spread, np.concatenate(pivots), settings)


def _clopper_pearson(successes: int, count: int, settings: Settings) -> Estimate:
    from scipy.special import betaincinv

    low = betaincinv(successes, count - successes + 1, settings.tail) if successes else 0
    high = betaincinv(successes + 1, count - successes, 1 - settings.tail) if successes < count else 1
    return Estimate.between(successes / count, low, high)


def median_interval(values: Floats, settings: Settings) -> Estimate:
    median, count = float(np.median(values)) if len(values) else None, len(values)
    if (reason := obstacle(values, settings.method != "exact")) or median is None:
        return Estimate(median, reason=reason)
    if settings.method != "exact":
        return bootstrap(median, lambda drawn: np.median(values[drawn], axis=1), count, settings)
    from scipy.special import bdtr

    # The sign test, inverted: the order statistics that hold the median whatever the distribution.
    depth = int(np.sum(bdtr(np.arange(count // 2 + 1), count, 0.5) <= settings.tail))
    if not depth:
        return Estimate(median, reason=f"{count} units are too few to bound a median at this confidence")
    ordered = np.sort(values)
    return Estimate.between(median, ordered[depth - 1], ordered[-depth])


def skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3)) if not obstacle(values) else 0.0
