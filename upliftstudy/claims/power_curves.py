"""The chance that a study of so many units passes a claim: by normal theory, or by simulating the study."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import add
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from upliftstudy.claims.auditing import estimated
from upliftstudy.claims.units import Units
from upliftstudy.claims.verdict import weigh
from upliftstudy.errors import InputError
from upliftstudy.inference.dependence import stretch_factor
from upliftstudy.inference.interval import Estimate, Settings, factor
from upliftstudy.inference.location import RANGE_METHODS
from upliftstudy.inference.power import normal_theory_power
from upliftstudy.inference.skew import score_margin
from upliftstudy.spec.claim import Claim, Expect

STUDIES = 1000
SIMULATED_REPLICATES = 2000
MANY = 20_000

Chance: TypeAlias = Callable[[int], float]
Draw: TypeAlias = Callable[[int, np.random.Generator], Units]


@dataclass(frozen=True)
class AssumedUnits:
    mean: float
    sd: float
    at_units: int | None = None
    """For a metric that grows with the rows of a holdout, the number of units at which these figures hold."""
    rho: float = 0.0
    """The correlation between units."""
    paper: bool = False
    """Whether the interval allows for it by the paper's formula."""
    event: float = 0.0
    """On a skewed holdout, how far one event moves the sum of the units' values."""


def by_formula(expect: Expect, settings: Settings, assumed: AssumedUnits) -> Chance:
    def chance(count: int) -> float:
        growth = count / (assumed.at_units or count)
        error = growth * assumed.sd / count**0.5
        critical = settings.quantile(count - 1)
        half = critical * error * stretch_factor(assumed.rho, count, assumed.paper)
        half = float(score_margin(half, growth * assumed.event / count, critical))
        true_error = error * stretch_factor(assumed.rho, count)
        return normal_theory_power(growth * assumed.mean, true_error, half, count - 1, expect.region, expect.max_width)

    return chance


def by_simulation(claim: Claim, expect: Expect, settings: Settings, rho: float, draw: Draw) -> Chance:
    statistic, enough = estimated(claim.statistic), max(SIMULATED_REPLICATES, round(20 / settings.tail))
    settings = replace(settings, replicates=min(settings.replicates, enough))
    shared_sd = 0.0
    if rho:
        values = draw(MANY, np.random.default_rng(settings.seed)).first
        shared_sd = np.std(values > 0 if claim.summary == "share_positive" else values) * (rho / (1 - rho)) ** 0.5

    def study(count: int, random: np.random.Generator) -> Estimate:
        estimate = statistic.infer(draw(count, random), claim.summary, settings)
        # What correlated units share moves them all at once, and does not show in their spread.
        estimate = estimate.mapped(partial(add, random.normal(0, shared_sd))) if shared_sd else estimate
        return estimate.mapped(factor) if claim.in_factors else estimate

    @cache
    def chance(count: int) -> float:
        random = np.random.default_rng([settings.seed, count, 1])
        return sum(weigh(study(count, random), expect) == "supported" for _ in range(STUDIES)) / STUDIES

    return chance


def assumed_units(claim: Claim, settings: Settings, assumed: AssumedUnits) -> Draw:
    """Normal values; or, where the interval needs them, zeros and ones, or Beta values on its range."""
    mean, sd, method = assumed.mean, assumed.sd, settings.method if claim.summary == "mean" else None
    if method == "exact":
        if not 0 <= mean <= 1:
            raise InputError(f'claim "{claim.id}" is about a share, so the assumed mean must be from 0 to 1.')
        return _as_units(lambda count, random: random.random(count) < mean)
    if method not in RANGE_METHODS or settings.range is None:
        return _as_units(lambda count, random: random.normal(mean, sd, count))
    low, high = settings.range
    if (weight := (mean - low) * (high - mean) / sd**2 - 1) <= 0:
        fault = f"their sd is below {((mean - low) * (high - mean)) ** 0.5:.3g}" if low < mean < high else "none varies"
        raise InputError(
            f'claim "{claim.id}" is about values from {low:g} to {high:g}. With a mean of {mean:g}, {fault}. '
            "Assume another mean or sd."
        )
    share = (mean - low) / (high - low)
    return _as_units(
        lambda count, random: low + (high - low) * random.beta(share * weight, (1 - share) * weight, count)
    )


def _as_units(values: Callable[[int, np.random.Generator], ArrayLike]) -> Draw:
    return lambda count, random: Units(
        pl.Series(np.arange(count)), {"value": np.asarray(values(count, random), np.float64)}
    )
