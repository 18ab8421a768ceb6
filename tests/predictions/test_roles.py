"""Weights, folds, segments, directions and patterns, and the one declaration that they follow from."""

import inspect
import pickle
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import observational, trial
from upliftstudy import InputError, metrics
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.spec.roles import Roles, sample_roles

COLUMNS = {"treatment": "t", "outcome": "y", "scores": ["good", "noise"]}
GIVEN = {"propensity": "e", "mu0": "mu0", "mu1": "mu1", "effect": "tau", "adjust": "z"}


def scored(table, **options):
    return upliftstudy.score(table, **COLUMNS | options).tidy().row(0, named=True)


def compare(table, **options):
    return upliftstudy.compare(table, **COLUMNS | {"replicates": 100} | options)


def same(first, second):
    return first.drop("metric", "model").to_numpy() == approx(second.drop("metric", "model").to_numpy(), nan_ok=True)


@pytest.mark.parametrize("function", [upliftstudy.score, upliftstudy.compare])
@pytest.mark.parametrize("role", Roles.model_fields)
def test_every_role_is_an_argument_that_is_passed_on(function, role):
    assert role in inspect.signature(function).parameters
    with pytest.raises(InputError, match=role):
        function(trial(20), **COLUMNS | {role: {"not": "a name"}})


def test_every_role_of_a_person_has_its_field():
    assert {field.name for field in fields(Sample)} == {"treated", "outcome", *sample_roles()}


@pytest.mark.parametrize("name", metrics.__all__)
def test_metrics_are_plain_functions(name):
    function = getattr(metrics, name)
    assert pickle.loads(pickle.dumps(function)) is function
    assert (function.__name__, ">>>" in function.__doc__) == (name, True)


def test_whole_weights_estimate_what_repeated_rows_would():
    table = observational(2000).with_columns(w=pl.int_range(2000) % 4 * (1 + (pl.col("x") > 0)))
    repeated = table[np.repeat(np.arange(2000), table["w"])]
    weighted, expected = scored(table, **GIVEN, weight="w"), scored(repeated, **GIVEN)
    exact = ("dr_loss", "r_loss", "calibration_slope", "sqrt_pehe", "ate_error")
    close = [name for name in expected if name.startswith(("uplift_at", "true_", "policy", "rate_qini"))]
    assert [weighted[name] for name in exact] == approx([expected[name] for name in exact])
    assert [weighted[name] for name in close] == approx([expected[name] for name in close], rel=0.01, abs=0.01)
    assert weighted["auuc_gain"] / 1500 == approx(expected["auuc_gain"] / repeated.height, rel=0.01)


def test_the_scale_of_weights_changes_nothing():
    table = trial(500).with_columns(w=7, v=1 + pl.col("store"), u=1e-9 * (1 + pl.col("store")))
    assert same(compare(table, weight="w").tidy(), compare(table).tidy())
    assert same(compare(table, weight="v").tidy(), compare(table, weight="u").tidy())


def test_weights_undo_the_downsampling_of_non_responders():
    whole = trial(40_000)
    kept = whole.filter((pl.col("y") == 1) | (pl.int_range(40_000) % 5 == 0)).with_columns(w=5 - 4 * pl.col("y"))
    for aim in ({"goal": "budget", "at": 30}, {"goal": "threshold", "cost": 0.2}):
        truth, found = compare(whole, **aim).verdict, compare(kept, **aim, weight="w").verdict
        assert found["profit"]["conf_low"] < truth["profit"]["estimate"] < found["profit"]["conf_high"]
        assert found["cutoff"] == approx(truth["cutoff"], abs=0.07)


def test_folds_are_ranked_apart_and_averaged():
    table = observational(600).with_columns(k=(pl.int_range(600) % 5).clip(0, 2))
    shifted = table.with_columns(pl.col("good", "noise") + 9 * pl.col("k"))
    apart = upliftstudy.score(shifted, **COLUMNS, **GIVEN, by="k").tidy().filter(model="good").drop("k", "model").mean()
    assert scored(shifted, **GIVEN, fold="k") == approx({"model": "good"} | apart.row(0, named=True))
    verdicts = [compare(one, **GIVEN, fold="k", goal="threshold", cost=1).verdict for one in (table, shifted)]
    assert verdicts[0]["profit"]["estimate"] == approx(verdicts[1]["profit"]["estimate"], abs=0.05)


def test_folds_widen_an_interval_by_the_root_of_two():
    table = trial().with_columns(k=pl.int_range(3000) % 3)
    rows = (compare(table, replicates=500, **one).tidy().filter(metric="uplift_at_50") for one in ({}, {"fold": "k"}))
    pooled, folded = ((one["conf_high"] - one["conf_low"]).mean() for one in rows)
    assert folded / pooled == approx(2**0.5, rel=0.1)


def test_a_segment_is_a_holdout_of_its_own():
    area = (
        pl.when(pl.col("store") < 30).then(pl.lit("north")).when(pl.col("t") + pl.col("store") < 60).then(pl.lit("<b>"))
    )
    table = trial().with_columns(area=area.otherwise(pl.lit("treated only")))
    found = compare(table, by="area")
    north, alone = found.tidy("segments").filter(area="north"), compare(table.filter(area="north"))
    assert same(north.drop("area", "n_rows"), alone.tidy())
    assert north["n_rows"][0] == (table["store"] < 30).sum()
    assert found.verdict == compare(table).verdict
    assert [one for one in found.warnings if 'Left out the segment where area is "treated only"' in one]
    (lead,) = (one["verdict"]["lead_over_random"] for one in found._record["segments"] if one["by"]["area"] == "north")
    assert lead["conf_low"] < alone.verdict["lead_over_random"]["conf_low"]
    assert "north" in found.summary()
    assert "&lt;b&gt;" in found.render("html")
    with pytest.raises(InputError, match="segments; the limit is 100"):
        compare(table, by="tau")


def test_minimize_and_flip_undo_a_turned_outcome_and_turned_scores():
    table, aim = observational(500), {"goal": "budget", "at": 30}
    turned = table.with_columns(-pl.col("y", "mu0", "mu1", "tau", "z", "good", "noise"))
    found, expected = compare(turned, **GIVEN, **aim, minimize=True, flip_scores=True), compare(table, **GIVEN, **aim)
    assert same(found.tidy(), expected.tidy())
    assert f"whose score is at most {-expected.verdict['cutoff']}" in found.verdict["text"]
    assert 'Less of "y" is taken to be better' in found.verdict["text"]
    churn = trial().with_columns(y=1 - pl.col("y"), mu0=0.8, mu1=0.8 - pl.col("tau"))
    stay = trial().with_columns(mu0=0.2, mu1=0.2 + pl.col("tau"))
    assert scored(churn, mu0="mu0", mu1="mu1", minimize=True) == approx(scored(stay, mu0="mu0", mu1="mu1"))


def test_models_that_are_all_worse_than_random_point_to_the_signs():
    churn = trial().with_columns(y=1 - pl.col("y"))
    found = compare(churn, scores=["good", "tau"])
    assert [one for one in found.warnings if "--minimize" in one and "--flip-scores" in one]
    assert (found.verdict["action"], found.verdict["rows_needed"]) == ("treat_none", None)
    assert not compare(churn.with_columns(turned=-pl.col("good")), scores=["good", "turned"]).warnings


def test_patterns():
    table = trial(200).rename({"good": "m_a", "noise": "M_b", "tau": "m_true", "store": "s*"}).with_columns(s1=1)
    found = upliftstudy.score(table, **COLUMNS | {"scores": ["m_*", "m_a", "s*"]}, effect="m_true")
    assert found.tidy()["model"].to_list() == ["m_a", "M_b", "s*"]
    assert 'leaves out "m_true"' in found.warnings[0]


def test_a_propensity_may_be_a_number():
    assert scored(trial(300), propensity=0.5) == scored(trial(300).with_columns(e=0.5), propensity="e")


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (trial(), {"propensity": 1 / 3}, "do not fit the arms"),
        (observational().with_columns(e=(1 - pl.col("t") - pl.col("e")).abs()), {"propensity": "e"}, "do not fit"),
        (
            trial().with_columns(t=pl.col("t") * (1 + pl.col("store") % 2)),
            {"control": 0, "treated": [1, 2]},
            "allocate",
        ),
        (trial(2000), {"at": 0.3}, "6 of 2,000 people"),
    ],
)
def test_likely_mistakes_are_warned_of(table, options, words):
    assert words in " ".join(upliftstudy.score(table, **COLUMNS, **options).warnings)
    assert words in " ".join(compare(table, **options).warnings)


def test_series_in_another_order_are_refused_and_masked_values_are_missing():
    frame = pd.DataFrame(trial(50).to_dict(as_series=False))
    with pytest.raises(InputError, match="index"):
        metrics.uplift_at(frame["good"].sort_values(), frame["t"], frame["y"], 50)
    elsewhere = frame["good"].set_axis(range(100, 150))
    assert metrics.qini(elsewhere, frame["t"], frame["y"]) == metrics.qini(frame["good"], frame["t"], frame["y"])
    with pytest.raises(InputError, match="missing"):
        metrics.qini(np.ma.masked_less(frame["good"].to_numpy(), 0), frame["t"], frame["y"])


def test_array_functions_warn_of_the_slips_that_score_warns_of(recwarn):
    people = trial(2000)
    arrays = people["good"], people["t"], people["y"]
    metrics.uplift_at(*arrays, 30, propensity=people["t"].mean())
    assert not recwarn
    with pytest.warns(UserWarning, match="do not fit the arms") as caught:
        metrics.qini(*arrays, propensity=0.2)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="write 30"):
        metrics.uplift_at(*arrays, 0.3)


def test_a_blank_outcome_is_refused_with_what_it_could_mean():
    people = trial(50).with_columns(y=pl.when(pl.int_range(50) != 2).then("y"))
    with pytest.raises(InputError, match=r"data row 3\)\. If a blank means that nothing happened, write 0"):
        upliftstudy.score(people, treatment="t", outcome="y", scores=["good"])


def test_an_arm_of_few_clusters_sets_the_degrees_of_freedom():
    stores, outcome = np.arange(400) // 10, np.zeros(400)
    by_store, by_person = (
        Predictions({"m": outcome}, Sample(treated, outcome), clusters=stores)
        for treated in (stores < 4, np.arange(400) % 2 == 0)
    )
    assert (by_store.degrees, by_person.degrees) == (3, 39)


@pytest.mark.parametrize(("heavy_rows", "degrees"), [(0, 199), (8, 3), (40, 19), (400, 199)])
def test_a_few_heavy_rows_set_the_degrees_of_freedom(heavy_rows, degrees):
    rows, outcome = np.arange(400), np.zeros(400)
    sample = Sample(rows % 2 == 0, outcome, weight=np.where(rows < heavy_rows, 1e6, 1))
    assert Predictions({"m": outcome}, sample).degrees == degrees
