"""`init` on a file with a row for each person."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.helpers import observational, results, trial
from tests.predictions.assumptions import holdouts


def checked(cli):
    return {one["id"]: one for one in cli("check", "spec.yaml", "--format", "json").json["claims"]}


def test_a_trial_gets_claims_against_random_and_against_its_rival(cli):
    trial().select("t", "y", "good", "noise").write_csv("p.csv")
    assert "treatment:" in cli("init", "p.csv").out
    found = checked(cli)
    assert [(name, one["verdict"], one["unit"]) for name, one in found.items()] == [
        ("beats-random", "pass", "row"),
        ("beats-rival", "pass", "row"),
    ]


def test_labelled_arms_are_read_and_features_are_not_taken_for_scores(cli):
    arm = pl.when(t=0).then(pl.lit("No E-Mail")).otherwise(pl.format("mail {}", pl.int_range(pl.len()) % 2))
    trial().select(segment=arm, Visit="y", history="noise", uplift_new="good").write_parquet("p.parquet")
    assert "These arms are pooled" in cli("init", "p.parquet").out
    assert "scores: [uplift_new]" in Path("spec.yaml").read_text()
    assert checked(cli)["beats-random"]["verdict"] == "pass"


def test_flags_name_what_the_headings_do_not(cli):
    trial().select(a=pl.col("t") + 1, b=1 - pl.col("y"), c="good", d="noise").write_csv("p.csv")
    roles = ["--treatment", "a", "--control", "1", "--outcome", "b", "--direction", "lower"]
    cli("init", "p.csv", *roles, "--score", "e").refuses('no column "e"')
    assert not Path("spec.yaml").exists()
    assert "guesses" not in cli("init", "p.csv", *roles, "--score", "c", "--score", "d").out
    assert checked(cli)["beats-rival"]["verdict"] == "pass"


def test_what_cannot_be_guessed_is_left_to_answer(cli):
    trial().select("t", "good", b="y").write_csv("p.csv")
    assert "outcome: Which column is the outcome?" in cli("init", "p.csv").out
    cli("check", "spec.yaml").refuses("outcome")


def test_a_propensity_and_outcome_models_choose_the_metric(cli):
    observational().select("t", "y", "e", "mu0", "mu1", score="good").write_csv("p.csv")
    cli("init", "p.csv")
    assert "uplift_at_30_dr" in Path("spec.yaml").read_text()
    assert checked(cli)["beats-random"]["assumptions"]["randomized"] == "checked"


def test_groups_that_were_assigned_together_become_the_unit(cli):
    holdouts.in_stores(np.random.default_rng(0)).select("t", "y", "g", "s0").write_csv("p.csv")
    cli("init", "p.csv")
    assert checked(cli)["beats-random"]["n_units"] == 40


@pytest.mark.parametrize("name", ["variant", "t"])
def test_a_result_table_with_a_setting_of_two_values_is_no_holdout(cli, name):
    results().with_columns((pl.col("fold") % 2).alias(name)).write_csv("t.csv")
    cli("init", "t.csv")
    assert "predictions:" not in Path("spec.yaml").read_text()
