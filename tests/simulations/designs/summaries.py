"""Intervals over independent units, other than those of a mean."""

from functools import partial

import numpy as np

from tests.simulations.harness import Rate, Simulation, misses
from upliftstudy.inference.correlation import correlation_interval
from upliftstudy.inference.dependence import stretched
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import mean_interval, median_interval

TITLE, ORDER = "Shares, medians and correlations", 13

A_SIDE = Rate("misses, a side", 0.035)


def share(random):
    return [misses(mean_interval(1.0 * (random.random(10) < 0.8), Settings("exact")).bounds, 0.8)]


def median(random):
    return [misses(median_interval(random.lognormal(size=10), Settings("exact")).bounds, 1)]


def spearman_of(pearson):
    return 6 / np.pi * np.arcsin(pearson / 2)


def correlation(random, units):
    x, noise = random.standard_normal((2, units))
    estimate = correlation_interval(x, 0.5 * x + np.sqrt(0.75) * noise, Settings("normal"))
    return [misses(estimate.bounds, spearman_of(0.5))]


def clustered_correlation(random, units=10, size=8, shared=0.9):
    """`shared` is the part of each variable's variance that the instances of a unit have in common."""
    common, own = random.standard_normal((2, units, 1)), random.standard_normal((2, units, size))
    x, noise = (np.sqrt(shared) * common + np.sqrt(1 - shared) * own).reshape(2, -1)
    y = 0.4 * x + np.sqrt(0.84) * noise
    jackknife = correlation_interval(x, y, Settings("t"), np.full(units, size))
    return [misses(one.bounds, spearman_of(0.4)) for one in (jackknife, correlation_interval(x, y, Settings("normal")))]


def design_effect(random, rho=0.3, units=10):
    values = np.sqrt(rho) * random.standard_normal() + np.sqrt(1 - rho) * random.standard_normal(units)
    independent = mean_interval(values, Settings("t"))
    return [misses(stretched(independent, rho, units, paper).bounds, 0) for paper in (False, True)]


SIMULATIONS = [
    Simulation("A share of 0.8, 10 units", share, [A_SIDE], quick=200),
    Simulation("The median of lognormal values, 10 units", median, [A_SIDE], quick=200),
    Simulation("A correlation of about 0.5, 10 units", partial(correlation, units=10), [A_SIDE], quick=200),
    Simulation("The same, 30 units", partial(correlation, units=30), [A_SIDE]),
    Simulation(
        "A correlation across 10 units of 8 instances, which share 90% of their variance",
        clustered_correlation,
        [A_SIDE, Rate("the same, taking instances as independent", 0.035, known_to_fail=True)],
        quick=200,
    ),
    Simulation(
        "`design_effect` on 10 normal units that correlate at 0.3",
        design_effect,
        [A_SIDE, Rate("the same, by UpliftBench's formula", 0.025, known_to_fail=True)],
        quick=1000,
    ),
]
