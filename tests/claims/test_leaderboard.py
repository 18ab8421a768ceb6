import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import rankdata

import upliftstudy
from tests.helpers import ROOT, claim, results, trial, write_spec


def board(cli, *arguments):
    return cli("leaderboard", *arguments, "--format", "json").json["rows"]


def test_ranks_intervals_and_unfinished_rows(cli):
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
    expected = dict(zip(names, ("sqrt_pehe", "sqrt_pehe", "policy_risk", "qini_weighted"), strict=True))
    assert {row["study"]: row["metric"] for row in rows} == expected
    assert {row["conf_low"] for row in rows if row["study"] == "hillstrom"} == {None}
    assert "critical difference" in Path("cd.svg").read_text("utf-8")


def test_missing_values_are_shown(cli):
    model, first = pl.col("model"), pl.col("instance") == "d0"
    lost = ((model == "b") & (pl.col("fold") == 0) & first) | (model == "d")
    table = results(4).with_columns(pl.when(~lost).then("sqrt_pehe")).filter(~((model == "c") & first))
    table.write_csv("t.csv")
    assert {row["model"]: row["missing"] for row in board(cli, "t.csv")} == {"a": 0, "b": 3, "c": 1, "d": 24, "e": 0}
    assert "3 missing" in cli("leaderboard", "t.csv").out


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


def test_a_trial_with_a_known_propensity_is_ranked_by_the_weighted_metric(cli):
    Path("t.csv").write_text("instance,model,design,qini,qini_weighted\ni,A,randomized,9,1\ni,B,randomized,2,3\n")
    assert [row["model"] for row in board(cli, "t.csv")] == ["B", "A"]


def test_scores_that_only_rank_are_not_judged_by_policy_risk(cli):
    trial(300).with_columns(instance=pl.col("store") % 3).write_csv("p.csv")
    cli(
        "score",
        "p.csv",
        "--treatment",
        "t",
        "--outcome",
        "y",
        "--score",
        "good",
        "--by",
        "instance",
        "--output",
        "t.csv",
    )
    assert board(cli, "t.csv")[0]["metric"] == "qini"


def test_a_fit_with_two_stages_counts_once(cli):
    Path("t.csv").write_text("instance,model,stage,status,qini\ni,A,select,timeout,\ni,A,evaluate,timeout,\ni,B,,,1\n")
    assert [row["timeout"] for row in board(cli, "t.csv")] == [0, 1]


def test_a_table_that_differs_from_its_manifest_is_noted(cli):
    results().write_parquet("results.parquet")
    Path("manifest.json").write_text('{"results_sha256": "0"}')
    assert "Changed or damaged" in cli("leaderboard", "results.parquet").out


def table_of(metric="qini", **models):
    rows = [(f"d{place:03}", model, value) for model, values in models.items() for place, value in enumerate(values)]
    return pl.DataFrame(rows, {"instance": pl.String, "model": pl.String, metric: pl.Float64}, orient="row")


def test_a_model_that_always_wins_is_apart_however_close_the_mean_ranks():
    base = np.arange(8.0)
    found = upliftstudy.leaderboard(table_of(a=base * 1.1 + 2, b=base, c=base + np.resize([1, -1], 8)))
    assert found.tidy().select("model", "wins", "rank_low", "rank_high").rows() == [
        ("a", 8, 1, 1),
        ("b", 0, 2, 3),
        ("c", 0, 2, 3),
    ]
    assert found.tidy("pairs").select("model", "baseline", "wins", "losses", "apart", "leader").rows() == [
        ("a", "b", 8, 0, True, "a"),
        ("a", "c", 8, 0, True, "a"),
        ("b", "c", 4, 4, False, None),
    ]
    assert "a is shown to beat every other model" in found.summary()


def test_ties_are_no_wins_and_too_few_instances_are_named():
    found = upliftstudy.leaderboard(table_of(a=[3, 2, 1, 5], b=[3, 1, 0, 1]))
    assert found.tidy("pairs").select("wins", "ties", "losses", "apart").rows() == [(3, 1, 0, False)]
    assert found.tidy()["wins"].to_list() == [3, 0]
    assert "too few instances to tell any pair apart: 2 models need 6" in found.summary()


def test_errors_are_compared_as_ratios_so_an_instances_scale_changes_nothing():
    first, second = np.exp(np.random.default_rng(1).normal(size=(2, 20)))
    scale = 10.0 ** np.arange(20)

    def chance(metric, scale):
        table = table_of(metric, a=first * scale, b=2 * second * scale)
        return upliftstudy.leaderboard(table).tidy("pairs")["p_value"].item()

    assert chance("sqrt_pehe", 1) == chance("sqrt_pehe", scale)
    assert chance("qini", 1) != chance("qini", scale)


def test_a_spec_gives_its_data_and_metrics_whatever_its_claims(cli):
    table = results(8).select("instance", "repeat", "fold", method="model", loss="sqrt_pehe")
    table.write_csv("t.csv")
    data = {"path": "t.csv", "columns": {"model": "method"}, "where": {"model": {"not": ["a"]}}}
    name = write_spec(claim(unit=None), data=data, metrics={"loss": "lower"})
    assert [(row["model"], row["metric"]) for row in board(cli, name)] == [(model, "loss") for model in "bcde"]
    assert board(cli, name, "--metric", "loss", "--better", "higher")[0]["model"] == "e"
    assert upliftstudy.leaderboard(name).summary() == cli("leaderboard", name).out
    cli("leaderboard", name, "t.csv").refuses("or one spec")
    cli("leaderboard", name, "--output", name).refuses("would be replaced")
    cli("leaderboard", write_spec(data=data | {"where": {"model": "z"}})).refuses("spec.yaml:", '"z"')


@pytest.mark.parametrize(
    ("study", "metric"), [("ihdp", "sqrt_pehe"), ("acic2016", "qini"), ("synthetic", "policy_risk")]
)
def test_a_models_interval_is_that_of_a_claim_on_its_mean(study, metric):
    table = pl.read_parquet(ROOT / "studies" / study / "results.parquet")
    row = upliftstudy.leaderboard(table, metric=metric).tidy().row(0, named=True)
    claimed = upliftstudy.mean(table, metric=metric, model=row["model"], unit="instance")
    assert (row["conf_low"], row["conf_high"]) == approx((claimed.conf_low, claimed.conf_high))


def test_too_many_models_are_refused(cli):
    table_of(**{f"m{number}": [number] for number in range(501)}).write_csv("t.csv")
    cli("leaderboard", "t.csv").refuses("limit of 500 models")


def test_a_leaderboard_waits_for_no_large_library():
    path = str(ROOT / "studies" / "acic2016")
    code = f"import sys, upliftstudy; upliftstudy.leaderboard({path!r}).summary(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy.stats", "statsmodels", "pandas", "matplotlib"} & set(loaded)
