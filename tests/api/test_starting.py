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
    assert cli("check", "specs/mine.yaml", "--format", "json").json["claims"][0]["conf_low"] is not None
    cli("init", "t.csv", "--instance", "dataset", "--unit", "fold").refuses("re-partition")


def test_on_a_terminal_it_asks(cli, monkeypatch):
    FOREIGN.write_csv("t.csv")
    answers = iter(["dataset", "lower", "instance"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(answers))
    cli("init", "t.csv")
    assert cli("check", "spec.yaml", "--format", "json").json["claims"][0]["conf_low"] is not None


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


def test_a_papers_table_is_chosen_shown_and_read(cli):
    cells = RUNS.pivot("instance", index="model", values="qini")
    rows = [f"{name} & " + " & ".join(f"{value:.6f} & 1.5" for value in values) for name, *values in cells.rows()]
    groups = " & ".join(rf"\multicolumn{{2}}{{c}}{{set {number}}}" for number in range(6))
    body = r" \\ ".join([f"& {groups}", "Method" + " & qini & time" * 6, r"\midrule " + rows[0], *rows[1:]])
    first = r"\begin{tabular}{ll} a & b \\ c & 1 \end{tabular}"
    tabular = rf"\begin{{tabular}}{{l*{{12}}c}}{body}\end{{tabular}}"
    main = rf"\begin{{table}}\caption{{Main}}\label{{tab:main}}{tabular}\end{{table}}"
    Path("paper.tex").write_text(first + main)
    cli("init", "paper.tex").refuses("--table", '2  (tab:main) "Main"')
    done = cli("init", "paper.tex", "--table", 2, "--unit", "instance")
    assert done.out.splitlines()[1].split() == ["instance", "model", "metric", "metric"]
    assert "tab:main" in Path("spec.yaml").read_text()
    assert cli("check", "spec.yaml", "--format", "json").json["claims"][0]["estimate"] == approx(LEAD, abs=1e-5)


@pytest.mark.parametrize("flags", [[], ["--instance", "n,sigma"]])
def test_settings_are_not_taken_for_models_and_errors_are_compared_by_factors(cli, flags):
    table = pl.DataFrame({"n": [500, 500, 500, 900, 900, 900], "sigma": [0.5, 1, 2] * 2}).hstack(
        WIDE.select(a=pl.col("a").exp(), b=2 * pl.col("a").exp() + pl.col("b").abs() / 1e6)
    )
    found = started(cli, table, "--wide", "mse", "--unit", "instance", "--direction", "lower", *flags)
    assert (found["estimate"], found["n_units"]) == (approx(2, 1e-3), 6)


def test_a_file_for_each_model_with_a_column_for_each_resample(cli):
    for (name,), part in RUNS.partition_by("model", as_dict=True).items():
        resamples = {str(number): pl.col("qini") + number for number in range(20)}
        part.select(folds="instance", **resamples).rename({"folds": "name"}).write_csv(f"{name}.csv")
    assert cli("init", "*.csv", *BY_INSTANCE).status == 0
    found = cli("check", "spec.yaml", "--format", "json").json["claims"][0]
    assert (found["estimate"], found["n_units"]) == (approx(LEAD), 6)


def test_a_file_with_no_header(cli):
    RUNS.write_csv("t.csv", include_header=False)
    assert "Which columns" in cli("init", "t.csv", "-o", "open.yaml").out
    cli("init", "t.csv", *BY_INSTANCE, "--instance", "column_1")
    found = cli("check", "spec.yaml", "--format", "json").json["claims"][0]
    assert (found["estimate"], found["n_units"]) == (approx(LEAD), 6)


def test_where_rows_and_columns_could_be_either_it_asks(cli):
    WIDE.rename({"instance": "Name"}).write_csv("t.csv")
    assert "models, instances (data sets) or repeats?" in cli("init", "t.csv").out
    cli("init", "t.csv", "--columns", "instances", "-o", "turned.yaml")
    assert "instances: [a, b]" in Path("turned.yaml").read_text()


def test_a_printed_spread_is_marked_as_needing_the_authors_word(cli):
    printed = pl.DataFrame({"method": ["a", "b"], "qini": ["0.53 ± 0.02", "0.41 ± 0.02"]})
    assert started(cli, printed)["evidence"] == "not_evaluable"
    assert "# assume: [independent_units]" in Path("spec.yaml").read_text("utf-8")
    cli("init", "t.csv", "--assume", "independent_units", "-o", "vouched.yaml")
    assert cli("check", "vouched.yaml").status == 0
