"""Ratios, contrasts and `best`, each beside the means that it is made of, on IHDP's real units."""

from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from tests.simulations.harness import Rate, Simulation, misses
from tests.simulations.populations import errors, lead, leads, means_of, settings, with_a_range
from upliftstudy.claims.units import Units
from upliftstudy.inference.two_samples import guarded_contrast, guarded_ratio
from upliftstudy.kinds import Best

TITLE, ORDER = "Ratios, contrasts and `best`, on IHDP", 14

GUARDED = settings("guarded")


def own_misses(side, population):
    return misses(side.interval(GUARDED).bounds, population.mean)


def ratios(random, pairs, units=10):
    own, of_means = [], []
    for top, bottom in pairs():
        rows = top.rows(random, units)
        own.append(misses(guarded_ratio(top.take(rows), bottom.take(rows), GUARDED).bounds, top.mean / bottom.mean))
        of_means.append([own_misses(one.take(rows), one) for one in (top, bottom)])
    return own, of_means


def contrasts(random, pairs, sizes):
    own, of_means = [], []
    for pair in pairs():
        sides = [one.draw(random, size) for one, size in zip(pair, sizes, strict=True)]
        own.append(misses(guarded_contrast(*sides, GUARDED).bounds, pair[0].mean - pair[1].mean))
        of_means.append([own_misses(side, one) for side, one in zip(sides, pair, strict=True)])
    return own, of_means


def best(random, units):
    means, own, of_means = means_of("ihdp"), [], []
    for place, model in enumerate(means):
        rivals, rows = (
            [lead(model, rival) for rival in np.delete(means, place, axis=0)],
            random.integers(100, size=units),
        )
        sides = {str(number): rival.take(rows) for number, rival in enumerate(rivals)}
        columns, levels = ({name: getattr(side, part) for name, side in sides.items()} for part in ("values", "levels"))
        found = Best(metric="sqrt_pehe", model="a").infer(
            Units(pl.Series(rows), columns, levels=levels), "mean", GUARDED
        )
        own.append(misses(found.bounds, min(rival.mean for rival in rivals)))
        of_means.append([own_misses(rival.take(rows), rival) for rival in rivals])
    return own, of_means


def two_errors():
    return combinations(errors("ihdp"), 2)


def lead_and_error():
    return [
        (pair, errors("ihdp")[rival])
        for pair, (_, rival) in zip(leads(("ihdp",)), combinations(range(6), 2), strict=True)
    ]


def same_lead_twice():
    return zip(leads(("ihdp",)), leads(("ihdp",)), strict=True)


def ranged_pairs():
    return combinations(with_a_range("ihdp")[:4], 2)


RATES = [Rate("misses, a side, for the worst"), Rate("the same, for the means that it is made of")]

SIMULATIONS = [
    Simulation("A ratio of two models' `sqrt_pehe`, 10 instances", partial(ratios, pairs=two_errors), RATES),
    Simulation(
        "A lead as a share of the baseline's `sqrt_pehe`, 10 instances", partial(ratios, pairs=lead_and_error), RATES
    ),
    Simulation("A ratio of two alignments, 10 instances", partial(ratios, pairs=ranged_pairs), RATES),
    Simulation(
        "A contrast of two leads, 10 and 30 instances", partial(contrasts, pairs=same_lead_twice, sizes=(10, 30)), RATES
    ),
    Simulation(
        "A contrast of two alignments, 10 instances each", partial(contrasts, pairs=ranged_pairs, sizes=(10, 10)), RATES
    ),
    Simulation("`best` of 6 models in `sqrt_pehe`, 10 instances", partial(best, units=10), RATES),
]
