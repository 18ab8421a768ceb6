from pathlib import Path

import polars as pl
from pytest import approx
from scipy.stats import rankdata

from tests.helpers import ROOT, results


def board(cli, *arguments):
    return cli("leaderboard", *arguments, "--format", "json").json["rows"]


def test_ranks_intervals_and_unfinished_cells(cli):
    late = (pl.col("model") == "e") & (pl.col("instance") == "d0")
    table = results(10, models="abcdefg").with_columns(status=pl.when(late).then(pl.lit("timeout")))
    table.write_csv("t.csv")
    rows = board(cli, "t.csv")
    assert [row["model"] for row in rows] == list("abcdfge")
    cells = table.filter(pl.col("model") != "e").pivot(
        "model", index="instance", values="sqrt_pehe", aggregate_function="mean"
    )
    assert [row["mean_rank"] for row in rows[:6]] == approx(rankdata(cells.drop("instance"), axis=1).mean(axis=0))
    assert rows[0]["conf_low"] < rows[0]["estimate"] == approx(cells["a"].mean())
    assert (rows[-1]["timeout"], rows[-1]["n_units"], rows[-1]["mean_rank"]) == (6, 9, None)
    assert rows[0]["critical_difference"] == approx(2.38, abs=0.005)  # Demšar's table, for six models on ten data sets.


def test_each_family_has_its_proper_objective_and_studies_stay_apart(cli):
    names = ("ihdp", "ihdp_xgboost", "jobs", "hillstrom")
    rows = board(cli, *(ROOT / "studies" / name for name in names), "--plot", "cd.svg")
    expected = dict(zip(names, ("sqrt_pehe", "sqrt_pehe", "policy_risk", "qini"), strict=True))
    assert {row["study"]: row["metric"] for row in rows} == expected
    assert {row["conf_low"] for row in rows if row["study"] == "hillstrom"} == {None}
    assert "critical difference" in Path("cd.svg").read_text("utf-8")


def test_an_infinite_value_has_a_rank_but_no_mean(cli):
    Path("t.csv").write_text("instance,model,sqrt_pehe\ni,A,inf\ni,B,1\n")
    assert [(row["model"], row["estimate"], row["mean_rank"]) for row in board(cli, "t.csv")] == [
        ("B", 1, 1),
        ("A", None, 2),
    ]


def test_foreign_tables_and_formats(cli):
    results().rename({"instance": "dataset", "qini": "mine"}).write_csv("t.csv")
    options = ("t.csv", "--column", "instance=dataset", "--metric", "mine")
    cli("leaderboard", *options).refuses("--better")
    for name in ("board.md", "board.csv"):
        assert cli("leaderboard", *options, "--better", "higher", "--output", name).status == 0
    assert "| model |" in Path("board.md").read_text()
    assert pl.read_csv("board.csv")["metric"].to_list() == ["mine"] * 5
