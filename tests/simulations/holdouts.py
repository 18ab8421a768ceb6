"""Error rates and coverage of `compare`. Run in full with `python -m tests.simulations.holdouts`."""

import sys
from dataclasses import dataclass, replace

import numpy as np

from upliftstudy.holdout.bootstrap import resample
from upliftstudy.holdout.comparison import compare_models
from upliftstudy.holdout.goals import GOALS, Terms
from upliftstudy.holdout.ranking.resampled_metrics import resampled_columns, resampled_metrics
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import all_metrics
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import Predictions

METRICS = ("qini", "auuc", "auuc_gain", "uplift_at_30")
SETTINGS = Settings("bootstrap", replicates=200)

AIMS = {"ranking": Terms((30,)), "budget": Terms((30,)), "threshold": Terms((30,), cost=0.1), "effect": Terms((30,))}


@dataclass(frozen=True)
class World:
    rows: int = 2000
    base: float = 0.3
    effect: float = 0.1
    """The average effect."""
    varying: bool = False
    """Whether the effect rises with model a's score. Every other model is useless."""
    cluster_size: int = 1
    levels: int = 0
    continuous: bool = False
    confounded: bool = False

    def draw(self, random, models="ab", scale=1):
        rows = self.rows * scale
        cluster = np.arange(rows) // self.cluster_size

        def per_cluster():
            return random.random(cluster[-1] + 1)[cluster]

        scores = {name: (per_cluster() + random.random(rows)) / 2 for name in models}
        if self.levels:
            scores = {name: np.floor(score * self.levels) / (self.levels - 1) for name, score in scores.items()}
        shared = per_cluster()
        propensity = 0.2 + 0.6 * shared if self.confounded else None
        treated = per_cluster() < (0.5 if propensity is None else propensity)
        mean = self.base * (0.4 + 1.2 * shared) + treated * self.effect * (2 * scores["a"] if self.varying else 1)
        outcome = mean * random.exponential(size=rows) if self.continuous else (random.random(rows) < mean) * 1.0
        return Predictions(
            scores, Sample(treated, outcome, propensity), clusters=cluster if self.cluster_size > 1 else None
        )

    @property
    def names(self):
        return [name + ("_weighted" if self.confounded else "") for name in METRICS]

    def truth(self):
        """Each metric of models a and b: chance for a useless model, else its value in a very large population."""
        chance = dict(zip(self.names, (0, self.effect / 2, 0, self.effect), strict=True))
        if not self.varying:
            return {name: (level, level) for name, level in chance.items()}
        scale, random = 1_000_000 // self.rows, np.random.default_rng(7)
        large = [all_metrics(self.draw(random, scale=scale).evaluation("a"), [30]) for _ in range(6)]
        counts = ("qini", "auuc_gain")
        return {
            name: (np.mean([one[name] for one in large]) / (scale if name.startswith(counts) else 1), level)
            for name, level in chance.items()
        }


WORLDS = {
    "plain": {},
    "100 clusters": {"cluster_size": 20},
    "three score values": {"levels": 3},
    "2% events": {"rows": 10_000, "base": 0.016, "effect": 0.008},
    "continuous": {"continuous": True},
    "confounded, weighted": {"confounded": True},
}


def misses(world, studies):
    """For each metric, how often the interval of model a, and that of a minus b, excludes the truth."""
    random, truth = np.random.default_rng(2), world.truth()
    missed = {name: [] for name in truth}
    for seed in range(studies):
        holdout = world.draw(random)
        tallies = resample(
            holdout,
            [resampled_metrics(holdout, "ab", resampled_columns(holdout.sample, [30]))],
            SETTINGS.replicates,
            seed,
        )
        for name, (a, b) in truth.items():
            intervals = (
                tallies[name].estimate(np.array(weights), SETTINGS).bounds for weights in ([1.0, 0], [1.0, -1])
            )
            missed[name].append(
                [not low <= true <= high for (low, high), true in zip(intervals, (a, a - b), strict=True)]
            )
    return {name: np.mean(found, axis=0) for name, found in missed.items()}


def false_verdicts(goal, terms, studies):
    """With four useless models: how often one is said to beat random, and how often model a is ruled out as best."""
    random = np.random.default_rng(3)
    decisions = [
        compare_models(World().draw(random, "abcd"), GOALS[goal], terms, replace(SETTINGS, seed=seed)).decision
        for seed in range(studies)
    ]
    return np.mean([(one.model is not None, "a" not in one.contenders) for one in decisions], axis=0)


def main(studies=1000):
    print("Share of 95% intervals that miss, for one model / for a paired difference:", *METRICS)
    for varying in (False, True):
        for name, options in WORLDS.items():
            found = misses(World(varying=varying, **options), studies).values()
            print(
                "real effect," if varying else "useless,", name, *(f"| {a:.1%} / {b:.1%}" for a, b in found), flush=True
            )
    for goal, terms in AIMS.items():
        print(goal, "shipped {:.1%}, ruled out {:.1%}".format(*false_verdicts(goal, terms, studies)), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
