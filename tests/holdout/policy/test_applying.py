import csv
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.helpers import overriding
from tests.holdout.policy.trials import ARMS, FLAGS, GOOD, allocate, campaign

pytestmark = pytest.mark.filterwarnings("ignore:The list")
COMMAND = ["allocate", "trial.csv", *FLAGS, "--cost", "postage,2", "--budget", 0.6]
APPLY = ["--apply", "new.csv", "--id", "id", "--assignments", "list.csv"]


def shares(assignments):
    return [(assignments["arm"] == arm).mean() for arm in ARMS]


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("options", [{}, {"budget": 9}, {"budget": None, "value": 8}, {"cost": ["postage", 2]}])
def test_on_the_holdout_itself_the_list_has_the_policys_shares(digits, options):
    frame = campaign(2000).with_columns(pl.col(GOOD).round(digits)).with_row_index("id")
    found = allocate(frame, **options)
    expected = found.tidy()["share_mail", "share_call"].row(0)
    assert shares(found.apply(frame, id="id", deploy="good")) == pytest.approx(
        expected, abs=0.005 if digits == 1 else 0.00051
    )


def test_new_people_are_held_to_the_holdouts_cutoff_and_not_to_its_budget():
    found = allocate(campaign())
    new = campaign(500, seed=1).with_columns(pl.col(GOOD) + 0.2).with_row_index("id")
    surplus = np.c_[np.zeros(500), new[GOOD].to_numpy() - found.verdict["cutoff"] * np.array([1, 2])]
    with pytest.warns(UserWarning, match="cutoff is carried over"):
        assert found.apply(new, id="id")["arm"].to_list() == [["none", *ARMS][at] for at in surplus.argmax(axis=1)]


def test_the_seed_breaks_ties_whatever_the_order_of_rows():
    frame = campaign(1000).with_columns(good_mail=1.0, good_call=0.0).with_row_index("id")
    first, other = (allocate(frame, seed=seed) for seed in (0, 1))
    listed = first.apply(frame, id="id", deploy="good")
    assert shares(listed) == [0.6, 0]
    assert first.apply(frame.reverse(), id="id", deploy="good").reverse().equals(listed)
    assert not other.apply(frame, id="id", deploy="good").equals(listed)


def test_ids_stay_exactly_as_given(cli):
    ids = [
        "007",
        "7",
        "1.0",
        "1e5",
        "NA",
        " padded ",
        "+4412345",
        "-3",
        "90071992547409931",
        'a,"b"',
        "é",
        "=1+1",
        "'-x",
    ]
    campaign().write_csv("trial.csv")
    campaign(len(ids)).select(*GOOD, "postage", id=pl.Series(ids)).write_csv("new.csv")
    done = cli(*COMMAND, *APPLY)
    with Path("list.csv").open(encoding="utf-8", newline="") as file:
        assert [row["id"] for row in csv.DictReader(file)] == ids
    assert "1 id as a formula" in done.err


def test_another_model_can_be_deployed_from_its_own_columns_alone(cli):
    campaign().with_columns(low=-1.0).write_csv("trial.csv")
    pl.DataFrame({"id": [5, 5], "low": -1.0, "postage": 1.0}).write_parquet("new.parquet")
    flags = ["--apply", "new.parquet", "--id", "id", "--assignments", "list.parquet", "--deploy", "idle"]
    done = cli(*COMMAND, "--score", "idle=low,low", *flags)
    assert pl.read_parquet("list.parquet").rows() == [(5, "none"), (5, "none")]
    assert 'describe "good"' in done.err
    assert "repeats an earlier id" in done.err


@pytest.mark.parametrize(
    ("change", "flags", "words"),
    [
        (lambda new: new.drop("good_call"), [], ["good_call", "new.csv"]),
        (lambda new: new.drop("postage"), [], ["postage", "new.csv"]),
        (lambda new: new.drop("id"), [], ['"id"', "new.csv"]),
        (lambda new: new.with_columns(postage=-1), [], ["postage", "negative"]),
        (lambda new: new.with_columns(pl.col("good_mail").shift()), [], ["good_mail", "missing"]),
        (lambda new: new.with_columns(pl.col("id").shift()), [], ['"id"', "missing"]),
        (None, ["--budget", 0.1], ["one budget"]),
        (None, ["--deploy", "goood"], ["goood"]),
        (None, ["--id", "arm"], ["Rename"]),
        (None, ["--assignments", "new.csv"], ["an input"]),
        (None, ["--assignments", "list.xlsx"], [".csv"]),
        (None, ["--assignments", "out.tsv", "-o", "out.tsv"], ["two files"]),
    ],
)
def test_a_refusal_writes_nothing(cli, change, flags, words):
    campaign(2000).write_csv("trial.csv")
    new = campaign(20).with_row_index("id")
    (change(new) if change else new).write_csv("new.csv")
    Path("list.csv").write_text("old")
    cli(*overriding([*COMMAND, *APPLY, "-o", "out.json"], flags)).refuses(*words)
    assert Path("list.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["list.csv", "new.csv", "trial.csv"]
