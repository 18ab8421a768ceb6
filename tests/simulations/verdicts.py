"""How often `compare` ships. Run with `python -m tests.simulations.verdicts [PART [TRIALS]]`."""

import itertools
import sys
from dataclasses import replace

import numpy as np

from upliftstudy.holdout.bootstrap import resample
from upliftstudy.holdout.comparison import compare_models
from upliftstudy.holdout.goals import GOALS, Terms, above_zero
from upliftstudy.holdout.ranking.resampled_metrics import lead_of, resampled_metrics
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import column_of
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import Predictions

SETTINGS = Settings("bootstrap", replicates=200)
LIMIT = 0.035
SHARES, RATES, BUDGETS = (0.5, 0.7, 0.85, 0.95), (0.005, 0.02, 0.05, 0.2), (5, 10, 30, 50)
COLUMNS = [column_of("qini"), *(column_of("uplift_at_P", percent=budget) for budget in BUDGETS)]


def trial(random, rows=8000, share=0.5, rate=0.05, lift=0.0, effect=0.0, models=1, noise=0.0):
    """Treatment adds `effect`, and from −`lift` to `lift` more with x. Each score is x plus noise."""
    x, treated = random.random(rows), random.random(rows) < share
    outcome = random.random(rows) < rate + treated * (effect + lift * (2 * x - 1))
    scores = {f"m{index}": x + noise * random.standard_normal(rows) for index in range(models)}
    return Predictions(scores, Sample(treated, outcome * 1.0))


def clearing(trials, floored=True, draws=1, **design):
    """By metric, how often the lead clears 0, and how often the metric does. Nothing ships unless the lead does."""
    random, cleared = np.random.default_rng(draws), []
    for seed in range(trials):
        holdout = trial(random, **design)
        probe = resampled_metrics(holdout, ["m0"], COLUMNS)
        tallies = resample(holdout, [probe if floored else replace(probe, floors={})], SETTINGS.replicates, seed)
        names = [(lead_of(column.name), column.name) for column in COLUMNS]
        cleared.append([[above_zero(tallies[name].estimate(np.ones(1), SETTINGS)) for name in two] for two in names])
    return np.mean(cleared, axis=0).T


def decisions(trials, goal, terms, **design):
    random = np.random.default_rng(1)
    for seed in range(trials):
        yield compare_models(trial(random, **design), GOALS[goal], terms, replace(SETTINGS, seed=seed)).decision


def _row(*cells):
    print(*(" ".join(f"{one:.1%}" for one in cell) if np.ndim(cell) else cell for cell in cells), sep=" | ", flush=True)


def grid(trials=1000):
    """Of 160 noisy rates some exceed the limit by luck, so those designs are measured again, longer and afresh."""
    _row("treated", "events", f"lead clears 0: qini, budgets {BUDGETS}", "a claim that the metric is above 0 passes")
    for share, rate in itertools.product(SHARES[::-1], RATES):
        _row(share, rate, *(found := clearing(trials, share=share, rate=rate)))
        if found.max() > LIMIT:
            _row("again", rate, *clearing(4 * trials, draws=2, share=share, rate=rate))


def power(trials=1000):
    _row("balanced, events", "with the floor", "without")
    for rate, lift in ((0.005, 0.005), (0.02, 0.015), (0.2, 0.045)):
        _row(rate, *(clearing(trials, floored, rate=rate, lift=lift)[0] for floored in (True, False)))


def threshold(trials=1000):
    designs = {
        "useless": {},
        "useless, four models": {"models": 4, "noise": 9},
        "useless, 85% treated, 4% events": {"share": 0.85, "rate": 0.04, "rows": 8000},
        "real": {"lift": 0.1},
    }
    for name, design in designs.items():
        found = decisions(
            trials, "threshold", Terms((30,), cost=0.02), **{"rows": 2000, "rate": 0.2, "effect": 0.02} | design
        )
        _row(name, [np.mean([one.action == "ship" for one in found])])


def selection(trials=200):
    """Equal models, so whichever is picked has the same true lead."""
    design = {"models": 50, "noise": 1, "rate": 0.2, "lift": 0.07}
    x, noise = np.random.default_rng(0).random(10**7), np.random.default_rng(1).standard_normal(10**7)
    truth = design["lift"] * np.mean(2 * x[x + noise > np.quantile(x + noise, 0.7)] - 1)
    found = list(decisions(trials, "budget", Terms((30,)), **design))
    winner, honest = np.transpose([(one.prospect.lead.value, one.lead_after_selection) for one in found])
    error = honest.std() / trials**0.5
    print(f"true lead {truth:.4f}, the winner's {winner.mean():.4f}, after selection {honest.mean():.4f} ± {error:.4f}")


if __name__ == "__main__":
    for part in (grid, power, threshold, selection):
        if sys.argv[1:2] in ([], [part.__name__]):
            part(*map(int, sys.argv[2:]))
