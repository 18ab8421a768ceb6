"""Coverage with folds, weights, clusters and fitted nuisances. Run with `python -m tests.simulations.options`."""

import sys
from statistics import NormalDist

import numpy as np
import polars as pl

from upliftstudy.holdout.bootstrap import resample
from upliftstudy.holdout.ranking.resampled_metrics import lead_of, resampled_metrics
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import column_of
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.predictions import Predictions

SETTINGS = Settings("bootstrap", replicates=200)
# For an effect of 1 + z, ranked by a standard normal z.
TOP_30 = NormalDist().pdf(NormalDist().inv_cdf(0.7)) / 0.3
RATE_QINI = 1 / (2 * np.sqrt(np.pi))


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


def confounded(random, rows=1000, cluster_size=1, given=False, weighted=False):
    cluster = np.arange(rows) // cluster_size
    x, shared = random.standard_normal((4, rows)), random.standard_normal((3, cluster[-1] + 1))[:, cluster]
    x[1] = shared[0]
    chance = 1 / (1 + np.exp(0.3 - 0.8 * x[1]))
    treated = random.random(cluster[-1] + 1)[cluster] < chance
    base = x[1] + np.sin(2 * x[2]) + 0.3 * x[1] ** 2
    outcome = base + treated * (1 + x[0]) + 0.5 * shared[1] + random.standard_normal(rows)
    weight = random.lognormal(0, 0.5, rows) if weighted else None
    # The given outcome models are wrong on purpose.
    sample = (
        Sample(treated, outcome, chance, mu0=x[1], mu1=x[1] + 1, weight=weight)
        if given
        else Sample(treated, outcome, weight=weight)
    )
    features, clusters = None if given else pl.DataFrame(x.T), cluster if cluster_size > 1 else None
    return with_nuisances(Predictions({"m": x[0]}, sample, clusters=clusters, features=features)), (
        1 + TOP_30,
        TOP_30,
        RATE_QINI,
    )


DESIGNS = {
    "out-of-fold scores": out_of_fold,
    "weights for downsampling": downsampled,
    "given outcome models, 100 clusters": lambda random: confounded(random, 2000, 20, given=True),
    "fitted nuisances": confounded,
    "fitted nuisances, weights, 200 clusters": lambda random: confounded(random, 1000, 5, weighted=True),
}


def misses(design, trials):
    """How often the intervals of the uplift at 30%, its lead over chance, and RATE exclude the truth."""
    random, missed = np.random.default_rng(4), []
    for seed in range(trials):
        holdout, truths = design(random)
        uplift = column_of("uplift_at_P", holdout.adjustment, 30)
        rate = column_of("rate_qini", holdout.adjustment)
        tallies = resample(holdout, [resampled_metrics(holdout, ["m"], [uplift, rate])], SETTINGS.replicates, seed)
        found = (
            tallies[name].estimate(np.ones(1), SETTINGS) for name in (uplift.name, lead_of(uplift.name), rate.name)
        )
        missed.append([not one.bounds[0] <= truth <= one.bounds[1] for one, truth in zip(found, truths, strict=True)])
    return np.mean(missed, axis=0)


def main(trials=1000):
    print("Share of 95% intervals that miss: uplift at 30% | its lead | rate_qini")
    for name, design in DESIGNS.items():
        print(name, *(f"| {rate:.1%}" for rate in misses(design, trials)), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
