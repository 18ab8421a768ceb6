"""Doubly robust metrics, from given or fitted nuisances."""

import sys

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests import oracles
from tests.helpers import claim, observational, spec, trial
from upliftstudy import InputError, metrics
from upliftstudy.predictions import learners, nuisances

COLUMNS = {"treatment": "t", "outcome": "y", "scores": ["good", "noise"]}
GIVEN = {"propensity": "e", "mu0": "mu0", "mu1": "mu1"}
FLAGS = ("--treatment", "t", "--outcome", "y", "--score", "good")


def scored(table, **options):
    return upliftstudy.score(table, **COLUMNS | options).tidy().row(0, named=True)


def compare(table, **options):
    return upliftstudy.compare(table, **COLUMNS | {"replicates": 200} | options)


@pytest.mark.parametrize(("seed", "digits"), [(0, 0), (1, 1), (2, 9)])
def test_the_definitions(seed, digits):
    table = observational(83, seed).with_columns(pl.col("good").round(digits))
    expected = oracles.robust_metrics(*(table[name].to_list() for name in ("good", "t", "y", "e", "mu0", "mu1")))
    found = scored(table, **GIVEN)
    assert {name: found[name] for name in expected} == approx(expected)
    roles = {role: table[column] for role, column in GIVEN.items()}
    assert metrics.uplift_at(table["good"], table["t"], table["y"], 30, **roles) == approx(expected["uplift_at_30_dr"])


@pytest.mark.parametrize("wrong", [{"e": 0.5}, {"mu0": 0.0, "mu1": 0.0}])
def test_one_right_nuisance_is_enough(wrong):
    found = scored(observational(60_000).with_columns(**wrong), **GIVEN, effect="tau")
    assert found["uplift_at_30_dr"] == approx(found["true_uplift_at_30"], abs=0.15)
    assert found["uplift_at_30"] > found["true_uplift_at_30"] + 1


@pytest.mark.parametrize("roles", [GIVEN, {"propensity": "e"}])
def test_a_model_and_three_times_it_no_longer_tie(roles):
    table = observational(4000).with_columns(noise=3 * pl.col("good"))
    found = compare(table, **roles, goal="effect")
    assert (found.verdict["model"], found.verdict["contenders"]) == ("good", ["good"])
    assert found.tidy("differences").filter(metric="dr_loss")["conf_high"].item() < 0
    assert [one for one in found.warnings if '"noise" does worse than a constant effect' in one]
    slopes = found.tidy().filter(metric="calibration_slope")["estimate"]
    assert slopes[0] == approx(3 * slopes[1])


def test_the_chance_of_a_loss_is_that_of_the_best_constant():
    table = observational(300)
    chance = dict(compare(table, **GIVEN).tidy().filter(model="good")["metric", "chance"].rows())
    constants = {str(level): pl.lit(level) for level in np.arange(0, 2, 0.02)}
    losses = upliftstudy.score(table.with_columns(**constants), **COLUMNS | GIVEN | {"scores": list(constants)}).tidy()
    assert [chance[name] for name in ("dr_loss", "r_loss")] == approx(
        losses["dr_loss", "r_loss"].min().row(0), abs=2e-4
    )
    assert losses["calibration_slope"].is_null().all()


def test_each_goal_decides_by_its_robust_metric():
    aims = [{}, {"goal": "budget", "at": 20}, {"goal": "effect"}, {"goal": "threshold", "cost": 1}]
    verdicts = [compare(observational(4000), **GIVEN, **aim).verdict for aim in aims]
    assert [one["metric"] for one in verdicts] == ["rate_qini_dr", "uplift_at_20_dr", "dr_loss", "threshold_profit"]
    assert {one["model"] for one in verdicts} == {"good"}
    # Treating the half whose effect exceeds 1 gains the mean of max(x, 0).
    assert verdicts[3]["profit"]["conf_low"] < 0.39 < verdicts[3]["profit"]["conf_high"]


def test_adjust_counts_beside_a_propensity():
    table = observational()
    found = compare(table, propensity="e", adjust="mu0", goal="budget", at=30)
    widths = dict(found.tidy().filter(model="good").select("metric", pl.col("conf_high") - pl.col("conf_low")).rows())
    assert found.verdict["metric"] == "uplift_at_30_weighted_residual"
    assert widths["uplift_at_30_weighted_residual"] < 0.7 * widths["uplift_at_30_weighted"]


def test_features_may_be_text_or_have_gaps():
    table = observational(3000).with_columns(
        band=(pl.col("z") * 3).round().cast(pl.String) + " band", x=pl.when(pl.col("noise") > 0.5).then("x"), blank=None
    )
    found = compare(table, features=["band", "x", "blank"], effect="tau")
    rows = {row["metric"]: row for row in found.tidy().filter(model="good").iter_rows(named=True)}
    truth = rows["true_uplift_at_30"]["estimate"]
    assert (
        rows["uplift_at_30_dr"]["conf_low"]
        < truth
        < rows["uplift_at_30_dr"]["conf_high"]
        < rows["uplift_at_30"]["conf_low"]
    )
    text = " ".join(found.summary().split())
    assert not [
        words for words in ("Cross-fitted in 5 folds", "was clipped in", "effective sample size") if words not in text
    ]


def test_fits_depend_on_no_order_and_no_seed():
    table, wanted = observational(300), ("dr_loss", "rate_qini_dr")
    first = scored(table, features=["x", "z"])
    again = compare(table.reverse(), features=["z", "x"], seed=3).tidy().filter(model="good")
    assert [again.filter(metric=name)["estimate"].item() for name in wanted] == approx([first[name] for name in wanted])


def test_no_row_is_predicted_by_a_fit_that_saw_its_cluster():
    random, cluster = np.random.default_rng(0), np.arange(600) // 10
    tell, outcome, arm = random.random(60)[cluster], random.standard_normal(60)[cluster], random.integers(2, size=600)
    apart, mixed = (
        nuisances.cross_fit(pl.DataFrame({"tell": tell}), arm, outcome, clusters, chances=False).outcomes[:, 0]
        for clusters in (cluster, None)
    )
    assert np.var(outcome - apart) > 0.85 * outcome.var() > 3 * np.var(outcome - mixed)


@pytest.mark.parametrize(("shape", "family"), [(lambda x: x, "linear"), (lambda x: np.sign(np.sin(4 * x)), "boosted")])
@pytest.mark.parametrize("large", [False, True])
def test_the_learners_are_chosen_by_held_out_error(shape, family, large, monkeypatch):
    if large:
        monkeypatch.setattr(learners, "SMALL", 10)
        monkeypatch.setattr(learners, "MOST_LINEAR_ROWS", 500)
        monkeypatch.setattr(nuisances, "MANY_ROWS", 10)
    x, noise = np.random.default_rng(0).standard_normal((2, 1500))
    found = nuisances.cross_fit(
        pl.DataFrame({"x": x}), np.arange(1500) % 2, 1e-7 * (shape(x) + noise / 3), chances=False
    )
    assert found.fitted.outcome[family] > 0.7


def test_features_that_decide_the_treatment_are_warned_of():
    table = observational(600).with_columns(t=(pl.col("z") > 0) * 1)
    assert "all but decide who was treated" in " ".join(upliftstudy.score(table, **COLUMNS, features="z").warnings)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--mu0", "mu0"], ['"mu0"', "no mu1"]),
        (["--feature", "Y"], ['"Y"', "cannot be a feature"]),
        (["--feature", "t"], ['"t"', "cannot be a feature"]),
        (["--feature", "arm"], ['"arm"', "the treatment under another name"]),
        (["--feature", "doubled"], ['"doubled"', "the outcome under another name"]),
        (["--feature", "q_*"], ['"q_*"']),
        (["--weight", "x"], ['"x"', "negative"]),
        (["--fold", "t"], ['where t is "', "lacks an arm"]),
        (["--propensity", "1.5"], ["between 0 and 1"]),
    ],
)
@pytest.mark.parametrize("command", ["score", "compare"])
def test_refusals(cli, command, options, words):
    observational(200).with_columns(arm=pl.col("t").cast(pl.String) + "a", doubled=2 * pl.col("y")).write_csv("p.csv")
    cli(command, "p.csv", *FLAGS, *options).refuses(*words)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(InputError, match=r"upliftstudy\[fit\]"):
        scored(observational(200), features="x")


@pytest.mark.parametrize("roles", [GIVEN, {"features": ["x", "z"], "weight": "e", "fold": "half"}])
def test_a_claim_on_a_loss_has_compares_interval(roles):
    table = observational(400).with_columns(half=pl.int_range(400) % 2)
    statistic = {"kind": "model_difference", "metric": "dr_loss", "model": "good", "baseline": "noise"}
    found = upliftstudy.check(spec(claim(statistic, unit="row"), data=COLUMNS | roles), table).tidy()
    compared = compare(table, **roles, replicates=1000).tidy("differences").filter(metric="dr_loss")
    assert found["conf_high", "conf_low"].row(0) == approx([-bound for bound in compared.row(0)[-2:]])


def test_a_claim_needs_the_roles_of_its_metric_and_a_direction():
    statistic = {"kind": "model_difference", "metric": "calibration_slope", "model": "good", "baseline": "noise"}
    for roles, words in (({}, "no metric"), (GIVEN, "better")):
        with pytest.raises(InputError, match=words):
            upliftstudy.check(spec(claim(statistic, unit="row"), data=COLUMNS | roles), observational(200))


def test_effects_cannot_be_judged_on_rows_that_were_not_randomized():
    with pytest.raises(InputError, match="only some are randomized"):
        compare(trial().with_columns(rct=pl.col("store") > 9), randomized="rct", goal="effect")
