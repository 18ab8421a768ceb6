"""Sound and broken holdouts, for the tests and the simulations. Each draws a frame and the options that it needs."""

import numpy as np
import polars as pl

from upliftstudy.predictions.assumptions import assess_holdout
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.reading import read_predictions
from upliftstudy.spec.roles import Roles
from upliftstudy.tables.reading import open_table


def assessed(frame, cluster=None, assume=(), **roles):
    roles = Roles(**{"treatment": "t", "outcome": "y", "scores": "s*"} | roles)
    return assess_holdout(with_nuisances(read_predictions(open_table(frame), roles, cluster)), assume)


def people(random, rows=2000, chance=0.5, models=2, treated=None):
    """`chance` may be a function of x, which the scores follow and which raises the outcome. There is no effect."""
    x = random.random(rows)
    chance = np.broadcast_to(chance(x) if callable(chance) else chance, rows)
    treated = random.random(rows) < chance if treated is None else treated
    scores = {f"s{model}": x + random.normal(0, 0.02 + 0.2 * model, rows) for model in range(models)}
    return pl.DataFrame(
        {"t": treated * 1, "y": (random.random(rows) < 0.1 + 0.3 * x) * 1, "x": x, "e": chance} | scores
    )


def with_bystanders(random, frame):
    """Columns that name neither people nor randomized groups, though their values repeat."""
    rows, t, x = frame.height, frame["t"].to_numpy(), frame["x"].to_numpy()
    region, item = random.integers(12, size=rows), random.integers(60, size=rows)
    return frame.with_columns(
        id=random.permutation(rows),
        age=(18 + 60 * x).astype(int),
        income=(1500 * x).astype(int),
        postcode=random.integers(rows // 2, size=rows),
        region=region,
        variant=pl.Series(np.where(t, np.array(["mail A", "mail B", "mail C"])[region % 3], "none")),
        cell=pl.Series([f"{arm}-{one}" for arm, one in zip(t, region, strict=True)]),
        opened=t * (random.random(rows) < 0.4),
        batch=pl.Series(np.where(t, item, np.nan)),
        money=np.round(random.lognormal(3, 0.3, rows) + 80 * t),
        purchases=np.round((random.random(rows) < 0.1 + 0.3 * t) * random.lognormal(3, 1, rows), 2),
        checkout=(item + 10.25) * (1 - 0.13 * t),
        amount_paid=10 * item + 10 - 3 * t,
    )


def in_stores(random, stores=40, rows=2000, share=0.5):
    """Whole stores are treated. They differ in size and in their scores."""
    store = random.choice(stores, rows, p=random.dirichlet(np.full(stores, 3)))
    frame = people(random, rows, treated=(random.permutation(stores) < share * stores)[store])
    return frame.with_columns(g=store, s0=frame["s0"] + random.normal(0, 0.5, stores)[store])


def stacked(random, times=5):
    """Repetitions of cross-fitting: the same people, with other scores each time."""
    once = people(random, 2000 // times).with_row_index("k")
    return pl.concat([once.with_columns(pl.col("s0", "s1") + random.normal(0, 0.1, once.height)) for _ in range(times)])


def in_both_arms(random, redrawn=False):
    once = people(random).with_columns(k=random.permutation(2000))
    return pl.concat([once, once[:400].with_columns(t=random.integers(2, size=400) if redrawn else 1 - pl.col("t"))])


def thinned_controls(random):
    frame = people(random, 4000)
    return frame.filter((pl.col("t") == 1) | (random.random(4000) < 0.1)).with_columns(w=10 - 9 * pl.col("t"))


def by_postcode(random):
    code = random.integers(1000, size=2000)
    return people(random).with_columns(postcode=code, s0=random.random(1000)[code]).drop("s1")


def ramped(random):
    """The treated share went from 10 to 50%, while the people drifted."""
    late = random.random(4000) < 0.5
    return people(random, 4000, np.where(late, 0.5, 0.1)).with_columns(pl.col("s0", "s1") + 0.2 * late)


def in_campaigns(random, shares):
    """The scores say nothing of the campaign."""
    later = random.random(4000) < 0.5
    frame = people(random, 4000, np.where(later, *shares))
    return frame.with_columns(campaign=np.where(later, "autumn", "spring"), week=random.integers(52, size=4000))


SOUND = {
    "2 models": lambda random: (people(random), {}),
    "20 models, 5% in the control": lambda random: (people(random, 1000, 0.95, 20), {}),
    "13 other columns, some caused by the treatment": lambda random: (with_bystanders(random, people(random)), {}),
    "scores of five values": lambda random: (people(random).with_columns((pl.col("s0", "s1") * 2).round()), {}),
    "two campaigns with one treated share": lambda random: (in_campaigns(random, (0.7, 0.7)), {}),
    "scores by postcode": lambda random: (by_postcode(random), {}),
    "a given propensity from 5 to 95%": lambda random: (
        people(random, chance=lambda x: 0.05 + 0.9 * x),
        {"propensity": "e"},
    ),
    "lognormal weights": lambda random: (
        people(random, chance=0.85).with_columns(w=random.lognormal(0, 1.5, 2000)),
        {"weight": "w"},
    ),
    "controls thinned and weighted": lambda random: (thinned_controls(random), {"weight": "w"}),
    "40 stores as the clusters, 8 treated": lambda random: (in_stores(random, share=0.2), {"cluster": "g"}),
    "stacked repetitions, clustered": lambda random: (stacked(random), {"cluster": "k"}),
}
NOT_RANDOMIZED = {
    "90% of the top scores were mailed, and 10% of the rest": lambda random: (
        people(random, chance=lambda x: np.where(x > 0.7, 0.9, 0.1)),
        {},
    ),
    "the treated share went from 10 to 50%": lambda random: (ramped(random), {}),
    "two campaigns, 50% and 90% treated": lambda random: (in_campaigns(random, (0.5, 0.9)), {}),
    "middling scores are treated more": lambda random: (
        people(random, chance=lambda x: 0.4 + 0.2 * (abs(x - 0.5) < 0.25)),
        {},
    ),
    "the chance rises and falls six times": lambda random: (
        people(random, chance=lambda x: 0.5 + 0.2 * np.sin(12 * np.pi * x)),
        {},
    ),
    "the top 3% were all treated": lambda random: (people(random, 4000, lambda x: np.where(x > 0.97, 1, 0.5)), {}),
}
NOT_INDEPENDENT = {
    "five repetitions stacked": lambda random: (stacked(random), {}),
    "each customer three times, with no id": lambda random: (pl.concat([people(random, 700)] * 3), {}),
    "a fifth of the users in both arms": lambda random: (in_both_arms(random), {}),
    "a fifth of the users in both arms, with no id": lambda random: (in_both_arms(random).drop("k"), {}),
    "a fifth of the users assigned again": lambda random: (in_both_arms(random, redrawn=True), {}),
    "40 stores were assigned": lambda random: (in_stores(random), {}),
}
