"""Claims on one holdout: chance levels, identical models, early looks and assumptions."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import claim, observational, spec, trial
from tests.predictions.assumptions import holdouts
from upliftstudy import InputError

DATA = {"treatment": "t", "outcome": "y", "scores": ["good", "noise"]}
MODELS = {"mu0": "mu0", "mu1": "mu1", "propensity": "e"}
PRICES = {"cost": 1, "budget": 0.3}


def checked(table, metric, model="good", baseline=None, data=None, **fields):
    statistic = {"kind": "model_difference", "baseline": baseline} if baseline else {"kind": "mean"}
    fields = {"unit": "row", "interval": {"replicates": 200}} | fields
    one = claim(statistic | {"metric": metric, "model": model}, **fields)
    return json.loads(upliftstudy.check(spec(one, data=DATA | (data or {})), table).render("json"))["claims"][0]


@pytest.mark.parametrize("metric", ["auuc", "qini", "uplift_at_30", "policy_value_at_30"])
def test_only_a_good_model_beats_random(metric):
    assert [checked(trial(), metric, model, "random")["verdict"] for model in DATA["scores"]] == ["pass", "fail"]


def test_a_mean_shows_its_chance_level_and_the_lead_is_what_is_left():
    table = trial()
    mean, lead = checked(table, "auuc", "noise"), checked(table, "auuc", "noise", "random")
    effect = table.filter(t=1)["y"].mean() - table.filter(t=0)["y"].mean()
    assert mean["details"]["chance"] == approx(effect / 2) == mean["estimate"] - lead["estimate"]
    assert "a pass says nothing of the model" in " ".join(mean["notes"])


def test_a_loss_leads_chance_by_being_lower():
    mean, lead = (checked(observational(), "dr_loss", baseline=one, data=MODELS) for one in (None, "random"))
    assert 0 < lead["estimate"] == approx(mean["details"]["chance"] - mean["estimate"])


def test_random_is_untargeted_in_an_allocation_and_a_score_of_that_name_comes_first():
    random, untargeted = (checked(trial(), "gain", baseline=one, data=PRICES) for one in ("random", "untargeted"))
    mean = checked(trial(), "gain", data=PRICES)
    assert random["estimate"] == untargeted["estimate"] == approx(mean["estimate"] - mean["details"]["chance"])
    named = checked(trial().rename({"noise": "random"}), "qini", "good", "random", {"scores": ["good", "random"]})
    assert named["estimate"] == checked(trial(), "qini", "good", "noise")["estimate"]


def test_a_metric_without_a_chance_level_is_refused():
    with pytest.raises(InputError, match="policy_risk has no chance level"):
        checked(trial(), "policy_risk", baseline="random")


@pytest.mark.parametrize(
    ("metric", "factor", "data"), [("uplift_at_30", 3, {}), ("policy_risk", 1, {}), ("gain", 1, PRICES)]
)
def test_an_unchanged_model_is_no_worse(metric, factor, data):
    table = trial().with_columns(noise=factor * pl.col("good"))
    found = checked(table, metric, "good", "noise", data, expect={"above": -0.01})
    assert [found[name] for name in ("estimate", "conf_low", "conf_high", "verdict")] == [0, 0, 0, "pass"]
    assert checked(table, metric, "good", "noise", data)["verdict"] == "fail"


@pytest.mark.parametrize(("metric", "data"), [("uplift_at_30", {}), ("gain", PRICES)])
def test_an_early_look_is_wider_and_on_plan(metric, data):
    usual, early = (checked(trial(), metric, data=data, planned=plan) for plan in (None, {"units": 12_000}))
    widths = [one["conf_high"] - one["conf_low"] for one in (usual, early)]
    assert widths[1] / widths[0] == approx(2 * 2.991 / 1.96, rel=1e-3)
    assert (early["details"]["early"], early["details"]["deviations"]) == (True, [])
    assert early["notes"][0].startswith("Early look: 3,000 of the 12,000")


@pytest.mark.parametrize(
    ("planned", "deviations"), [(3000, []), (2860, []), (2850, ["planned 2,850 units, found 3,000"])]
)
def test_a_final_size_may_be_a_twentieth_over(planned, deviations):
    details = checked(trial(), "qini", planned={"units": planned})["details"]
    assert (details["early"], details["deviations"]) == (False, deviations)


@pytest.mark.parametrize(("metric", "data"), [("uplift_at_30", {}), ("gain", PRICES)])
def test_a_doubt_leaves_an_estimate_and_no_verdict(metric, data):
    table, data = holdouts.stacked(np.random.default_rng(0)), data | {"scores": ["s0", "s1"]}
    found = checked(table, metric, "s0", data=data)
    assert (found["evidence"], found["conf_low"]) == ("not_evaluable", None)
    assert found["assumptions"]["independent_units"] == "doubted"
    for fields, status in (({"unit": "k"}, "checked"), ({"assume": ["independent_units"]}, "assumed")):
        again = checked(table, metric, "s0", data=data, **fields)
        assert again["conf_low"] < again["estimate"] == approx(found["estimate"])
        assert again["assumptions"]["independent_units"] == status


@pytest.mark.parametrize("score", ["z", "noise"])
def test_a_propensity_clears_only_the_metrics_that_use_it(score):
    table, data = observational(), {"propensity": "e", "scores": [score]}
    statuses = [checked(table, one, score, data=data)["assumptions"] for one in ("qini", "qini_weighted")]
    assert [one["randomized"] for one in statuses] == ["doubted", "checked"]
