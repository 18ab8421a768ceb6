"""Real units from our stored studies. A simulated study draws from one of them, with replacement."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
import polars as pl

import upliftstudy
from tests.helpers import ROOT, claim, spec
from upliftstudy.inference.interval import Settings, is_constant
from upliftstudy.inference.two_samples import Side

IHDP = (
    "ihdp",
    "ihdp_rerandomized",
    "ihdp_tuned_qini/*",
    "selectors/ihdp",
    "selectors/ihdp_disjoint",
    "selectors/ihdp_forest",
)
SMALLER = ("ihdp_xgboost", "acic2016", "selectors/revenue", "selectors/synthetic")
UNUSED_IN_TUNING = ("ihdp_tuned_auuc", "selectors/acic2016", "revenue_synthetic", "tails_skewed")
RANGES = {"alignment": (-1, 1), "concordance": (0, 1), "paired_gap": (-2, 2)}


def settings(method, ends=None):
    """With fewer draws than the default, which only adds noise to each bound."""
    return Settings(method, replicates=2000, range=ends)


@dataclass(frozen=True)
class Population(Side):
    @cached_property
    def mean(self):
        return self.values.mean()

    @cached_property
    def typical(self):
        """Two units that are drawn with replacement can be the same one, and come in either order."""
        return np.median(np.add.outer(self.values, self.values)) / 2

    def rows(self, random, count):
        return random.integers(len(self.values), size=count)

    def take(self, rows):
        return Side(self.values[rows], None if self.levels is None else self.levels[rows], self.range)

    def draw(self, random, count):
        return self.take(self.rows(random, count))


def table_of(study):
    return pl.read_parquet(ROOT / "studies" / study / "results.parquet")


@cache
def means_of(study, metric="sqrt_pehe"):
    """A row for each model, and a column for each instance."""
    rows = table_of(study).filter(stage="evaluate", status="ok", yardstick=False)
    wide = rows.pivot("model", index="instance", values=metric, aggregate_function="mean", sort_columns=True)
    return wide.sort("instance").drop("instance").drop_nulls().to_numpy().T


def lead(own, rival):
    return Population(rival - own, np.sort(np.column_stack([own, rival])))


@cache
def leads(studies, metric="sqrt_pehe"):
    return [lead(*pair) for study in studies for pair in combinations(means_of(study, metric), 2)]


@cache
def log_ratios(studies):
    return [Population(np.log(rival / own)) for study in studies for own, rival in combinations(means_of(study), 2)]


@cache
def errors(study):
    return [Population(own, np.column_stack([own, own])) for own in means_of(study)]


@cache
def with_a_range(study):
    """How four metrics agree with `sqrt_pehe`, in three ways, and each model's rank."""
    statistics = {
        f"{kind} of {metric}": {"kind": kind, "metric": metric, "reference": "sqrt_pehe"}
        | ({"baseline": "qini"} if kind == "paired_gap" else {})
        for kind in RANGES
        for metric in ("qini", "auuc", "auuc_gain", "uplift_at_30")
        if (kind, metric) != ("paired_gap", "qini")
    }
    claims = [claim(statistic, id=name, interval={"method": "t"}) for name, statistic in statistics.items()]
    result = upliftstudy.check(spec(*claims), table_of(study))
    found = [
        Population(result.units(name)["value"].to_numpy(), range=RANGES[one["kind"]])
        for name, one in statistics.items()
    ]
    ranks = 1.0 + means_of(study).argsort(axis=0).argsort(axis=0)
    found += [Population(own, range=(1, len(ranks))) for own in ranks]
    return [one for one in found if not is_constant(one.values)]
