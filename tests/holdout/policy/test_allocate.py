"""The command and the function, from files to verdicts."""

import numpy as np
import polars as pl
import pytest

import upliftstudy
from tests.helpers import overriding
from tests.holdout.policy.oracles import effects, linear_program
from tests.holdout.policy.trials import ARMS, FLAGS, GOOD, ROLES, allocate, campaign
from upliftstudy import InputError


def gain(found):
    return found.tidy()["estimate"].to_list()


def numbered(frame):
    return frame["arm"].replace_strict(["none", *ARMS], range(3)).to_numpy()


def test_the_command_gives_the_linear_programs_gain_with_personal_costs(cli):
    (frame := campaign(600)).write_csv("trial.csv")
    found = cli("allocate", "trial.csv", *FLAGS, "--cost", "postage,2", "--budget", 0.5, "--format", "json").json
    costs = np.c_[frame["postage"], np.full(600, 2)]
    policy = linear_program(frame[GOOD].to_numpy(), costs, 0.5)
    (row,) = found["estimates"]
    assert row["estimate"] == pytest.approx((policy * effects(numbered(frame), frame["y"].to_numpy())[0]).sum() / 600)
    assert row["shares"] == pytest.approx(dict(zip(ARMS, policy.mean(axis=0), strict=True)))
    baselines = {"untargeted", "best_mix", "only:mail", "only:call", "everyone:mail", "everyone:call"}
    assert {one["baseline"] for one in found["differences"]} == baselines


def test_given_outcome_models_and_propensities_enter_the_doubly_robust_score():
    frame = campaign(400).with_columns(m0=0.1 + pl.col("x") / 9, m1=pl.col("x") / 2, m2=0.3, e=0.2 + pl.col("x") / 4)
    frame = frame.with_columns(rest=0.7 - pl.col("e"))
    found = allocate(frame, mu0="m0", mu1=["m1", "m2"], propensity=[0.3, "e", "rest"])
    expected, chance = frame["m0", "m1", "m2"].to_numpy(), np.c_[np.full(400, 0.3), frame["e", "rest"].to_numpy()]
    levels = expected + np.eye(3)[numbered(frame)] * (frame["y"].to_numpy()[:, None] - expected) / chance
    policy = linear_program(frame[GOOD].to_numpy(), np.tile([1, 2], (400, 1)), 0.6)
    assert gain(found) == pytest.approx([(policy * (levels[:, 1:] - levels[:, :1])).sum() / 400])


def test_the_order_of_rows_and_of_arms_changes_nothing():
    frame = campaign(500).with_columns(pl.col(GOOD).round(1))
    found = allocate(frame, cluster="store")
    assert allocate(frame.reverse(), cluster="store").render("json") == found.render("json")
    turned = allocate(frame, treated=ARMS[::-1], scores={"good": GOOD[::-1]}, cost=[2, 1])
    assert gain(turned) == pytest.approx(gain(found))


def test_whole_weights_estimate_what_repeated_rows_would():
    frame = campaign(300).with_columns(w=pl.int_range(300) % 4)
    repeated = frame[np.repeat(np.arange(300), frame["w"])]
    assert gain(allocate(frame, weight="w")) == pytest.approx(gain(allocate(repeated)))


def test_folds_are_solved_apart_and_averaged():
    frame = campaign(900).with_columns(k=pl.int_range(900) % 5 // 2).with_columns(pl.col(GOOD) + pl.col("k"))
    apart = [gain(allocate(part)) for part in frame.partition_by("k")]
    assert gain(allocate(frame, fold="k")) == pytest.approx(np.mean(apart, axis=0))


def test_copies_within_a_cluster_add_no_precision():
    frame = campaign(500).with_row_index("person")
    once, thrice = (allocate(one, cluster="person").tidy() for one in (frame, pl.concat([frame] * 3)))
    assert thrice["conf_high"].item() - thrice["estimate"].item() == pytest.approx(
        once["conf_high"].item() - once["estimate"].item(), rel=0.1
    )


def test_minimizing_turns_the_outcome_round_and_a_forgotten_flag_is_warned_of():
    frame = campaign()
    churn = frame.with_columns(y=1 - pl.col("y"))
    assert "--minimize" in " ".join(allocate(churn).warnings)
    turned = allocate(churn.with_columns(-pl.col(GOOD)), minimize=True, flip_scores=True)
    assert gain(turned) == pytest.approx(gain(allocate(frame)))
    assert "reduction in y" in turned.verdict["text"]


def test_features_remove_confounding():
    random = np.random.default_rng(0)
    x = random.random(3000)
    arm = np.where(random.random(3000) < 0.15 + 0.7 * x, random.choice(ARMS, 3000), "none")
    frame = pl.DataFrame({"arm": arm, "x": x, "y": 3 * x + random.normal(0, 0.3, 3000), **dict.fromkeys(GOOD, 1.0)})
    assert gain(allocate(frame, budget=2))[0] > 0.5
    assert gain(allocate(frame, budget=2, features="x")) == pytest.approx([0], abs=0.05)


@pytest.mark.parametrize(
    ("world", "options", "action", "words"),
    [
        ({}, {}, "ship", "within a budget of 0.6 a person"),
        ({"varies": 0, "level": (0.3, 0.1)}, {"budget": 1}, "treat_all", 'Give "mail" to everyone'),
        ({"varies": 0}, {"value": 2}, "treat_none", "Treat no one"),
        ({"varies": 0}, {}, "undecided", "do not show"),
    ],
)
def test_verdicts(world, options, action, words):
    verdict = allocate(campaign(**world), **options).verdict
    assert (verdict["action"], verdict["model"]) == (action, "good" if action == "ship" else None)
    assert words in verdict["text"]


def test_a_budget_that_wastes_money_does_not_hide_a_model_that_pays():
    frame = campaign(20_000)
    found = allocate(frame, cost=[0.35, 0.35], value=1, budget=0.35)
    assert found.tidy("recommended")["profit_low"].item() > 0
    assert found.verdict["action"] != "treat_none"


def test_a_value_alone_gives_each_person_the_most_profitable_arm():
    frame = campaign()
    (row,) = allocate(frame, value=8, budget=None).tidy().rows(named=True)
    best = np.c_[np.zeros(frame.height), 8 * frame[GOOD].to_numpy() - [1, 2]].argmax(axis=1)
    assert row["budget"] is None
    assert [row["share_mail"], row["share_call"]] == pytest.approx(np.bincount(best)[1:] / frame.height)
    assert row["profit"] == pytest.approx(8 * row["estimate"] - row["spend"])


def test_the_curve_passes_through_the_estimates():
    found = allocate(campaign(), budget=[0.2, 0.6], value=8)
    curve, estimates = found.tidy("curves"), found.tidy()
    for name in ("estimate", "profit", "share_mail"):
        assert np.interp([0.2, 0.6], curve["spend"], curve[name]) == pytest.approx(estimates[name].to_list())
    assert np.interp(0.6, curve["spend"], curve["conf_low"]) == pytest.approx(estimates["conf_low"][1], rel=0.01)


def test_a_pattern_is_matched_to_the_arms_by_name_and_a_doubtful_order_is_warned_of():
    frame = campaign(300)
    assert gain(allocate(frame[frame.columns[::-1]], scores={"good": "good_*"})) == gain(allocate(frame))
    assert "suggest another" in " ".join(allocate(frame, scores={"good": GOOD[::-1]}).warnings)
    with pytest.raises(InputError, match="which arm"):
        allocate(frame.rename({"good_mail": "s1", "good_call": "s2"}), scores={"good": "s?"})


def test_propensities_that_do_not_fit_the_arms_are_doubted():
    for chances, status in (([0.6, 0.2, 0.2], "doubted"), ([0.33] * 3, "checked")):
        assert allocate(campaign(), propensity=chances).verdict["assumptions"]["randomized"] == status


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--cost", "1"], ["cost", '"mail", "call"']),
        (["--cost", "1,-1"], ["cost", "negative"]),
        (["--cost", "1,good_call"], ["good_call", "negative"]),
        (["--cost", "1,nan"], ["nan"]),
        (["--score", "short=good_mail"], ['"short"', "each treated arm"]),
        (["--score", "good=x,x"], ['"good"', "twice"]),
        (["--score", "good_mail,good_call"], ["NAME=COL"]),
        (["--score", "untargeted=x,x"], ["baseline"]),
        (["--score", "typo=good_mail,good_cal"], ["good_cal"]),
        (["--budget", 0], ["budget"]),
        (["--propensity", "0.5,0.5"], ["propensity", "control first"]),
        (["--propensity", "0.5,0.5,0.5"], ["above 1"]),
        (["--mu1", "x,x"], ["mu0"]),
        (["--replicates", 50_000], ["20,000"]),
        (["--deploy", "good"], ["--apply"]),
    ],
)
def test_bad_input_is_refused_by_name(cli, tmp_path, flags, words):
    campaign(90).write_csv("trial.csv")
    cli(
        "allocate", "trial.csv", *overriding([*FLAGS, "--cost", "1,2", "--budget", 1], flags), "-o", "out.json"
    ).refuses(*words)
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"treated": ["mail", "visit"]}, 'no arm "visit"'),
        ({"treated": ["mail", "mail"]}, "twice"),
        ({"weight": "uncalled"}, 'no rows of the arm "call"'),
    ],
)
def test_each_arm_needs_rows_of_its_own(options, words):
    with pytest.raises(InputError, match=words):
        allocate(campaign(90).with_columns(uncalled=pl.col("arm") != "call"), **options)


def test_neither_a_budget_nor_a_value_is_refused():
    with pytest.raises(InputError, match="give a budget"):
        upliftstudy.allocate(campaign(90), **ROLES, cost=[1, 2])


def test_exported_predictions_are_refused_since_they_list_each_person_many_times():
    with pytest.raises(InputError, match="exported predictions"):
        allocate(campaign(300).with_columns(upliftstudy_predictions=1))


def test_a_few_heavy_weights_are_warned_of():
    frame = campaign(900).with_columns(w=pl.when(pl.int_range(900) < 9).then(1000).otherwise(1))
    assert "effective sample size" in allocate(frame, weight="w").render("json")
    assert "effective sample size" not in allocate(frame).render("json")


def test_folds_widen_only_the_policies_that_use_a_score():
    frame = campaign().with_columns(fold=pl.int_range(4000) % 2)
    plain, folded = (allocate(frame, **options, replicates=1000) for options in ({}, {"fold": "fold"}))

    def width(found, part):
        return found.tidy(part).select(pl.col("conf_high") - pl.col("conf_low")).item(0, 0)

    assert width(folded, "estimates") / width(plain, "estimates") == pytest.approx(2**0.5, 0.1)
    assert width(folded, "everyone") / width(plain, "everyone") == pytest.approx(1, 0.1)
