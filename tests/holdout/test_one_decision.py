"""What `compare` and `allocate` share: the rule, its conditions, its assumptions and the list that follows it."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import claim, spec, trial
from tests.holdout.policy.trials import ARMS, GOOD, allocate, campaign
from upliftstudy import InputError
from upliftstudy.holdout.policy.threshold import BINS, cross_fitted
from upliftstudy.holdout.policy.trial import Trial
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import Predictions

ROLES = {"treatment": "t", "outcome": "y", "scores": ["good", "noise"], "replicates": 200}
AT_30 = {"goal": "budget", "at": 30}
COMMAND = ["compare", "p.csv", "--treatment", "t", "--outcome", "y", "--replicates", 200, "--score", "good"]
APPLY = ["--apply", "p.csv", "--id", "id", "--assignments", "list.csv"]


def compare(table=None, **options):
    return upliftstudy.compare(trial() if table is None else table, **ROLES | options)


def with_unsubscribes(rise, rows=6000):
    frame = trial(rows)
    return frame.with_columns(left=np.random.default_rng(9).random(rows) < 0.02 + rise * frame["t"].to_numpy())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("more", [{}, {"cluster": "store"}, {"mu0": "m0", "mu1": "m1"}])
def test_on_one_arm_both_commands_give_the_same_action_and_interval(seed, more):
    frame = trial(1000, seed=seed).with_columns(pl.col("good", "noise").exp(), m0=0.2, m1=0.3 + pl.col("tau") / 2)
    prices = ROLES | more | {"value": 10, "cost": 1 + seed}
    ours = upliftstudy.allocate(frame, **prices, budget=0.3 * (1 + seed)).verdict
    theirs = upliftstudy.compare(frame, **prices, **AT_30).verdict
    assert (ours["action"], ours["leader"]) == (theirs["action"], theirs["leader"])
    for key in ("gain", "lead_over_untargeted", "lead_over_best_mix"):
        assert ours[key] == approx(theirs[key], rel=1e-3)


def test_a_champion_is_replaced_only_by_a_model_that_is_shown_to_beat_it():
    assert compare(**AT_30, champion="noise").verdict["action"] == "ship"
    kept = compare(trial().with_columns(noise=pl.col("good") + pl.col("noise") / 2), **AT_30, champion="good").verdict
    assert (kept["action"], kept["model"], kept["leader"]) == ("keep", "good", "noise")
    assert kept["lead_over_champion"]["conf_low"] < 0


@pytest.mark.parametrize(("cost", "action"), [(0.1, "keep"), (0.35, "undecided"), (0.7, "treat_none")])
def test_a_deployed_cutoff_must_be_shown_to_pay(cost, action):
    found = compare(scores="good", champion="good", cutoff=0.2, cost=cost).verdict
    chosen = trial().filter(pl.col("good") >= 0.2)
    uplift = chosen.filter(t=1)["y"].mean() - chosen.filter(t=0)["y"].mean()
    assert (found["action"], found["threshold"]) == (action, 0.2)
    assert found["profit"]["estimate"] == approx(chosen.height / 3000 * (uplift - cost))


def test_a_claim_on_a_cutoff_has_the_interval_of_compare():
    data = {"treatment": "t", "outcome": "y", "scores": ["good"], "cutoff": 0.2}
    stated = claim({"kind": "mean", "metric": "gain", "model": "good"}, unit="row", interval={"replicates": 200})
    found = upliftstudy.check(spec(stated, data=data), trial()).tidy().row(0, named=True)
    gain = compare(scores="good", cutoff=0.2, cost=0.2).verdict["gain"]
    assert {key: found[key] for key in gain} == approx(gain)


@pytest.mark.parametrize(
    ("rise", "limit", "kept"), [(0, 0.01, True), (0.1, 0.01, False), (0, -0.01, True), (-0.02, -0.001, False)]
)
def test_a_guardrail_must_be_shown_to_be_kept(rise, limit, kept):
    frame = with_unsubscribes(rise)
    found = compare(frame, **AT_30, guardrail={"left": limit})
    (guardrail,) = found.verdict["guardrails"]
    top = frame.top_k(1800, by="good")
    assert guardrail["estimate"] == approx(0.3 * (top.filter(t=1)["left"].mean() - top.filter(t=0)["left"].mean()))
    assert (guardrail["kept"], found.verdict["action"]) == (kept, "ship" if kept else "undecided")
    assert found.tidy("guardrails")["model"].to_list() == ["good", "best_mix"]


def test_a_random_mix_of_two_arms_can_beat_either_alone():
    frame = campaign(12_000, varies=0, level=(0.1, 0.4)).with_columns(good_mail=0.0, good_call=0.0).with_row_index("id")
    found = allocate(frame, cost=[1, 10], budget=2.5)
    assert found.verdict["action"] == "treat_all"
    assert found.verdict["shares"] == approx({"mail": 5 / 6, "call": 1 / 6})
    assert found.tidy("best_mix")["estimate"].item() == approx(0.15, abs=0.02)
    assert dict(found.apply(frame, id="id")["arm"].value_counts().rows()) == {"mail": 10_000, "call": 2000}


@pytest.mark.parametrize(
    ("flags", "treated"),
    [
        (["--goal", "budget", "--at", 30], 900),
        (["--goal", "budget", "--at", 30, "--flip-scores", "--cost", 0], 900),
        (["--goal", "budget", "--at", 30, "--cost", 0.9], 0),
        (["--goal", "budget", "--at", 30, "--cost", 0.9, "--deploy", "good"], 900),
    ],
)
def test_the_list_is_the_policy_that_is_recommended(cli, flags, treated):
    (frame := trial().with_row_index("id")).write_csv("p.csv")
    action = cli(*COMMAND, *flags, *APPLY, "--format", "json").json["verdict"]["action"]
    listed = (
        pl.read_csv("list.csv", infer_schema=False)["arm"] != pl.read_csv("list.csv", infer_schema=False)["arm"].min()
    )
    assert listed.sum() == treated
    if treated:
        assert (frame.filter(listed)["good"].min() >= frame.filter(~listed)["good"].max()) == (action != "treat_all")


def test_no_list_is_written_without_a_verdict_and_require_gates_on_the_action(cli):
    trial().with_row_index("id").write_csv("p.csv")
    undecided = [*COMMAND, "--cutoff", 0.2, "--cost", 0.35]
    assert (cli(*undecided).status, cli(*undecided, *APPLY).status, Path("list.csv").exists()) == (0, 1, False)
    assert cli(*undecided, "--require", "ship", "--require", "keep").status == 1
    assert cli(*COMMAND, "--require", "ship", "--require", "keep").status == 0


@pytest.mark.parametrize("function", [upliftstudy.compare, upliftstudy.allocate])
def test_a_campaign_log_gets_no_verdict_and_no_intervals_until_it_is_vouched_for(function):
    random = np.random.default_rng(0)
    x, chance, luck = random.random((3, 4000))
    log = pl.DataFrame({"t": chance < np.where(x > 0.7, 0.9, 0.1), "y": luck < 0.1 + 0.3 * x, "good": x})
    options = ROLES | {"scores": "good", "value": 1, "cost": 0.01}
    options |= {"goal": "threshold"} if function is upliftstudy.compare else {}
    found = function(log, **options)
    assert (found.verdict["action"], found.verdict["assumptions"]["randomized"]) == ("undecided", "doubted")
    assert found.tidy()["conf_low"].is_null().all()
    assert "For 1,000 people" not in found.summary() + found.render("html")
    vouched = function(log, **options, assume="randomized")
    assert (vouched.verdict["action"], vouched.verdict["assumptions"]["randomized"]) == ("treat_all", "assumed")
    assert "You vouched that treatment was given at random" in vouched.render("html")


def test_segments_show_the_overall_policy_in_natural_order():
    frame = trial().with_columns(week=pl.format("week {}", pl.col("store") % 2 * 8 + 2))
    found = compare(frame, **AT_30, by="week")
    policy = found.tidy("policy")
    shares = (
        frame.group_by("week").agg((pl.col("good") >= found.verdict["cutoff"]).mean()).sort("week", descending=True)
    )
    assert policy["week"].to_list() == ["week 2", "week 10"]
    assert policy["share_treated"].to_list() == approx(shares["good"].to_list())
    halves = allocate(campaign().with_columns(high=pl.col("x") > 0.5), by="high").tidy("policy")
    assert halves["share_mail"][0] < halves["share_mail"][1]


def test_prices_may_be_columns_or_zero_and_scores_may_be_arrays():
    frame = trial().with_columns(worth=10.0, price=2.0)
    plain = compare(**AT_30, value=10, cost=2).verdict["profit"]
    assert compare(frame, **AT_30, value="worth", cost="price").verdict["profit"] == approx(plain)
    arrays = {"mine": frame["good"].to_numpy(), "noise": frame["noise"].to_list()}
    assert compare(**AT_30, value=10, cost=2, scores=arrays).verdict["profit"] == approx(plain)
    people = campaign()
    assert allocate(people, scores={"good": people[GOOD].to_numpy()}).tidy().equals(allocate(people).tidy())
    free = allocate(people, cost=[0, 0], value=1, budget=None)
    assert sum(free.verdict["shares"][arm] for arm in ARMS) == approx(1)
    assert "share treated" in free.render("html")
    with pytest.raises(InputError, match="each of the 3,000 rows"):
        compare(scores={"mine": np.zeros(5)})
    with pytest.raises(InputError, match="another role"):
        compare(scores={"t": np.zeros(3000)})


def test_the_headline_holds_no_flag_metric_or_exponent():
    frame = trial().with_columns(pl.col("good") / 1e7, pl.col("y") * 1e9)
    opening = compare(frame, **AT_30, value=1, cost=750).summary().partition("The outcome is")[0]
    assert "due to the model" in opening
    assert not re.search(r"--\w|uplift_at|\de[+-]\d", opening)


def test_no_fold_judges_its_own_threshold():
    holdout = Predictions({}, Sample(np.arange(10) % 2 > 0, np.zeros(10), mu0=np.zeros(10), mu1=np.zeros(10)))
    solver = Trial(holdout, Terms(), Settings("bootstrap", replicates=100))
    totals = np.zeros((len(solver.people.summands), 5, BINS + 1, 1))
    totals[1, 0, 7], totals[1, 1:, 3] = 100, 1
    # The first fold is judged at the others' best choice, and they at its.
    assert cross_fitted(solver, totals)[1].item() == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--champion", "goood"], ["champion", "goood"]),
        (["--guardrail", "y=0.1"], ['"y"', "outcome"]),
        (["--guardrail", "gaps=0.1"], ["gaps", "missing"]),
        (["--guardrail", "tau"], ["limit"]),
        (["--guardrail", "tau=x"], ["guardrail"]),
        (["--cost", -1], ["cost", "negative"]),
        (["--value", 0], ["value"]),
        (["--cutoff", 0.1], ["--cutoff", "budget"]),
        (["--require", "shipped"], ["shipped"]),
        (["--assume", "random"], ["randomized"]),
    ],
)
def test_bad_input_is_refused_by_name_and_nothing_is_written(cli, flags, words):
    trial(300).with_row_index("id").with_columns(gaps=pl.col("y").shift()).write_csv("p.csv")
    cli(*COMMAND, "--goal", "budget", "--at", 30, *flags, *APPLY, "-o", "page.html").refuses(*words)
    assert [path.name for path in Path().iterdir()] == ["p.csv"]


def test_features_model_a_guardrail_even_where_the_outcomes_models_are_given():
    frame = trial(1500).with_columns(m0=0.2, m1=0.3, returns=10 * pl.col("tau") + pl.col("noise") / 100)
    options = AT_30 | {"mu0": "m0", "mu1": "m1", "propensity": 0.5, "guardrail": {"returns": 1}}
    plain, modelled = (compare(frame, **options, **more).verdict["guardrails"][0] for more in ({}, {"features": "tau"}))
    assert modelled["conf_high"] - modelled["conf_low"] < (plain["conf_high"] - plain["conf_low"]) / 3


@pytest.mark.parametrize("spent", [pl.col("t") * 2, pl.col("t") * pl.col("y") * 5])
def test_a_column_of_what_was_spent_is_no_cost(spent):
    frame = trial(600).with_columns(spent=spent, would_cost=pl.col("tau") > 0.2)
    with pytest.raises(InputError, match="what was spent"):
        compare(frame, **AT_30, cost="spent")
    with pytest.raises(InputError, match="what was spent"):
        upliftstudy.allocate(frame, **ROLES, cost="spent", budget=0.3)
    assert compare(frame, **AT_30, cost="would_cost").verdict["profit"]["conf_low"] is not None


def test_campaigns_with_other_shares_are_doubted_until_their_chances_are_given():
    frame = trial(4000).with_columns(Campaign=pl.Series(["spring", "autumn"] * 2000))
    thinned = frame.filter(pl.col("t").cast(bool) | (pl.col("Campaign") == "spring") | (pl.int_range(4000) % 8 == 1))
    doubt = compare(thinned).verdict
    assert doubt["assumptions"]["randomized"] == "doubted" and 'the column "Campaign" predicts it' in doubt["text"]
    assert compare(thinned.rename({"Campaign": "opened"})).verdict["assumptions"]["randomized"] == "checked"
    shares = thinned.with_columns(e=pl.col("t").mean().over("Campaign"))
    assert compare(shares, propensity="e").verdict["assumptions"]["randomized"] == "checked"
    recoded = frame.with_columns(Campaign=pl.when(pl.col("t").cast(bool)).then("Campaign").otherwise(pl.lit("none")))
    assert compare(recoded).verdict["assumptions"]["randomized"] == "checked"
