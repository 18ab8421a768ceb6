"""Claims on one holdout: against random targeting, and checked as the trial grows."""

from functools import partial

import numpy as np
import polars as pl

import upliftstudy
from tests.helpers import claim, spec
from tests.simulations.harness import Rate, Simulation

TITLE, ORDER = "Claims on a holdout", 51

DATA = {"treatment": "t", "outcome": "y", "scores": ["s"]}
ON_ROWS = {"unit": "row", "interval": {"replicates": 200}}
LOOKS, PLANNED = 12, 2400


def passes(frame, *claims):
    return list(upliftstudy.check(spec(*claims, data=DATA), frame).tidy()["verdict"] == "pass")


def trial(random, rows, effect=0.0, share=0.5, spread=0.0):
    """The score is noise. A `spread` makes the outcome a lognormal revenue."""
    treated = random.random(rows) < share
    outcome = (random.random(rows) < 0.2 + effect * treated) * random.lognormal(0, spread, rows)
    return pl.DataFrame({"t": treated, "y": outcome, "s": random.random(rows)})


def random_scores(random):
    frame, statistic = trial(random, 1000, effect=0.3), {"metric": "auuc", "model": "s"}
    return passes(frame, claim(statistic | {"kind": "model_difference", "baseline": "random"}, **ON_ROWS))


def plain_z(frame):
    """Of the uplift in the top 30%."""
    treated, outcome, score = (column.to_numpy() for column in frame)
    arms = [outcome[(score > np.quantile(score, 0.7)) & (treated == arm)] for arm in (True, False)]
    if min(map(len, arms)) < 2 or not (variance := sum(arm.var(ddof=1) / len(arm) for arm in arms)):
        return 0
    return (arms[0].mean() - arms[1].mean()) / variance**0.5


def twelve_looks(random, **design):
    whole, statistic = trial(random, PLANNED, **design), {"kind": "mean", "metric": "uplift_at_30", "model": "s"}
    planned = claim(statistic, planned={"units": PLANNED}, **ON_ROWS)
    looks = [whole[: PLANNED * look // LOOKS] for look in range(1, LOOKS + 1)]
    plain = np.array([plain_z(look) for look in looks])
    # To save time, a look is checked only if it is near a pass: 3 standard errors early, and 2 at the end.
    near = plain > np.append(np.full(LOOKS - 1, 2.4), 1.5)
    return [any(passes(looks[at], planned)[0] for at in np.flatnonzero(near)), bool((plain > 1.96).any())]


LOOKED = [Rate("passes at some look", 0.035), Rate("the same, by a plain z test", 0.035, known_to_fail=True)]

SIMULATIONS = [
    Simulation(
        "Random scores and a large effect; `auuc` against `baseline: random`",
        random_scores,
        [Rate("passes", 0.035)],
        quick=30,
    ),
    Simulation(
        "No effect; `uplift_at_30` is checked at twelve looks up to 2,400 rows", twelve_looks, LOOKED, quick=200
    ),
    Simulation("The same, on revenue with 85% treated", partial(twelve_looks, share=0.85, spread=1), LOOKED),
]
