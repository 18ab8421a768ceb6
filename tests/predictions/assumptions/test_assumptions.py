import numpy as np
import polars as pl
import pytest

import upliftstudy
from tests.helpers import observational
from tests.predictions.assumptions import holdouts
from tests.predictions.assumptions.holdouts import NOT_INDEPENDENT, NOT_RANDOMIZED, SOUND, assessed, people
from upliftstudy.predictions.assumptions.randomization import expected_chances, find_imbalance

CASES = [
    *((name, draw, []) for name, draw in SOUND.items()),
    *((name, draw, ["randomized"]) for name, draw in NOT_RANDOMIZED.items()),
    *((name, draw, ["independent_units"]) for name, draw in NOT_INDEPENDENT.items()),
]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("draw", "doubts"), [pytest.param(*case, id=name) for name, *case in CASES])
def test_only_broken_holdouts_are_doubted_in_any_format_and_order(draw, doubts, random, tmp_path):
    frame, options = draw(random)
    frame.sort("t", "s0").write_csv(tmp_path / "sorted.csv")
    found = assessed(frame, **options)
    assert list(found.doubts) == doubts
    assert assessed(tmp_path / "sorted.csv", **options) == found


def test_the_statuses_of_a_trial_and_of_an_observational_study(random):
    usual = {"randomized": "checked", "independent_units": "checked", "overlap": "checked", "held_out": "assumed"}
    assert assessed(people(random)).statuses() == usual
    table = observational(800)
    assert assessed(table, scores="z", features=["x", "z"]).statuses() == usual | {"unconfounded": "assumed"}
    assert list(assessed(table, scores="z", features="x").doubts) == ["randomized"]


def test_a_propensity_must_fit_the_arms(random):
    assert (
        "0.9, where 0.5"
        in assessed(people(random, treated=np.arange(2000) % 2), propensity=0.9).doubts["randomized"].seen
    )


def test_people_in_both_arms_are_counted(random):
    doubt = assessed(holdouts.in_both_arms(random)).doubts["independent_units"]
    assert "400 of those people stand in more than one arm" in doubt.seen
    assert '"unit: k"' in doubt.message


@pytest.mark.parametrize(
    "label",
    [
        pl.format("shop {}", "g"),
        pl.col("g").cast(pl.Date),
        pl.col("g") * 1.0,
        (pl.col("g") + 100 * pl.col("t")).rank("dense"),
    ],
)
def test_groups_are_found_however_they_are_labelled(label, random):
    assert "independent_units" in assessed(holdouts.in_stores(random).with_columns(g=label)).doubts


def test_a_cluster_covers_the_columns_within_it_but_not_those_around_it(random):
    frame = holdouts.in_stores(random).with_columns(till=10 * pl.col("g") + random.integers(10, size=2000))
    assert '"g"' in assessed(frame).doubts["independent_units"].seen
    assert '"g"' in assessed(frame, cluster="till").doubts["independent_units"].seen
    assert not assessed(frame, cluster="g").doubts


def test_a_few_named_groups_are_enough(random):
    frame = holdouts.in_stores(random, stores=4)
    assert "independent_units" in assessed(frame.rename({"g": "Region"})).doubts


def test_guests_do_not_hide_the_people_who_repeat(random):
    frame = pl.concat(
        [people(random).with_columns(k=pl.lit(None, pl.UInt32)), holdouts.stacked(random)], how="diagonal"
    )
    assert list(assessed(frame.with_columns(pl.col("k").fill_null(9999))).doubts) == ["independent_units"]


def test_each_of_several_arms_is_tested(random):
    score = random.random(3000)
    fair = random.integers(3, size=3000)
    tilted = np.where(fair == 0, 0, 1 + (random.random(3000) < score))
    assert find_imbalance({"s": score}, fair, expected_chances(fair)) is None
    assert find_imbalance({"s": score}, tilted, expected_chances(tilted)).arm > 0


def test_vouching_turns_a_doubt_into_an_assumption(random):
    found = assessed(holdouts.stacked(random), assume=["independent_units"])
    assert (list(found.vouched), found.doubts) == (["independent_units"], {})


def test_score_warns(random):
    def warnings(frame):
        return " ".join(upliftstudy.score(frame, treatment="t", outcome="y", scores="s*").warnings)

    assert "does not look random" in warnings(people(random, chance=lambda x: x))
    assert "seem to repeat" in warnings(holdouts.stacked(random))
    assert not warnings(people(random))


@pytest.mark.parametrize("repeats", ["none", "named by k", "with no id"])
def test_a_large_file_is_sampled_by_value_so_that_repeats_stay_together(repeats, random):
    frame = people(random, 60_000).with_columns(k=random.permutation(60_000), code=random.integers(10**5, size=60_000))
    frame = frame if repeats == "none" else pl.concat([frame, frame[:1500]]).drop("code")
    found = assessed(frame.drop("k") if repeats == "with no id" else frame)
    assert list(found.doubts) == ["independent_units"] * (repeats != "none")


def test_score_warns_of_a_large_log_from_a_sample_of_its_rows(random):
    log = people(random, 60_000, chance=lambda x: 0.45 + 0.1 * x)
    assert "does not look random" in upliftstudy.score(log, treatment="t", outcome="y", scores="s*").warnings[0]
