"""Factors between two models: the typical ratio, and the geometric mean."""

from functools import partial

import numpy as np

from tests.simulations.harness import Rate, Simulation, misses
from tests.simulations.populations import IHDP, SMALLER, log_ratios, settings
from upliftstudy.inference.location import summarise

TITLE, ORDER = "Factors: `scale: ratio`", 12


def real_pairs(random, units, summary="typical", method="exact", studies=IHDP + SMALLER):
    missed, passed = [], []
    for pair in log_ratios(studies):
        bounds, truth = (
            summarise(pair.draw(random, units).values, summary, settings(method)).bounds,
            getattr(pair, summary),
        )
        missed.append(misses(bounds, truth))
        passed.append(misses(bounds, 0)[:: 1 if truth > 0 else -1])
    right, wrong = np.transpose(passed)
    return missed, wrong, right.mean()


def rates(target):
    return [
        Rate("misses, a side, for the worst pair", target),
        Rate("the wrong sign passes, for the worst pair", 0.05),
        Rate("the right sign passes, over all pairs", power=True),
    ]


SIMULATIONS = [
    Simulation(
        "The typical ratio of `sqrt_pehe`: 150 real pairs of models, 10 instances",
        partial(real_pairs, units=10),
        rates(0.05),
    ),
    *(
        Simulation(f"The same, {units} instances", partial(real_pairs, units=units), rates(0.05))
        for units in (6, 8, 9, 12, 30)
    ),
    Simulation(
        "The geometric mean, for the 15 pairs of our IHDP study, 10 instances",
        partial(real_pairs, units=10, summary="mean", method="guarded", studies=IHDP[:1]),
        rates(None),
        quick=100,
    ),
]
