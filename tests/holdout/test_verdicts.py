"""The action that `compare` opens with, and what comes with it."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import claim, spec, trial
from tests.simulations.designs import decisions as simulated
from upliftstudy.holdout.goals import BudgetGoal

COLUMNS = {"treatment": "t", "outcome": "y", "scores": ["good", "noise"]}


def verdict(table=None, **options):
    return upliftstudy.compare(trial() if table is None else table, **COLUMNS | {"replicates": 200} | options).verdict


@pytest.mark.parametrize(
    ("options", "action", "opening"),
    [
        ({}, "ship", "Ship good: it ranks best."),
        ({"scores": "noise"}, "undecided", "The data do not show"),
        ({"goal": "threshold", "cost": 0.2}, "ship", "Ship good: treat "),
        ({"goal": "threshold", "scores": "noise"}, "treat_all", "Treat everyone."),
        ({"goal": "threshold", "scores": "noise", "cost": 0.4}, "treat_none", "Treat no one."),
        ({"goal": "threshold", "scores": "noise", "cost": 0.2}, "undecided", "The data do not show"),
        ({"goal": "budget", "at": 30, "scores": "noise"}, "treat_all", "Treat 30% of people, chosen at random."),
        ({"goal": "budget", "at": 30, "cost": 0.9}, "treat_none", "Treat no one."),
    ],
)
def test_the_verdict_opens_with_the_action(options, action, opening):
    found = verdict(**options)
    assert (found["action"], found["text"][: len(opening)]) == (action, opening)
    assert (found["model"] is None) == (action != "ship")
    assert (found["cutoff"] is None) == (action != "ship" or "goal" not in options)
    assert (found["rows_needed"] is None) == (action != "undecided")
    assert np.isfinite(found["lead_after_selection"]["estimate"])


def test_a_model_that_loses_gives_way_to_treating_at_random_if_that_pays():
    found = verdict(trial().with_columns(good=-pl.col("good")), goal="budget", at=20, cost=0.1, scores="good")
    assert found["profit"]["conf_high"] < 0 < found["untargeted_profit"]["conf_low"]
    assert found["action"] == "treat_all"


def test_an_estimated_loss_is_never_shipped():
    rivals = {f"n{seed}": trial(seed=seed)["noise"] for seed in range(1, 5)}
    uplift = upliftstudy.score(trial(), **COLUMNS).tidy()["uplift_at_30"][0]
    for cost in uplift + np.array([0.001, 0.06, 0.07]):
        found = verdict(trial().with_columns(**rivals), scores=["good", *rivals], goal="budget", at=30, cost=cost)
        assert found["profit"]["estimate"] < 0 < found["lead_over_random"]["conf_low"]
        assert found["model"] is None


def test_the_cutoff_treats_the_budget_and_says_when_ties_overrun_it():
    found = verdict(goal="budget", at=30)
    assert (trial()["good"] >= found["cutoff"]).sum() == 900 == approx(3000 * found["share_treated"])
    assert "tied there" not in found["text"]
    assert "tied there" in verdict(trial().with_columns(good=pl.col("good") > 0.2), goal="budget", at=30)["text"]


def test_one_model_needs_no_allowance_for_being_picked():
    found = verdict(scores="good")
    assert found["lead_after_selection"]["estimate"] == approx(found["lead_over_random"]["estimate"])
    assert verdict(seed=1)["lead_after_selection"] == verdict(seed=2)["lead_after_selection"]


def useless_or_weak(trials, lift, models):
    for seed in range(trials):
        holdout = simulated.trial(np.random.default_rng(seed), lambda x: lift * x, rows=1000, noises=models)
        yield simulated.on_policy(holdout, BudgetGoal)


@pytest.mark.slow
def test_the_lead_after_selection_sheds_the_winners_luck():
    found = useless_or_weak(12, 0, (99,) * 12)
    winner, honest = np.mean([(one.leader.lead.value, one.lead_after_selection) for one in found], axis=0)
    assert abs(honest) < 0.5 * winner


@pytest.mark.slow
def test_the_rows_needed_are_about_enough():
    found = list(useless_or_weak(30, 0.03, (0,)))
    needs = [one.need for one in found if one.need and one.need.about_lead]
    # Each asks for the rows at which its size, per row, would be 2.8 standard errors.
    spread = np.std([one.leader.lead.value for one in found])
    assert np.median([need.size / spread * np.sqrt(need.rows / 1000) for need in needs]) == approx(2.8, rel=0.35)


def test_a_claim_does_not_pass_on_an_arm_that_happens_to_have_no_events():
    rows = pl.int_range(4000, eager=True)
    table = pl.DataFrame({"t": rows % 20 > 0, "y": rows % 200 == 1, "good": np.random.default_rng(0).random(4000)})
    statistic = {"kind": "mean", "metric": "uplift_at_50", "model": "good"}
    found = upliftstudy.check(spec(claim(statistic, unit="row"), data=COLUMNS | {"scores": "good"}), table).tidy()
    assert found["conf_low"].item() < 0 < found["estimate"].item()
