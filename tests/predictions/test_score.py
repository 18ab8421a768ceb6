import pandas as pd
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import TABLE_B, claim, trial, write_spec

COLUMNS = ("--treatment", "t", "--outcome", "y")


@pytest.fixture
def score(cli):
    def run(table, *options):
        table.write_csv("p.csv")
        return cli("score", "p.csv", *COLUMNS, "--score", "s", "--format", "json", *options)

    return run


def test_only_named_columns_have_a_role(score):
    (row,) = score(TABLE_B.with_columns(age=30, tau=0.1, propensity=0.3)).json["rows"]
    assert row["model"] == "s"
    assert not {"sqrt_pehe", "qini_weighted"} & row.keys()


def test_one_arm_in_the_top_slice_is_null_with_its_counts(score):
    done = score(TABLE_B.with_columns(s=pl.Series([9, 1, 8, 2, 3, 4, 5, 6])))
    assert done.json["rows"][0]["uplift_at_20"] is None
    assert "2 treated and 0 control" in done.err


def test_a_tiny_propensity_is_used_as_given_with_a_warning(score):
    done = score(TABLE_B.with_columns(e=pl.Series([0.002] + [0.5] * 7)), "--propensity", "e", "--at", "100")
    assert done.json["rows"][0]["policy_value_at_100"] == approx((500 + 2) / 8)
    assert "largest weight from a propensity is 500" in done.err
    assert "effective sample size is 1 of 4" in done.err


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"s": [4, 4, None, 3, 2, 2, 1, 1]}, [], ['"s"', "missing", "row 3"]),
        ({"y": ["1", "0", "maybe", *"00001"]}, [], ['"y"', "row 3", '"maybe"']),
        ({"t": [1] * 8}, [], ["no control rows"]),
        ({"t": [1, 2] * 4}, [], ["--control", '"1", "2"']),
        ({"t": list("abcabcab")}, ["--control", "a"], ["--treated", '"c"']),
        ({"t": list("abababab")}, ["--control", "A"], ['no arm "A"', 'Did you mean "a"']),
        ({"e": [0.5] * 7 + [1.0]}, ["--propensity", "e"], ['"e"', "(0, 1)", "row 8"]),
        ({}, ["--effect", "ss"], ['no column "ss"', 'Did you mean "s"']),
        ({}, ["--at", "0"], ["percentage"]),
        ({}, ["--by", "t"], ['where t is "1"', "no control"]),
        ({}, ["--output", "p.csv"], ["is an input"]),
    ],
)
def test_refusals(score, change, options, words):
    score(TABLE_B.with_columns(pl.Series(name, values) for name, values in change.items()), *options).refuses(*words)


def test_other_arms_are_left_out_and_counted(score):
    worded = TABLE_B.with_columns(t=pl.Series(["mail", "none", "call", "none"] * 2))
    extra = pl.concat([worded, pl.DataFrame({"t": ["visit"], "y": [1], "s": [None]})])
    done = score(extra, "--control", "none", "--treated", "mail", "--treated", "call")
    assert done.json["rows"] == score(TABLE_B).json["rows"]
    assert "Left out 1 row of other arms" in done.err


def test_long_and_wide_files_and_both_kinds_of_frame_agree():
    wide = trial(400).with_columns(half=pl.col("store") % 2)
    options = {"treatment": "t", "outcome": "y", "by": "half"}
    expected = upliftstudy.score(wide, scores=["good", "noise"], **options).tidy()
    long = wide.unpivot(["good", "noise"], index=["t", "y", "half"])
    found = upliftstudy.score(pd.DataFrame(long.to_dict(as_series=False)), scores="value", model="variable", **options)
    assert found.tidy().sort("half", "model").equals(expected.sort("half", "model"))
    assert len(found.plot().axes) == 3


@pytest.mark.parametrize("name", ["table.parquet", "table.csv"])
def test_a_written_table_can_be_checked(cli, name):
    trial().rename({"good": "=good"}).with_columns(instance=pl.col("store") % 5).write_parquet("p.parquet")
    assert (
        cli(
            "score", "p.parquet", *COLUMNS, "--score", "=good", "--score", "noise", "--by", "instance", "-o", name
        ).status
        == 0
    )
    statistic = {"kind": "model_difference", "metric": "qini", "model": "=good", "baseline": "noise"}
    done = cli("check", write_spec(claim(statistic), data={"path": name}), "--format", "json")
    assert (done.status, done.json["claims"][0]["n_units"]) == (0, 5)
