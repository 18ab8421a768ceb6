"""A small trial with three arms, in which mail moves those high in x and a call those low in it."""

import numpy as np
import polars as pl

import upliftstudy

ARMS, GOOD = ["mail", "call"], ["good_mail", "good_call"]
ROLES = {"treatment": "arm", "outcome": "y", "control": "none", "treated": ARMS, "scores": {"good": GOOD}}
FLAGS = [
    "--treatment", "arm", "--outcome", "y", "--control", "none", "--treated", "mail", "--treated", "call",
    "--score", "good=good_mail,good_call", "--replicates", 100,
]  # fmt: skip


def campaign(rows=4000, seed=0, varies=1, level=(0, 0)):
    random = np.random.default_rng(seed)
    x, arm = random.random(rows), random.choice(["none", *ARMS], rows)
    effects = np.c_[0.6 * x - 0.1, 0.5 - 0.6 * x]
    chance = 0.2 + np.select([arm == "mail", arm == "call"], list((varies * effects + level).T))
    return pl.DataFrame(
        {
            "arm": arm,
            "y": (random.random(rows) < chance) * 1,
            "x": x,
            **dict(zip(GOOD, (effects + random.normal(0, 0.02, (rows, 2))).T, strict=True)),
            "postage": random.uniform(0.5, 1.5, rows),
            "store": random.integers(80, size=rows),
        }
    )


def allocate(frame, **options):
    return upliftstudy.allocate(frame, **ROLES | {"cost": [1, 2], "budget": 0.6, "replicates": 200} | options)
