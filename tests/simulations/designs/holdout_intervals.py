"""The intervals of one holdout: of a ranking's metrics, and of an allocation's gains."""

from dataclasses import dataclass
from functools import cached_property, partial
from statistics import NormalDist

import numpy as np
import polars as pl

from tests.holdout.policy.oracles import trial_of
from tests.simulations.harness import Rate, Simulation, misses
from upliftstudy.holdout.bootstrap import resample
from upliftstudy.holdout.policy.path import Path
from upliftstudy.holdout.policy.policies import Appraiser
from upliftstudy.holdout.policy.trial import GAIN, Participants
from upliftstudy.holdout.ranking.resampled_metrics import lead_of, resampled_metrics
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import column_of
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.predictions import Predictions

TITLE, ORDER = "Intervals on a holdout", 49

SETTINGS = Settings("bootstrap", replicates=200)
# For an effect of 1 + z, ranked by a standard normal z.
TOP_30, RATE_QINI = NormalDist().pdf(NormalDist().inv_cdf(0.7)) / 0.3, 1 / (2 * np.sqrt(np.pi))
COSTS = np.array([1.0, 2.0])


def binary(random, rows=2000, rate=0.3, lift=0.2, share=0.5, cluster_size=1, levels=0):
    """The effect rises evenly from 0 to `lift` with the score. The truths are those that `missed` lists."""
    cluster = np.arange(rows) // cluster_size
    x, shared, assigned = random.random((3, cluster[-1] + 1))[:, cluster]
    treated = assigned < share
    outcome = random.random(rows) < rate * (0.4 + 1.2 * shared) + treated * lift * x
    holdout = Predictions(
        {"m": np.floor(x * levels) if levels else x},
        Sample(treated, outcome * 1.0),
        clusters=cluster if cluster_size > 1 else None,
    )
    top, area = (5 / 6, 2 / 27) if levels == 3 else (0.85, 1 / 12)
    return holdout, (lift * top, lift * (top - 0.5), lift * area)


def out_of_fold(random, rows=2000):
    """A linear T-learner's out-of-fold scores, where the effect is constant and so no score has a lead."""
    x, treated = np.column_stack([np.ones(rows), random.standard_normal((rows, 5))]), random.random(rows) < 0.5
    outcome, folds, score = treated + random.standard_normal(rows), np.arange(rows) % 3, np.empty(rows)
    for fold in range(3):
        arms = ((folds != fold) & (treated == arm) for arm in (True, False))
        with_it, without = (np.linalg.lstsq(x[arm], outcome[arm])[0] for arm in arms)
        score[folds == fold] = x[folds == fold] @ (with_it - without)
    return Predictions({"m": score}, Sample(treated, outcome), folds=folds), (1, 0, 0)


def downsampled(random, rows=20_000):
    """A tenth of the non-responders are kept."""
    x, treated = random.random(rows), random.random(rows) < 0.5
    outcome = random.random(rows) < 0.03 + treated * 0.04 * x
    kept = outcome | (random.random(rows) < 0.1)
    sample = Sample(treated, outcome * 1.0, weight=np.where(outcome, 1.0, 10)).take(kept)
    return Predictions({"m": x[kept]}, sample), (0.034, 0.014, 0.04 / 12)


def heavy_rows(random, rows=2000):
    treated, (outcome, score) = random.random(rows) < 0.5, random.standard_normal((2, rows))
    return Predictions({"m": score}, Sample(treated, outcome, weight=np.where(np.arange(rows) < 8, 1e3, 1))), (0, 0, 0)


def confounded(random, rows=1000, cluster_size=1, fitted=False):
    cluster = np.arange(rows) // cluster_size
    x, shared = random.standard_normal((4, rows)), random.standard_normal((2, cluster[-1] + 1))[:, cluster]
    x[1] = shared[0]
    chance = 1 / (1 + np.exp(0.3 - 0.8 * x[1]))
    treated = random.random(cluster[-1] + 1)[cluster] < chance
    base = x[1] + np.sin(2 * x[2]) + 0.3 * x[1] ** 2
    outcome = base + treated * (1 + x[0]) + 0.5 * shared[1] + random.standard_normal(rows)
    # The given outcome models are wrong on purpose.
    sample = Sample(treated, outcome) if fitted else Sample(treated, outcome, chance, mu0=x[1], mu1=x[1] + 1)
    features, clusters = pl.DataFrame(x.T) if fitted else None, cluster if cluster_size > 1 else None
    holdout = with_nuisances(Predictions({"m": x[0]}, sample, clusters=clusters, features=features))
    return holdout, (1 + TOP_30, TOP_30, RATE_QINI)


def missed(draw, random, **design):
    """The uplift at 30%, its lead over chance, and the area under the gain curve, each on either side."""
    holdout, truths = draw(random, **design)
    uplift, area = column_of("uplift_at_P", holdout.adjustment, 30), column_of("rate_qini", holdout.adjustment)
    moments = resample(holdout, [resampled_metrics(holdout, ["m"], [uplift, area])], SETTINGS.replicates, 0)
    found = (moments[name].estimate(np.ones(1), SETTINGS) for name in (uplift.name, lead_of(uplift.name), area.name))
    return [[misses(estimate.bounds, truth) for estimate, truth in zip(found, truths, strict=True)]]


@dataclass(frozen=True)
class ThreeArms:
    """A control and two arms. The model sees who responds to which, through noise."""

    rows: int = 3000
    base: float = 0.3
    effect: float = 0.1
    budget: float = 0.4
    shares: tuple = (1 / 3, 1 / 3, 1 / 3)
    cluster_size: int = 1

    def draw(self, random, rows):
        cluster, sizes = np.arange(rows) // self.cluster_size, np.array([1, 1.5])
        need, noise, level = (random.random((3, cluster[-1] + 1, 2))[:, cluster] + random.random((3, rows, 2))) / 2
        effects, arm = self.effect * sizes * 2 * need, random.choice(3, cluster[-1] + 1, p=self.shares)[cluster]
        mean = self.base * (0.4 + 1.2 * level[:, 0]) + np.c_[np.zeros(rows), effects][np.arange(rows), arm]
        return arm, (random.random(rows) < mean) * 1.0, cluster, (need + noise / 2) * sizes / 1.5, effects

    @cached_property
    def truths(self):
        """In a very large population, from its true effects."""
        arm, _, _, scores, effects = self.draw(np.random.default_rng(7), 500_000)
        rows = np.arange(len(arm))
        people = Participants(arm, np.ones(len(arm)), rows, rows, [np.broadcast_to(COSTS, effects.shape), effects])
        path = Path.by_return(people, scores)
        stops, means = [path.at_budget(self.budget)], people.means[1]
        gain = path.totals(stops)[1, 0]
        return gain, gain - path.shares(stops)[0] @ means, gain - self.budget / COSTS[1] * means[1]

    def __call__(self, random):
        arm, outcome, cluster, scores, _ = self.draw(random, self.rows)
        trial = trial_of(arm, outcome, COSTS, {"m": scores}, unit=cluster if self.cluster_size > 1 else None)
        appraiser = Appraiser(trial)
        (own,) = appraiser.options("m", appraiser.paths("m"), [self.budget])
        policies = own.policy, own.policy - own.untargeted, own.policy - appraiser.mixes.alone(1, self.budget)
        found = (trial.estimate(policy, GAIN).bounds for policy in policies)
        return [[misses(bounds, truth) for bounds, truth in zip(found, self.truths, strict=True)]]


MISSES = [Rate("the worst of three intervals misses, a side", 0.04)]
RANKINGS = {
    "A balanced trial of 2,000": partial(missed, binary),
    "Randomized in 100 clusters": partial(missed, binary, cluster_size=20),
    "Three score values": partial(missed, binary, levels=3),
    "2% events in 8,000 rows, 85% treated": partial(missed, binary, rows=8000, rate=0.02, lift=0.004, share=0.85),
    "Out-of-fold scores": partial(missed, out_of_fold),
    "Weights for downsampling": partial(missed, downsampled),
    "Eight rows carry most of the weight": partial(missed, heavy_rows),
    "Confounded in 100 clusters, with wrong outcome models": partial(missed, confounded, rows=2000, cluster_size=20),
    "Confounded, with nuisances fitted from features": partial(missed, confounded, fitted=True),
}
ALLOCATIONS = {
    "Two arms and a control, 3,000 rows": ThreeArms(),
    "The same, in 45 clusters": ThreeArms(rows=2700, cluster_size=60),
    "Two arms, 4% events, 10% in the control, a small budget": ThreeArms(8000, 0.04, 0.005, 0.1, (0.1, 0.45, 0.45)),
}
QUICK = ("Randomized in 100 clusters", "Three score values", "Two arms and a control, 3,000 rows")
SIMULATIONS = [
    Simulation(name, trial, MISSES, quick=100 * (name in QUICK)) for name, trial in (RANKINGS | ALLOCATIONS).items()
]
