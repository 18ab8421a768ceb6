from pathlib import Path

import polars as pl
import pytest
from pytest import approx

from tests.helpers import results

FOREIGN = results().select("model", "repeat", "fold", dataset="instance", loss="sqrt_pehe")


def test_the_example_is_ready_to_check_and_is_never_overwritten(cli):
    assert cli("init", "--example", "demo").status == 0
    assert cli("check", "demo/f1.yaml").status == 0
    assert "$schema=spec.schema.json" in Path("demo/f1.yaml").read_text()
    assert Path("demo/spec.schema.json").is_file()
    cli("init", "--example", "demo").refuses("already exists")


def test_what_a_table_cannot_show_is_left_open_and_not_guessed(cli):
    FOREIGN.write_csv("t.csv")
    done = cli("init", "t.csv", "--instance", "dataset")
    assert "unit: What is independent" in done.out
    assert 'Is a higher or a lower "loss" better?' in done.out
    cli("check", "spec.yaml").refuses("metrics.loss", '"unit" is required')


def test_answers_by_flag_give_a_spec_that_checks(cli):
    FOREIGN.with_columns(pl.col("model").replace("a", '"a": #1')).write_csv("t.csv")
    cli("init", "t.csv", "--instance", "dataset", "--unit", "instance", "--direction", "lower", "-o", "specs/mine.yaml")
    assert cli("check", "specs/mine.yaml").status == 0
    cli("init", "t.csv", "--instance", "dataset", "--unit", "fold").refuses("re-partition")


def test_on_a_terminal_it_asks(cli, monkeypatch):
    FOREIGN.write_csv("t.csv")
    answers = iter(["dataset", "lower", "instance"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(answers))
    cli("init", "t.csv")
    assert cli("check", "spec.yaml").status == 0


def started(cli, table, *flags):
    """The first claim's result under the spec that `init` writes."""
    table.write_csv("t.csv")
    done = cli("init", "t.csv", *flags)
    assert done.status == 0, done.err
    checked = cli("check", "spec.yaml", "--format", "json")
    assert checked.status < 2, checked.err + Path("spec.yaml").read_text("utf-8")
    assert "version: 2" in Path("spec.yaml").read_text("utf-8")
    return checked.json["claims"][0]


RUNS = results(6, "ab", repeats=1, folds=1).select("instance", "model", "qini")
LEAD = RUNS.filter(model="a")["qini"].mean() - RUNS.filter(model="b")["qini"].mean()
WIDE = RUNS.pivot("model", index="instance", values="qini")
SEEDS = RUNS.select("qini", Method="model", random_state=pl.col("instance").str.tail(1))
BY_INSTANCE = ["--unit", "instance", "--direction", "higher"]


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (WIDE, []),
        (WIDE.rename({"instance": "Name"}).with_columns(Avg=0.5), []),
        (pl.concat([WIDE, WIDE.mean().with_columns(instance=pl.lit("Average"))]), []),
        (WIDE.drop("instance"), ["--seeds", "data"]),
        (WIDE.drop("instance").with_row_index(""), []),
        (RUNS.pivot("instance", index="model", values="qini"), ["--wide", "qini"]),
        (RUNS.rename({"instance": "Data set", "model": "params.algorithm"}).with_row_index(""), []),
        (SEEDS, ["--seeds", "data"]),
        (RUNS.with_columns(qini_sd=0.1, status=pl.lit("done"), stage=pl.lit("final")), []),
        (pl.concat([RUNS.with_columns(qini=0.5, split=pl.lit("dev")), RUNS.with_columns(split=pl.lit("test"))]), []),
        (pl.concat([RUNS.with_columns(seed=seed, qini=pl.col("qini") + seed) for seed in (1, 2)]), []),
    ],
)
def test_tables_of_runs_in_any_shape_give_one_result(cli, table, flags):
    found = started(cli, table, *BY_INSTANCE, *flags)
    assert (found["estimate"], found["n_units"]) == (approx(LEAD), 6)


@pytest.mark.parametrize("role", ["instance", "model"])
def test_a_file_for_each_instance_or_model(cli, role):
    for (name,), part in RUNS.partition_by(role, as_dict=True, include_key=False).items():
        part.write_csv(f"{name}.csv")
    assert f"one {role}" in cli("init", "*.csv", *BY_INSTANCE).out
    assert cli("check", "spec.yaml", "--format", "json").json["claims"][0]["estimate"] == approx(LEAD)


def test_seeds_are_never_taken_for_new_data_unasked(cli):
    SEEDS.write_csv("t.csv")
    done = cli("init", "t.csv")
    assert "new data, or split" in done.out
    assert "test_share: What share" in done.out
    assert "unit: split" in Path("spec.yaml").read_text()
    cli("init", "t.csv", "-o", "other.yaml", "--test-share", "30").refuses("between 0 and 1")
