"""Small inputs that many tests share."""

import itertools
import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import upliftstudy
from upliftstudy.spec.model import yaml_text

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-c", "import _upliftstudy_launcher as launcher; launcher.main()"]
TABLE_B = pl.DataFrame({"t": [1, 0, 1, 0, 1, 0, 1, 0], "y": [1, 0, 1, 0, 0, 0, 0, 1], "s": [4, 4, 3, 3, 2, 2, 1, 1]})
GAP = {"kind": "paired_gap", "metric": "auuc", "baseline": "qini", "reference": "sqrt_pehe"}
A_OVER_B = {"kind": "model_difference", "metric": "qini", "model": "a", "baseline": "b"}


def results(instances=8, models="abcde", repeats=3, folds=2, seed=0):
    """A result table in which earlier models are better, and auuc sees it more clearly than qini."""
    random = np.random.default_rng(seed)
    keys = itertools.product([f"d{index}" for index in range(instances)], models, range(repeats), range(folds))
    table = pl.DataFrame(list(keys), schema=["instance", "model", "repeat", "fold"], orient="row")
    quality = -np.array([models.index(model) for model in table["model"]])
    noise = random.standard_normal((4, table.height))
    return table.with_columns(
        qini=quality + 6 * noise[0],
        auuc=quality + noise[1],
        sqrt_pehe=5 - quality + noise[2],
        policy_risk=0.2 - 0.01 * quality + 0.05 * noise[3],
    )


def per_instance(values, **columns):
    """A table on which the mean of qini for model a has these unit values."""
    names = [f"d{index:04}" for index in range(len(values))]
    return pl.DataFrame({"instance": names, "model": "a", "qini": np.asarray(values, dtype=float), **columns})


def mean_of(values, **options):
    return upliftstudy.mean(per_instance(values), metric="qini", model="a", unit="instance", **options)


def claim(statistic=GAP, **fields):
    usual = {"id": "gap", "level": "signature", "statement": "A claim.", "unit": "instance", "expect": {"above": 0}}
    return {key: value for key, value in (usual | {"statistic": statistic} | fields).items() if value is not None}


def spec(*claims, **fields):
    return {"version": 2, **fields, "claims": list(claims or [claim()])}


def write_spec(*claims, table=None, name="spec.yaml", **fields):
    """In the working folder, beside its table."""
    if "data" not in fields:
        (results() if table is None else table).write_csv("results.csv")
    Path(name).write_text(yaml_text(spec(*claims, **{"data": {"path": "results.csv"}} | fields)), "utf-8")
    return name


def trial(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    x, treated = random.random(rows), random.random(rows) < 0.5
    effect = 0.6 * x - 0.1
    return pl.DataFrame(
        {
            "t": treated * 1,
            "y": (random.random(rows) < 0.2 + treated * effect) * 1,
            "good": effect + random.normal(0, 0.03, rows),
            "noise": random.normal(0.2, 0.1, rows),
            "tau": effect,
            "store": random.integers(60, size=rows),
        }
    )


def observational(rows=1500, seed=0):
    """The effect is 1 + x. z raises both the outcome and the chance of treatment."""
    random = np.random.default_rng(seed)
    x, z, noise = random.standard_normal((3, rows))
    chance = 1 / (1 + np.exp(-z.clip(-2, 2)))
    treated = random.random(rows) < chance
    columns = {"t": treated * 1, "y": 2 * z + treated * (1 + x) + noise, "x": x, "z": z, "e": chance}
    scores = {"good": 1 + x + random.normal(0, 0.3, rows), "noise": random.normal(1, 0.5, rows)}
    return pl.DataFrame(columns | {"mu0": 2 * z, "mu1": 2 * z + 1 + x, "tau": 1 + x} | scores)


needs_causalml = pytest.mark.skipif(not find_spec("causalml"), reason="CausalML is not installed with this Python")


def needs_data(name):
    from upliftstudy.bench.datasets import DATASETS

    present = all(file.find() for file in DATASETS[name].files)
    return pytest.mark.skipif(not present, reason=f"the {name} data are not under UPLIFTSTUDY_DATA or in the cache")


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def overriding(usual, flags):
    """A command's usual words with some flags changed, since most flags may be given only once."""
    once = {"--cost", "--replicates", "--id", "--assignments", "-o", "--outcome", "--treatment", "--apply", "--control"}
    dropped = {at + step for at, word in enumerate(usual) if word in once and word in flags for step in (0, 1)}
    return [*(word for at, word in enumerate(usual) if at not in dropped), *flags]
