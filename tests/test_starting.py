from pathlib import Path

import polars as pl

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
