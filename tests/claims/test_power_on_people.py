"""Power on a holdout: the planned shares of the arms, and a pilot's noise with an assumed effect."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import norm

import upliftstudy
from tests.helpers import A_OVER_B, claim, results, spec
from upliftstudy import InputError

TOP = {"kind": "mean", "metric": "uplift_at_30", "model": "s"}


def pilot(rows=2000, noise=(1, 1), effect=0.2):
    random, treated = np.random.default_rng(0), np.arange(rows) % 2
    outcome = effect * treated + random.normal(0, np.array(noise)[treated])
    return pl.DataFrame({"t": treated, "y": outcome, "s": random.random(rows), "pair": np.arange(rows) // 2})


def power(table, data=None, statistic=TOP, mean=None, **fields):
    data = {"treatment": "t", "outcome": "y", "scores": ["s"]} | (data or {})
    return upliftstudy.power(spec(claim(statistic, **{"unit": "row"} | fields), data=data), table, mean=mean).tidy()


def needed(*arguments, **options):
    return power(*arguments, **options)["n_for_80"][0]


@pytest.mark.parametrize(("share", "noise"), [(None, (1, 1)), (0.9, (1, 1)), (0.9, (1, 3)), (0.25, (1, 3))])
def test_the_size_is_the_textbook_one_for_the_planned_share_and_the_assumed_effect(share, noise):
    variance = noise[1] ** 2 / (share or 0.5) + noise[0] ** 2 / (1 - (share or 0.5))
    textbook = (norm.ppf(0.975) + norm.ppf(0.8)) ** 2 * variance / 0.05**2 / 0.3
    assert needed(pilot(4000, noise), {"propensity": share}, mean=0.05) == approx(textbook, rel=0.15)


@pytest.mark.parametrize(
    ("data", "statistic", "unit"),
    [
        ({}, TOP | {"metric": "uplift_at_30_weighted"}, "row"),
        ({"cost": 1, "budget": 0.3}, TOP | {"metric": "gain"}, "row"),
        ({}, TOP, "store"),
    ],
)
def test_a_planned_share_of_nine_tenths_needs_more_whatever_is_measured(data, statistic, unit):
    table = pilot(effect=0.3).with_columns(store=pl.col("pair") // 4 * 2 + pl.col("t"))
    table = table.drop("store") if unit == "row" else table
    even, uneven = (needed(table, data | {"propensity": one}, statistic, 0.03, unit=unit) for one in (0.5, 0.9))
    assert uneven / even == approx(0.25 / 0.09, rel=0.25)


def test_a_pilot_is_no_early_look():
    assert needed(pilot(), planned={"units": 50_000}) == needed(pilot())


def test_a_pilot_that_was_not_randomized_is_of_no_use():
    log = pilot().with_columns(t=pl.col("s") > 0.5)
    assert "randomized is doubted" in power(log, {"propensity": 0.9})["notes"][0][0]


def test_on_a_table_an_assumed_mean_keeps_the_spread_of_the_pilot():
    table, plan = results(20), spec(claim(A_OVER_B, interval={"method": "t"}))
    found = upliftstudy.check(plan, table).tidy().row(0, named=True)
    sd = (found["conf_high"] - found["estimate"]) / 2.093 * 20**0.5
    together, by_hand = (upliftstudy.power(plan, mean=sd / 2, **one).tidy() for one in ({"pilot": table}, {"sd": sd}))
    assert together["n_for_80"][0] == by_hand["n_for_80"][0] == 34
    with pytest.raises(InputError, match="takes the place of a pilot"):
        upliftstudy.power(plan, table, mean=1, sd=1)
