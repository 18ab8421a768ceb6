"""Intervals for the mean of values that lie in a known range."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate, Settings, is_constant
from upliftstudy.inference.resampling import BATCH, batches

ROUNDING = 1e-9
LEAST_SHARE = 0.25
UNSEEN = 2.5
"""Below 10 units the share grows, as this over their number: so few can all miss a common kind of unit."""


def require_within(values: Floats, ends: tuple[float, float] | None) -> tuple[float, float]:
    if ends is None:
        raise InputError('this method needs the range of the values. Add it, as in "interval: {range: [0, 1]}".')
    low, high = ends
    slack = ROUNDING * (high - low)
    if len(outside := values[(values < low - slack) | (values > high + slack)]):
        raise InputError(
            f"a unit's value, {outside[0]:g}, lies outside the range [{low:g}, {high:g}]. "
            'Correct "interval.range", or use another method.'
        )
    return ends


def bounded_interval(values: Floats, settings: Settings) -> Estimate:
    """Dirichlet averages of the values and one more unit, which stands at an end of the range.

    This is the bound of Gaffke (2005) and of Learned-Miller and Thomas (arXiv 1905.06208).
    """
    return _with_extra_unit(values, settings, 1.0)


def padded_interval(values: Floats, settings: Settings) -> Estimate:
    """The same, but only a share of the extra unit stands at the end, and the rest at the most extreme value seen.

    It is a heuristic. The share is about the least that covers on real units. See
    tests/simulations/designs/ranges.py.
    """
    share = 1.0 if is_constant(values) else max(LEAST_SHARE, UNSEEN / len(values))
    return _with_extra_unit(values, settings, share)


def _with_extra_unit(values: Floats, settings: Settings, share: float) -> Estimate:
    low, high = require_within(values, settings.range)
    values = np.clip(values, low, high)
    mean = float(values.mean())
    inner = np.concatenate([weights @ values for weights in _flat_weights(len(values), settings)])
    extra, at_end = _extra_weights(len(values), share, settings.replicates, settings.seed)

    def bound(seen: float, end: float, level: float) -> float:
        return float(np.quantile(inner + extra * (seen + at_end * (end - seen) - inner), level))

    lower, upper = bound(values.min(), low, settings.tail), bound(values.max(), high, 1 - settings.tail)
    return Estimate.between(mean, max(low, min(lower, mean)), min(high, max(upper, mean)))


def _draws(units: int, replicates: int, seed: int) -> Iterator[Floats]:
    random = np.random.default_rng([seed, units, 2])
    for size in batches(units, replicates):
        weights = random.standard_exponential((size, units))
        weights /= weights.sum(axis=1, keepdims=True)
        yield weights


@lru_cache(4)
def _kept_draws(units: int, replicates: int, seed: int) -> tuple[Floats, ...]:
    return tuple(_draws(units, replicates, seed))


def _flat_weights(units: int, settings: Settings) -> Iterable[Floats]:
    source = _kept_draws if units * settings.replicates <= 5 * BATCH else _draws
    return source(units, settings.replicates, settings.seed)


@lru_cache(4)
def _extra_weights(units: int, share: float, replicates: int, seed: int) -> tuple[Floats, Floats]:
    """The extra unit's weight, and the part of it that is at the end. A Dirichlet splits into independent Betas."""
    random = np.random.default_rng([seed, units, 3])
    extra = random.beta(1, units, replicates)
    return extra, random.beta(share, 1 - share, replicates) if share < 1 else np.ones(replicates)
