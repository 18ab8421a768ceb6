"""Leaderboards, and the summary of a claim's groups."""

from functools import cache, partial

import numpy as np
import polars as pl

import upliftstudy
from tests.helpers import ROOT
from tests.simulations.harness import Rate, Simulation, misses
from upliftstudy.inference.pairwise import compare_pairs
from upliftstudy.inference.random_effects import random_effects

TITLE, ORDER = "Leaderboards and groups", 25

ANY_PAIR = Rate("any pair is wrongly apart", 0.05)
ANY_RANK = Rate("any rank interval misses", 0.05)


def equal_models(random, models, instances):
    """Heavy tails, on instances of very different scales."""
    values = random.standard_t(3, (models, instances)) * random.lognormal(size=instances)
    return [compare_pairs(values).beats.any()]


def hits_and_misses(random):
    return [compare_pairs(1.0 * (random.random((2, 30)) < 0.5)).beats.any()]


@cache
def real_errors():
    table = pl.read_parquet(ROOT / "studies/ihdp/results.parquet")
    means = table.pivot("instance", index="model", values="sqrt_pehe", aggregate_function="mean", sort_columns=True)
    return -np.log(means.sort("model").drop("model").to_numpy())


def shuffled_models(random):
    return [compare_pairs(random.permuted(real_errors()[:, random.integers(100, size=20)], axis=0)).beats.any()]


def rank_intervals(random, levels):
    """A model's interval must hold every rank that it shares with its equals."""
    levels = np.array(levels)
    tests = compare_pairs(levels[:, None] + random.standard_normal((len(levels), 20)))
    best, worst = 1 + np.sum(levels > levels[:, None], axis=1), np.sum(levels >= levels[:, None], axis=1)
    return [((tests.rank_low > best) | (tests.rank_high < worst)).any()]


def lost_runs(random, models, lead, worst, at_random):
    """The first model is ahead by `lead`, and loses a share of its worst runs. Any model loses others at random."""
    noise = random.standard_normal((models, 30))
    values = noise + lead * (np.arange(models) == 0)[:, None] + 3 * random.standard_normal(30)
    lost = random.random((models, 30)) < at_random
    lost[0, np.argsort(noise[0])[: round(30 * worst)]] = True
    model, instance = np.indices(values.shape).reshape(2, -1)
    table = pl.DataFrame({"instance": instance, "model": model, "qini": values.ravel()}).filter(~lost.ravel())
    boards = (upliftstudy.leaderboard(table, assume=names).tidy("pairs") for names in ([], ["failures_at_random"]))
    return [pairs["leader"].eq("0").sum() == models - 1 if lead else pairs["apart"].any() for pairs in boards]


def groups(random, count, tau):
    truths = tau * random.standard_normal(count + 1)
    values = truths[1:, None] + random.lognormal(0, 0.5, (count, 1)) * random.standard_normal((count, 10))
    pooled = random_effects(values.mean(axis=1), values.std(axis=1, ddof=1) / np.sqrt(10), 0.95)
    return [misses(pooled.mean.bounds, 0), misses(pooled.prediction.bounds, truths[0])]


OF_GROUPS = [Rate("the pooled mean misses, a side", 0.035), Rate("the prediction misses a new group, a side", 0.035)]

SIMULATIONS = [
    Simulation(
        "A leaderboard of 3 equal models, 12 instances",
        partial(equal_models, models=3, instances=12),
        [ANY_PAIR],
        quick=300,
    ),
    Simulation("The same, 8 models and 30 instances", partial(equal_models, models=8, instances=30), [ANY_PAIR]),
    Simulation("The same, 30 models and 100 instances", partial(equal_models, models=30, instances=100), [ANY_PAIR]),
    Simulation("2 equal models that score 0 or 1, 30 instances", hits_and_misses, [ANY_PAIR], quick=300),
    Simulation("IHDP's 6 models, their names shuffled in each of 20 instances", shuffled_models, [ANY_PAIR]),
    Simulation(
        "6 models in two tiers of equals, 20 instances",
        partial(rank_intervals, levels=[0, 0, 0, 2, 2, 2]),
        [ANY_RANK],
        quick=300,
    ),
    Simulation(
        "6 models in even steps of 0.1 sd, 20 instances", partial(rank_intervals, levels=np.arange(6) / 10), [ANY_RANK]
    ),
    Simulation(
        "3 equal models, 30 instances; the worst 20% of one's runs fail",
        partial(lost_runs, models=3, lead=0, worst=0.2, at_random=0),
        [ANY_PAIR, Rate("the same, if the lost runs are left out", 0.05, known_to_fail=True)],
    ),
    Simulation(
        "One of 3 models leads by 1.5 sd, 30 instances; 3% of runs fail at random",
        partial(lost_runs, models=3, lead=1.5, worst=0, at_random=0.03),
        [
            Rate("it is shown to beat both", power=True),
            Rate("the same, with `failures_at_random` vouched for", power=True),
        ],
    ),
    Simulation("`each` by 3 groups of 10 units, which differ by 0.5 sd", partial(groups, count=3, tau=0.5), OF_GROUPS),
    Simulation("The same, 8 groups", partial(groups, count=8, tau=0.5), OF_GROUPS),
    Simulation("The same, 8 groups that do not differ", partial(groups, count=8, tau=0), OF_GROUPS),
]
