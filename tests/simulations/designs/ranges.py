"""Means of values with a known range, on the real units of our studies and on hard made-up ones."""

from functools import partial

import numpy as np

from tests.simulations.harness import Rate, Simulation, misses
from tests.simulations.populations import Population, settings, with_a_range
from upliftstudy.inference.location import mean_interval

TITLE, ORDER = "Means with a range: `padded`", 11

STUDIES = ("ihdp", "ihdp_tuned_qini/*", "acic2016", "tails_heavy")


def misses_by(methods, populations, random, units):
    drawn = [(one.draw(random, units).values, one) for one in populations]
    return [
        [misses(mean_interval(values, settings(method, one.range)).bounds, one.mean) for values, one in drawn]
        for method in methods
    ]


def real_means(random, units, studies=STUDIES, methods=("padded",)):
    return misses_by(methods, [one for study in studies for one in with_a_range(study)], random, units)


def rare_far_values(random):
    """Nearly all units are close to the top of the range, and the rest are at its bottom."""
    values = [np.where(np.arange(100) < rare, 0, np.linspace(0.9, 1, 100)) for rare in (2, 5, 10, 15, 20, 30, 50)]
    return misses_by(("padded", "bounded"), [Population(one, range=(0, 1)) for one in values], random, 10)


A_SIDE = Rate("misses, a side, for the worst", 0.035)

SIMULATIONS = [
    Simulation(
        "Alignments, concordances, gaps and ranks in 4 studies, 5 units", partial(real_means, units=5), [A_SIDE]
    ),
    Simulation("The same, 10 units", partial(real_means, units=10), [A_SIDE]),
    Simulation("The same, 30 units", partial(real_means, units=30), [A_SIDE]),
    Simulation(
        "Those of IHDP alone, 10 units",
        partial(real_means, units=10, studies=STUDIES[:1], methods=("padded", "studentized")),
        [A_SIDE, Rate("the same, by `studentized`", 0.035, known_to_fail=True)],
        quick=100,
    ),
    Simulation(
        "Made up: 2 to 50% of the units at the far end of the range, 10 units",
        rare_far_values,
        [A_SIDE, Rate("the same, by `bounded`", 0.035)],
    ),
]
