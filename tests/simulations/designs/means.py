"""The guarded interval, on real pairs of models and on normal differences."""

from functools import partial

import numpy as np

from tests.simulations.harness import Rate, Simulation, misses
from tests.simulations.populations import IHDP, SMALLER, UNUSED_IN_TUNING, errors, lead, leads, settings
from upliftstudy.inference.location import mean_interval

TITLE, ORDER = "Means without a range: `guarded`", 10


def both_intervals(side):
    return [mean_interval(side.values, settings(method), side.levels).bounds for method in ("guarded", "t")]


def real_pairs(random, units, studies=IHDP + SMALLER, metric="sqrt_pehe"):
    found = []
    for pair in leads(studies, metric):
        guarded, student = both_intervals(pair.draw(random, units))
        right, wrong = (0, 1) if pair.mean > 0 else (1, 0)
        passes, by_t = misses(guarded, 0), misses(student, 0)
        found.append([passes[wrong], by_t[wrong], *misses(guarded, pair.mean), passes[right], by_t[right]])
    found = np.array(found)
    return found[:, 0], found[:, 1], found[:, 2:4], found[:, 4].mean(), found[:, 5].mean()


def of_pairs(target, t_fails=True):
    return [
        Rate("the wrong sign passes, for the worst pair", target),
        Rate("the same, by `t`", target if t_fails else None, known_to_fail=t_fails),
        Rate("misses, a side, for the worst pair"),
        Rate("the right sign passes, over all pairs", power=True),
        Rate("the same by `t`", power=True),
    ]


def one_models_error(random, units):
    found = [[misses(bounds, one.mean) for bounds in both_intervals(one.draw(random, units))] for one in errors("ihdp")]
    return list(zip(*found, strict=True))


def normal_differences(random, units):
    """At an effect that t finds about 3 times in 4. The level is constant, or varies fourfold in three ways."""
    differences, places = 0.05 * (random.standard_normal(units) + 2.8 / np.sqrt(units)), random.random(units)
    levels = [np.ones(units), 1 + 3 * places, 4**places, 1 + 3.0 * (places < 0.3)]
    sides = [lead(level, level + differences * scale) for level in levels for scale in (1, level)]
    passes = np.array([[bounds[0] > 0 for bounds in both_intervals(side)] for side in sides], dtype=float)
    return [passes[:, 1] - passes[:, 0], misses(both_intervals(sides[0])[0], 0.05 * 2.8 / np.sqrt(units))]


OF_NORMAL = [Rate("points of power lost against `t`", 0.1), Rate("misses, a side", 0.035)]
OF_ERRORS = [Rate("misses, a side, for the worst model"), Rate("the same, by `t`")]

SIMULATIONS = [
    Simulation(
        "A lead in `sqrt_pehe`: 150 real pairs of models, 10 instances", partial(real_pairs, units=10), of_pairs(0.06)
    ),
    Simulation("The same, 30 instances", partial(real_pairs, units=30), of_pairs(0.035)),
    Simulation(
        "The 15 pairs of our IHDP study alone, 10 instances",
        partial(real_pairs, units=10, studies=IHDP[:1]),
        of_pairs(0.06),
        quick=150,
    ),
    Simulation("The same, 6 instances", partial(real_pairs, units=6, studies=IHDP[:1]), of_pairs(0.06)),
    Simulation(
        "73 pairs that played no part in choosing the method, 10 instances",
        partial(real_pairs, units=10, studies=UNUSED_IN_TUNING),
        of_pairs(0.06, t_fails=False),
    ),
    Simulation(
        "A lead in `qini`: IHDP's 15 pairs, 10 instances",
        partial(real_pairs, units=10, studies=IHDP[:1], metric="qini"),
        of_pairs(0.06, t_fails=False),
    ),
    Simulation("One model's mean `sqrt_pehe` on IHDP, 10 instances", partial(one_models_error, units=10), OF_ERRORS),
    Simulation("The same mean, 30 instances", partial(one_models_error, units=30), OF_ERRORS),
    Simulation(
        "Normal differences, at levels that vary up to fourfold, 10 units",
        partial(normal_differences, units=10),
        OF_NORMAL,
        quick=150,
    ),
    Simulation("The same, 30 units", partial(normal_differences, units=30), OF_NORMAL),
]
