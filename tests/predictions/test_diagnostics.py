"""Ordinary mistakes and poor holdouts that would otherwise get a confident verdict."""

import numpy as np
import polars as pl
import pytest

import upliftstudy
from tests.helpers import claim, spec, trial
from tests.holdout.policy.trials import GOOD, allocate, campaign
from upliftstudy import InputError

ROLES = {"treatment": "t", "outcome": "y", "scores": "good", "replicates": 100}
PRICES = {"cost": 1, "budget": 0.3}
DECIDERS = pytest.mark.parametrize(("decide", "options"), [(upliftstudy.compare, {}), (upliftstudy.allocate, PRICES)])


def by_rule(rows=600):
    """Everyone with a long history is treated, and it has no effect."""
    random = np.random.default_rng(0)
    history = random.gamma(4, 10, rows)
    spend = history**2 / 40 + random.normal(0, 10, rows)
    return pl.DataFrame({"t": history > 40, "y": spend, "history": history, "good": random.random(rows)})


@pytest.mark.parametrize(
    ("decide", "options"), [(upliftstudy.compare, {"goal": "budget", "at": 30}), (upliftstudy.allocate, PRICES)]
)
def test_without_overlap_there_is_no_verdict(decide, options):
    found = decide(by_rule(), **ROLES, **options, features="history")
    assert found.verdict["action"] == "undecided"
    assert found.verdict["text"].startswith("No verdict: it is doubtful that everyone could have been in any arm.")
    assert "could have had either arm" in found.render("html")


def test_without_overlap_a_claim_is_not_evaluable(cli):
    by_rule().write_csv("rule.csv")
    data = {"predictions": "rule.csv", "treatment": "t", "outcome": "y", "scores": ["good"], "features": ["history"]}
    mean = claim({"kind": "mean", "metric": "uplift_at_30_dr", "model": "good"}, unit="row", expect={"below": 1000})
    assert upliftstudy.check(spec(mean, data=data)).tidy()["evidence"].item() == "not_evaluable"


def test_a_near_copy_of_the_outcome_among_the_features_is_warned_of():
    random = np.random.default_rng(0)
    frame = (
        trial(600)
        .with_columns(y=pl.col("y") + random.normal(0, 9, 600))
        .with_columns(euros=(0.9 * pl.col("y")).round(1))
    )
    for features, warned in ((["noise", "euros"], True), ("noise", False)):
        found = upliftstudy.compare(frame, **ROLES, features=features)
        assert ("determine the outcome" in " ".join(found.warnings)) == warned


@DECIDERS
def test_the_outcome_is_no_score(decide, options):
    with pytest.raises(InputError, match='"y" is the outcome'):
        decide(trial(300), **ROLES | {"scores": ["good", "Y"]}, **options)


def test_a_misspelt_arm_is_named():
    frame = trial(300).with_columns(t=pl.Series(["mail", "none", "None", "call"] * 75))
    warnings = " ".join(upliftstudy.compare(frame, **ROLES, control="none", treated="mail").warnings)
    assert '150 rows of other arms: "None", "call"' in warnings and '"None" differs from a named arm' in warnings


@DECIDERS
def test_outcome_models_in_percent_are_pointed_out(decide, options):
    for scale, warned in ((1, False), (100, True)):
        frame = trial(600).with_columns(m0=0.3 * scale, m1=0.4 * scale)
        assert (
            "worse than a constant:" in " ".join(decide(frame, **ROLES, **options, mu0="m0", mu1="m1").warnings)
        ) == warned
    with pytest.raises(InputError, match="is the outcome"):
        decide(frame, **ROLES, **options, mu0="y", mu1="y")


@pytest.mark.parametrize(
    ("decide", "options"), [(upliftstudy.compare, {"goal": "threshold"}), (upliftstudy.allocate, PRICES)]
)
def test_folds_that_one_cutoff_would_not_suit_are_pointed_out(decide, options):
    for shift, warned in ((0, False), (0.2, True)):
        frame = trial(600).with_columns(f=pl.int_range(600) % 3).with_columns(pl.col("good") + shift * pl.col("f"))
        assert ("differ in level" in " ".join(decide(frame, **ROLES, **options, fold="f").warnings)) == warned


def test_a_baseline_does_not_hide_a_wrong_sign():
    frame = trial(6000).with_columns(pl.col("good").neg(), flat=1)
    found = upliftstudy.compare(frame, **ROLES | {"scores": ["good", "flat"]})
    assert "--flip-scores" in " ".join(found.warnings)
    assert "Treatment itself helps" in found.verdict["text"]


def test_allocate_notices_scores_of_the_wrong_sign_or_scale():
    assert "--flip-scores" in " ".join(allocate(campaign().with_columns(pl.col(GOOD).neg())).warnings)
    found = allocate(campaign().with_columns(pl.col(GOOD) * 100), value=3.5, budget=2)
    assert "in percent" in " ".join(found.warnings)
    assert found.tidy("curves")["profit_low"].max() > 0 and found.verdict["action"] == "undecided"


def test_an_arm_whose_few_rows_agree_is_not_taken_to_be_certain():
    frame = campaign()
    frame = pl.concat([frame.filter(pl.col("arm") != "call"), frame.filter(arm="call", y=1).head(3)])
    call = allocate(frame).tidy("everyone").row(1, named=True)
    assert call["conf_low"] < 0.3 * 0.2 < call["conf_high"]
