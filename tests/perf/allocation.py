"""`allocate` beside solving each replicate again, and its memory. Run with `python -m tests.perf.allocation`."""

import pathlib
import statistics
import tempfile
import time

import numpy as np
import polars as pl

from tests.holdout.policy.oracles import holdout_of, terms_of, trial_of
from tests.perf.measuring import time_and_memory
from upliftstudy.holdout.allocation import allocate_models
from upliftstudy.holdout.policy.path import Path
from upliftstudy.inference.interval import Settings

REPLICATES, THEIR_REPLICATES, BUDGET = 200, 10, 0.5


def problem(rows, arms):
    random = np.random.default_rng(0)
    scores, costs = random.normal(0.1, 0.1, (rows, arms)), random.uniform(0.05, 2, (rows, arms))
    return random.integers(arms + 1, size=rows), random.normal(size=rows), costs, {"m": scores}


def processor_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def speed():
    given = problem(100_000, 4)
    trial, scores = trial_of(*given), given[-1]["m"]
    random = np.random.default_rng(1)

    def solving_again():
        """Half-samples, as maq draws, each through our own solver. It gives one model's gain, and no baseline."""
        for _ in range(THEIR_REPLICATES):
            rows = np.flatnonzero(random.random(len(scores)) < 0.5)
            path = Path.by_return(trial.people.take(rows), scores[rows])
            path.totals([path.at_budget(BUDGET)])

    def ours(replicates):
        terms, settings = terms_of(given[2], [BUDGET]), Settings("bootstrap", 0.95, replicates)
        return lambda: allocate_models(holdout_of(*given), terms, settings)

    times = [[processor_seconds(work) for work in (solving_again, ours(REPLICATES), ours(1000))] for _ in range(5)]
    theirs, few, many = map(statistics.median, zip(*times, strict=True))
    each = theirs / THEIR_REPLICATES
    print(f"100K people, 4 arms: solving again takes {each * 1000:.1f} ms a replicate")
    for replicates, took in ((REPLICATES, few), (1000, many)):
        print(f"{replicates} replicates, all baselines: {took:.2f} s, {each * replicates / took:.1f} times as fast")


def flags(arms):
    treated = [part for arm in range(1, arms + 1) for part in ("--treated", arm)]
    scores, costs = (",".join(f"{kind}{arm}" for arm in range(arms)) for kind in "sc")
    roles = ["--treatment", "arm", "--outcome", "y", "--control", 0, *treated]
    return [*roles, "--score", f"m={scores}", "--cost", costs, "--budget", BUDGET]


def people(rows, arms):
    random = np.random.default_rng(0)
    scores = {f"s{arm}": random.normal(0.1, 0.1, rows) for arm in range(arms)}
    costs = {f"c{arm}": random.uniform(0.05, 2, rows).round(2) for arm in range(arms)}
    return pl.DataFrame({"arm": random.integers(arms + 1, size=rows), "y": random.normal(size=rows), **scores, **costs})


def memory(folder):
    people(1_000_000, 10).write_parquet(trial := folder / "trial.parquet")
    print("1M people, 10 arms: {:.1f} s, {:.2f} GB".format(*time_and_memory("allocate", trial, *flags(10))))
    people(100_000, 3).write_parquet(trial)
    ids = pl.format("customer-{}", pl.int_range(pl.len()).cast(pl.String).str.zfill(11))
    new = people(10_000_000, 3).drop("arm", "y").with_columns(id=ids)
    new.write_parquet(folder / "new.parquet")
    new.write_csv(folder / "new.csv", float_precision=6)
    del new
    for kind in ("parquet", "csv"):
        listing = [
            "--apply",
            folder / f"new.{kind}",
            "--id",
            "id",
            "--deploy",
            "m",
            "--assignments",
            folder / f"list.{kind}",
        ]
        took = time_and_memory("allocate", trial, *flags(3), *listing)
        print("a list of 10M people, 3 arms, {}: {:.1f} s, {:.2f} GB".format(kind, *took))


if __name__ == "__main__":
    speed()
    with tempfile.TemporaryDirectory() as folder:
        memory(pathlib.Path(folder))
